"""Snapback, a co-op platformer shooter that is also a laboratory for network latency.

Importing it registers the Gymnasium environment ``snapback/Solo-v0``.
"""

from importlib.metadata import version

import gymnasium

from snapback._native import SnapbackError
from snapback.agents import Agent, join
from snapback.parallel import ParallelEnv, parallel_env
from snapback.solo import SoloEnv
from snapback.spaces import COLUMNS, TILES, Action, Observation, action, named
from snapback.studies import report, simulate
from snapback.tables import load
from snapback.vector import SoloVectorEnv

__version__ = version("snapback")
__all__ = [
    "COLUMNS",
    "TILES",
    "Action",
    "Agent",
    "Observation",
    "ParallelEnv",
    "SnapbackError",
    "SoloEnv",
    "SoloVectorEnv",
    "action",
    "join",
    "load",
    "named",
    "parallel_env",
    "report",
    "simulate",
]

gymnasium.register(
    "snapback/Solo-v0",
    entry_point="snapback.solo:SoloEnv",
    vector_entry_point="snapback.vector:SoloVectorEnv",
)

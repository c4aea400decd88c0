"""Simulated studies, and the report."""

import os
import warnings
from collections.abc import Sequence
from pathlib import Path

from snapback import _native, games
from snapback.agents import Entered, Maker
from snapback.games import StrPath


def simulate(
    plan: StrPath,
    *,
    out: StrPath,
    sessions: int = 10,
    agent: Maker | None = None,
    name: str | None = None,
    seats: Sequence[int] | None = None,
    players: int | None = None,
    seed: int | None = None,
    replays: bool = False,
    mock_answers: bool = False,
    resume: bool = False,
    **settings: object,
) -> Path:
    """Play a plan's sessions in virtual time into the folder ``out``, and return that.

    ``agent`` plays the ``seats``, counted from 1, or all of them; Snapback's bots play the rest. The clock
    waits for it. Its rows are a bot's, under ``name``: by default, its class's. The other arguments are
    those of ``snapback simulate``, and any further one overrides a setting in every round.

    A folder that has sessions under this name is refused, since the agent may have changed. With
    ``resume`` you say that it has not, and if its version agrees, the missing sessions are played.
    """
    if sessions < 1:
        raise ValueError("`sessions` must be at least 1")
    if agent is None and (name is not None or seats is not None):
        raise TypeError("`name` and `seats` are for an `agent`")
    if isinstance(seats, int):
        raise TypeError(f"`seats` is a list, as in seats=[{seats}]")
    _native.simulate(
        {
            "plan": os.fspath(plan),
            "out": out,
            "sessions": sessions,
            "agent": None if agent is None else Entered(agent, name),
            "seats": None if seats is None else [max(seat, 0) for seat in seats],
            "players": players,
            "seed": seed,
            "settings": games.as_pairs(settings),
            "replays": replays,
            "mock_answers": mock_answers,
            "resume": resume,
        }
    )
    return Path(out)


def report(
    *folders: StrPath,
    to: StrPath,
    exclude: StrPath | None = None,
    merge: bool = False,
    unchanged: Sequence[str] = (),
) -> Path:
    """Write the report on the sessions in these folders, as ``snapback report`` does, and return its page.

    An agent's runs are analysed apart, unless its name is among the ``unchanged``.
    """
    if not folders:
        raise TypeError("name a study's folder")
    if isinstance(unchanged, str) or not all(isinstance(name, str) for name in unchanged):
        raise TypeError('`unchanged` is a list of agents\' names, as in unchanged=["MyAgent"]')
    page, notes = _native.report(folders, to, exclude, merge, unchanged)
    for note in notes:
        warnings.warn(note, stacklevel=2)
    return page

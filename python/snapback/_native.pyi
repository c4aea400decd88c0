from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Self, TypeAlias, final

import numpy as np
from numpy.typing import ArrayLike, NDArray

from snapback.agents import Entered
from snapback.spaces import Observation

__all__ = [
    "Batch",
    "Episodes",
    "Game",
    "SnapbackError",
    "action_parts",
    "export",
    "join",
    "report",
    "run_command",
    "simulate",
    "tables",
    "tile_grid",
    "tile_names",
]

_Path: TypeAlias = str | PathLike[str]

class SnapbackError(Exception): ...

@final
class Game:
    def __new__(
        cls, agents: int, bots: int, settings: Sequence[tuple[str, str]], content: str | None
    ) -> Self: ...
    def notes(self) -> list[str]: ...

@final
class Episodes:
    def __new__(cls, game: Game) -> Self: ...
    def reset(self, seed: int) -> list[Observation]: ...
    def step(self, actions: Sequence[ArrayLike]) -> tuple[list[Observation], list[float], str | None]: ...

@final
class Batch:
    def __new__(cls, game: Game, threads: int) -> Self: ...
    def reset(self, seeds: Sequence[int]) -> Observation: ...
    def step(
        self, actions: NDArray[np.int64]
    ) -> tuple[Observation, NDArray[np.float64], list[tuple[int, str]]]: ...

def tables() -> list[tuple[str, int | None, list[tuple[str, float, float]]]]: ...
def tile_grid() -> tuple[int, int]: ...
def tile_names() -> list[str]: ...
def action_parts() -> list[tuple[str, int]]: ...
def run_command(arguments: Sequence[str]) -> int: ...
def join(
    server: str, code: str, participant: str | None, agent: Entered, seed: int | None, resume: bool
) -> None: ...
def simulate(request: dict[str, object]) -> None: ...
def export(places: Sequence[_Path], to: _Path, exclude: _Path | None, trajectories: bool) -> list[str]: ...
def report(
    places: Sequence[_Path], to: _Path, exclude: _Path | None, merge: bool, unchanged: Sequence[str]
) -> tuple[Path, list[str]]: ...

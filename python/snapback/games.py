"""What the environments have in common: their settings, their seeds, and how an episode ends."""

import os
import warnings
from collections.abc import Mapping
from typing import NoReturn, TypeAlias

import numpy as np

from snapback import _native

StrPath: TypeAlias = str | os.PathLike[str]

FRAMES_A_SECOND = 60
_LARGEST_SEED = 2**63


def as_pairs(settings: Mapping[str, object], prefix: str = "") -> list[tuple[str, str]]:
    """Return settings as ``--set`` has them. ``p2={"latency_ms": 200}`` gives ``p2.latency_ms``."""
    pairs = []
    for key, value in settings.items():
        if isinstance(value, Mapping):
            pairs += as_pairs(value, f"{prefix}{key}.")
        elif isinstance(value, bool | np.bool_):
            pairs.append((prefix + key, "true" if value else "false"))
        else:
            pairs.append((prefix + key, str(value)))
    return pairs


def make_game(
    agents: int, bots: int, content: StrPath | None, render_mode: str | None, settings: Mapping[str, object]
) -> _native.Game:
    if render_mode is not None:
        raise _native.SnapbackError(
            "an environment draws nothing; to watch an agent, use snapback.simulate with replays=True"
        )
    if agents < 1 or bots < 0:
        raise _native.SnapbackError("`players` must be at least 1, and `bots` at least 0")
    game = _native.Game(agents, bots, as_pairs(settings), None if content is None else os.fspath(content))
    for note in game.notes():
        warnings.warn(note, stacklevel=3)
    return game


def refuse_options(options: Mapping[str, object] | None) -> None:
    # PettingZoo's checker gives one that is called "options".
    if set(options or ()) - {"options"}:
        raise _native.SnapbackError("reset takes no options; for other settings, make another environment")


class Uncopyable:
    """An episode is a running client and server, of which no copy can be made."""

    def __getstate__(self) -> NoReturn:
        raise TypeError("an environment cannot be copied or pickled; make one in each process")


def episode_seed(seed: int | None, generator: np.random.Generator) -> int:
    """Return the seed that was given, or else the generator's next."""
    return int(generator.integers(_LARGEST_SEED)) if seed is None else int(seed) % _LARGEST_SEED


def is_terminal(outcome: str | None) -> bool:
    """Whether the game itself ended the round. Its time limit and a broken link only truncate it."""
    return outcome in ("completed", "game_over")

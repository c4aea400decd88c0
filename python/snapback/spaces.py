"""What an agent sees and what it can do."""

from typing import Any, TypeAlias

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from snapback import _native

Observation: TypeAlias = dict[str, NDArray[Any]]
Action: TypeAlias = NDArray[np.int64]

#: The names of the columns of each of an observation's tables.
COLUMNS: dict[str, tuple[str, ...]] = {
    table: tuple(name for name, _, _ in columns) for table, _, columns in _native.tables()
}
#: What each value of ``observation["tiles"]`` stands for.
TILES: tuple[str, ...] = tuple(_native.tile_names())

_RECORDS = {table: np.dtype([(name, np.float32) for name in names]) for table, names in COLUMNS.items()}
_COUNTS = dict(_native.action_parts())
_WAYS = {0: 0, -1: 1, 1: 2}


def observation_space() -> spaces.Space[Any]:
    boxes: list[tuple[str, spaces.Space[Any]]] = []
    for table, rows, columns in _native.tables():
        repeats = 1 if rows is None else (rows, 1)
        low = np.tile(np.array([low for _, low, _ in columns], np.float32), repeats)
        high = np.tile(np.array([high for _, _, high in columns], np.float32), repeats)
        boxes.append((table, spaces.Box(low, high, dtype=np.float32)))
    boxes.append(("tiles", spaces.Box(0, len(TILES) - 1, _native.tile_grid(), np.uint8)))
    return spaces.Dict(boxes)


def action_space() -> spaces.MultiDiscrete:
    return spaces.MultiDiscrete(list(_COUNTS.values()))


def action(
    *,
    move: int = 0,
    jump: bool = False,
    crouch: bool = False,
    fire: bool = False,
    scope: bool = False,
    reload: bool = False,
    weapon: int = 0,
    aim: tuple[float, float] = (320, 180),
) -> Action:
    """Return the action that holds these keys down.

    ``move`` is -1 for left and 1 for right, and ``weapon`` is a number key. ``aim`` is the mouse's
    place in pixels from the window's top left corner; as a mouse does, it stops at the window's edge.
    """
    if move not in _WAYS:
        raise ValueError(f"`move` is -1 for left, 1 for right or 0, not {move!r}")
    x = min(max(round(aim[0]), 0), _COUNTS["aim_x"] - 1)
    y = min(max(round(aim[1]), 0), _COUNTS["aim_y"] - 1)
    keys = [bool(key) for key in (jump, crouch, fire, scope, reload)]
    return np.array([_WAYS[move], *keys, weapon, x, y], np.int64)


def named(observation: Observation, table: str) -> Any:
    """Return one table of one observation with its columns by name, as in ``enemies[0]["x"]``.

    Rows that are not in use are left out.
    """
    values = observation[table]
    rows = values.view(_RECORDS[table])[..., 0]
    return rows[()] if values.ndim == 1 else rows[rows["present"] > 0]

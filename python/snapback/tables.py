"""The export's tables as DataFrames."""

from __future__ import annotations

import json
import tempfile
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any

from snapback import _native
from snapback.games import StrPath

# pandas takes longer to import than all the rest, and the command and the environments do without it.
if TYPE_CHECKING:
    import pandas as pd

_DESCRIPTION = "dataset_description.json"
_PREFIX = "description-"
_SUFFIX = "_data.csv"
#: The apostrophe that an export puts before a text that a spreadsheet would run as a formula.
_GUARD = r"^'(?=[\t\r]|\s*[=+\-@])"
#: Each type of the description's, as a type that allows for missing values and as the plain one.
_TYPES = {
    "Text": ("string", None),
    "DateTime": ("string", None),
    "Float": ("float64", None),
    "Integer": ("Int64", "int64"),
    "Boolean": ("boolean", "bool"),
}


def load(
    *folders: StrPath, exclude: StrPath | None = None, trajectories: bool = False
) -> dict[str, pd.DataFrame]:
    """Return the export's tables by their names, as in ``load("data")["rounds"]``.

    Give study folders or session files, or the one folder that ``snapback export`` wrote. ``exclude`` and
    ``trajectories`` are as that command's flags. Ids are text, and a value that does not exist is missing.

    The tables hold every round, with practice and interrupted ones. Those that count have ``analysed``.
    """
    if not folders:
        raise TypeError("name a study's folder, or an export's")
    if len(folders) == 1 and (Path(folders[0]) / _DESCRIPTION).is_file():
        if exclude is not None or trajectories:
            raise ValueError("`exclude` and `trajectories` need the study's own folder, not its export")
        for caution in _description(Path(folders[0])).get("disambiguatingDescription", []):
            warnings.warn(caution, stacklevel=2)
        return _read_export(Path(folders[0]))
    with tempfile.TemporaryDirectory() as scratch:
        export = Path(scratch) / "export"
        for note in _native.export(folders, export, exclude, trajectories):
            warnings.warn(note, stacklevel=2)
        return _read_export(export)


def _description(folder: Path) -> dict[str, Any]:
    description: dict[str, Any] = json.loads((folder / _DESCRIPTION).read_text("utf-8-sig"))
    return description


def _read_export(folder: Path) -> dict[str, pd.DataFrame]:
    variables = _description(folder).get("variableMeasured", [])
    types = {it["name"]: it["additionalType"] for it in variables if "additionalType" in it}
    if not types:
        raise _native.SnapbackError(
            f"{folder} does not say its columns' types; load the study's own folder, or export it again"
        )
    files = sorted((folder / "data").glob(f"{_PREFIX}*{_SUFFIX}"))
    return {file.name.removeprefix(_PREFIX).removesuffix(_SUFFIX): _read_table(file, types) for file in files}


def _read_table(file: Path, types: dict[str, str]) -> pd.DataFrame:
    import pandas as pd

    table = pd.read_csv(
        file,
        dtype={name: _TYPES[kind][0] for name, kind in types.items()},
        keep_default_na=False,
        na_values=[""],
    )
    columns = {}
    for name in table.columns:
        column = table[name]
        kind = types.get(name)
        if kind == "Text":
            column = column.str.replace(_GUARD, "", regex=True)
        elif kind == "DateTime":
            column = pd.to_datetime(column, utc=True, format="ISO8601")
        elif kind is not None and (plain := _TYPES[kind][1]) is not None and not column.hasnans:
            column = column.astype(pd.api.types.pandas_dtype(plain))
        columns[name] = column
    return pd.DataFrame(columns)

"""An agent's version: a digest of its code and of the data that it holds.

When in doubt a thing counts. Two versions of one agent can be merged; one version of two cannot be split.
"""

import dis
import gc
import hashlib
import importlib.util
import os
import random
import sys
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePath
from types import CodeType, FunctionType, MappingProxyType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from snapback.reads import LIBRARIES

#: Their state differs from one run to the next, unless they were given a seed, which is in the code.
GENERATORS = random.Random | np.random.Generator | np.random.RandomState | np.random.BitGenerator


class Version(NamedTuple):
    """An agent's digest, and the files that went into it."""

    digest: str
    files: set[Path]


def version(maker: object, agent: object, read: list[Path]) -> Version:
    """Return the version of an agent that ``maker`` has just made, having ``read`` these files."""
    digest = hashlib.sha256()
    environment = dict(os.environ)
    # A module is read only once in a process, and counts by its code.
    files = [file for file in read if file.suffix != ".py"]
    for value in Walk(own_module=type(agent).__module__).values([maker, agent]):
        digest.update(f"{value!r},".encode())
        if isinstance(value, str | PurePath):
            digest.update(repr(environment.get(str(value))).encode())
            # Not Path's own test, which fails on a text that is too long to be a name.
            if os.path.isfile(value):
                files.append(Path(value).resolve())
    for file in dict.fromkeys(files):
        with suppress(OSError), file.open("rb") as opened:
            digest.update(hashlib.file_digest(opened, "sha256").digest())
    return Version(digest.hexdigest()[:8], set(files))


def with_inner(code: CodeType) -> Iterator[CodeType]:
    """Yield code, and that of the functions and comprehensions inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from with_inner(constant)


def given_to(codes: list[CodeType]) -> list[object]:
    """Return the command line and the environment variables, as far as this code may read them."""
    names = {name for code in codes for name in code.co_names}
    given: list[object] = []
    if names & {"argv", "parse_args", "parse_known_args"}:
        given.append(sys.argv[1:])
    if names & {"environ", "getenv"}:
        # A variable's name may be put together from these.
        texts = [it for code in codes for it in code.co_consts if isinstance(it, str) and len(it) > 1]
        given += [item for item in sorted(os.environ.items()) if any(text in item[0] for text in texts)]
    return given


def public(members: dict[str, object]) -> dict[str, object]:
    """Leave out what Python notes by itself, such as a file's name and a line's number."""
    return {name: it for name, it in members.items() if not name.startswith("__") or callable(it)}


def state_of(thing: Any) -> list[object]:
    """Return what pickle would store of an object or, if it cannot be pickled, what it refers to."""
    try:
        recipe = thing.__reduce_ex__(4)
    except Exception:
        return gc.get_referents(thing)
    if isinstance(recipe, str):
        # It is pickled by its name, as a function with a cache is, which may hold what it has loaded.
        return gc.get_referents(thing) if hasattr(thing, "cache_info") else [recipe]
    return [list(part) if isinstance(part, Iterator) else part for part in recipe]


class Walk:
    """Takes things apart, in an order that is the same in every process."""

    def __init__(self, own_module: str) -> None:
        """Count the agent's own package as the user's, even if it is installed."""
        self.packages = {own_module.partition(".")[0]: True, "snapback": False}

    def values(self, roots: list[object]) -> Iterator[object]:
        """Yield the plain values that can be reached from these things, with the shape that they are in."""
        waiting = deque(roots)
        # The things are kept, so that no other can take their ids.
        seen: dict[int, tuple[int, object]] = {}
        while waiting:
            thing = waiting.popleft()
            if isinstance(thing, str | PurePath | bytes | int | float | complex | None):
                yield thing
            elif id(thing) in seen:
                yield ("again", seen[id(thing)][0])
            else:
                # Python shares equal constants or not, as it sees fit.
                if not isinstance(thing, tuple | frozenset):
                    seen[id(thing)] = (len(seen), thing)
                parts = self.parts_of(thing)
                yield ("parts", len(parts))
                waiting.extend(parts)

    def is_users(self, module: object) -> bool:
        """Say whether the module of this name is the user's, and not a library."""
        package = str(module).partition(".")[0]
        if package not in self.packages:
            spec = None
            with suppress(ImportError, ValueError):
                spec = importlib.util.find_spec(package)
            origin = Path(spec.origin or "") if spec else Path()
            is_built_in = origin.name in ("built-in", "frozen")
            self.packages[package] = not (is_built_in or any(map(origin.is_relative_to, LIBRARIES)))
        return self.packages[package]

    def parts_of(self, thing: Any) -> list[object]:
        """Return what something consists of. A library's own code is known only by its name."""
        parts: list[object] = []
        if isinstance(thing, ModuleType):
            parts = [public(vars(thing))] if self.is_users(thing.__name__) else [thing.__name__]
        elif isinstance(thing, type):
            is_users = self.is_users(thing.__module__)
            parts = [thing.__bases__, public(dict(vars(thing)))] if is_users else [thing.__qualname__]
        elif isinstance(thing, FunctionType):
            parts = self.parts_of_function(thing)
        elif isinstance(thing, CodeType):
            parts = [thing.co_code, thing.co_names, thing.co_consts]
        elif isinstance(thing, MappingProxyType):
            parts = [dict(thing)]
        elif type(thing) in (list, tuple):
            parts = list(thing)
        elif isinstance(thing, set | frozenset):
            parts = sorted(thing, key=repr)
        elif hasattr(type(thing), "__dlpack__") and not isinstance(thing, np.ndarray):
            # A tensor's pickle has its address in it.
            parts = [
                np.asarray((thing.dequantize() if getattr(thing, "is_quantized", False) else thing).tolist())
            ]
        elif not isinstance(thing, GENERATORS) and type(thing) is not threading.Thread:
            parts = [type(thing), *state_of(thing)]
        return parts

    def parts_of_function(self, function: FunctionType) -> list[object]:
        """Return a function's code, and all that it names."""
        if not self.is_users(function.__module__):
            return [function.__qualname__, getattr(function, "__wrapped__", None)]
        enclosed = []
        for cell in function.__closure__ or ():
            with suppress(ValueError):
                enclosed.append(cell.cell_contents)
        codes = list(with_inner(function.__code__))
        names = [name for code in codes for name in code.co_names]
        around = public(function.__globals__)
        named = around if "globals" in names else [around[name] for name in names if name in around]
        defaults = [function.__defaults__, function.__kwdefaults__]
        imported = [self.imports(code, function) for code in codes]
        return [function.__code__, defaults, vars(function), enclosed, named, given_to(codes), imported]

    def imports(self, code: CodeType, function: FunctionType) -> list[ModuleType]:
        """Return the user's packages that code imports as it runs, if they have been loaded."""
        steps = list(dis.get_instructions(code))
        names = [step.argval for step in steps if step.opname == "IMPORT_NAME"]
        if names:
            # The import may be a relative one.
            names.append(function.__globals__.get("__package__") or "")
        if "import_module" in code.co_names:
            names += sorted(name for name, it in list(sys.modules.items()) if getattr(it, "__spec__", None))
        packages = [name.partition(".")[0] for name in names]
        return [sys.modules[name] for name in packages if name in sys.modules and self.is_users(name)]

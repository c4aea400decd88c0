"""An agent's version: a digest of its code and of the data that it holds.

When in doubt a thing counts. Two versions of one agent can be merged; one version of two cannot be split.
"""

import dis
import hashlib
import importlib.util
import os
import random
import site
import sysconfig
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePath
from types import CodeType, FunctionType, MappingProxyType, ModuleType
from typing import Any

import numpy as np

#: Where Python and the installed packages are.
LIBRARIES = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]

#: Their state differs from one run to the next, unless they were given a seed, which is in the code.
GENERATORS = random.Random | np.random.Generator | np.random.RandomState | np.random.BitGenerator


def version(maker: object, agent: object) -> str:
    """Return the version of an agent that ``maker`` has just made, from all that the two can reach."""
    walk = Walk(own_module=type(agent).__module__)
    environment = dict(os.environ)
    digest = hashlib.sha256()
    waiting = deque([maker, agent])
    # The things are kept, so that no other can take their ids.
    seen: dict[int, tuple[int, object]] = {}
    while waiting:
        thing = waiting.popleft()
        if isinstance(thing, str | PurePath):
            digest.update(f"{thing!r} {environment.get(str(thing))!r}".encode())
            digest.update(digest_of_file(thing))
        elif isinstance(thing, bytes | int | float | complex | None):
            digest.update(f"{thing!r},".encode())
        elif id(thing) in seen and not isinstance(thing, tuple | frozenset):
            digest.update(f"#{seen[id(thing)][0]},".encode())
        else:
            if not isinstance(thing, tuple | frozenset):
                seen[id(thing)] = (len(seen), thing)
            parts = walk.parts_of(thing)
            digest.update(f"[{len(parts)}]".encode())
            waiting.extend(parts)
    return digest.hexdigest()[:8]


def digest_of_file(name: str | PurePath) -> bytes:
    """Return the digest of the file that a text names, as it might a model's, or nothing."""
    with suppress(OSError, ValueError, RuntimeError):
        path = Path(name).expanduser()
        if path.is_file():
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").digest()
    return b""


def joined_files(texts: list[str | PurePath]) -> list[bytes]:
    """Return the digests of the files that one text names within a folder that another does."""
    folders = [text for text in texts if os.path.isdir(text)]
    return [found for folder in folders for name in texts if (found := digest_of_file(Path(folder, name)))]


def with_inner(code: CodeType) -> Iterator[CodeType]:
    """Yield code, and that of the functions and comprehensions inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from with_inner(constant)


def public(members: dict[str, object]) -> dict[str, object]:
    """Leave out what Python notes by itself, such as a file's name and a line's number."""
    return {name: it for name, it in members.items() if not name.startswith("__") or callable(it)}


def state_of(thing: Any) -> list[object]:
    """Return what pickle would store of an object or, if it cannot be pickled, what it shows."""
    try:
        recipe = thing.__reduce_ex__(4)
    except Exception:
        wrapped = [getattr(thing, name, None) for name in ("fget", "fset", "__func__")]
        return [*wrapped, getattr(thing, "__dict__", None)]
    if isinstance(recipe, str):
        return [recipe, getattr(thing, "__wrapped__", None)]
    return [list(part) if isinstance(part, Iterator) else part for part in recipe]


class Walk:
    """Takes things apart, in an order that is the same in every process."""

    def __init__(self, own_module: str) -> None:
        """Count the agent's own package as the user's, even if it is installed."""
        self.packages = {own_module.partition(".")[0]: True, "snapback": False}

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
            parts = [np.asarray(thing.tolist())]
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
        imported = [module for code in codes for module in self.imports(code, function)]
        defaults = [function.__defaults__, function.__kwdefaults__]
        values = [*(it for code in codes for it in code.co_consts), *named]
        texts = [it for it in values if isinstance(it, str | PurePath)]
        if "import_module" in names:
            imported += self.modules_called(texts)
        return [function.__code__, defaults, vars(function), enclosed, named, imported, joined_files(texts)]

    def modules_called(self, names: list[str | PurePath]) -> Iterator[ModuleType]:
        """Import those of the user's modules that have any of these names."""
        for name in map(str, names):
            if name.replace(".", "_").isidentifier() and self.is_users(name):
                with suppress(ImportError, TypeError):
                    yield importlib.import_module(name)

    def imports(self, code: CodeType, function: FunctionType) -> Iterator[ModuleType]:
        """Import the user's modules that a function would, so that they count before it has run."""
        steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
        for level, members, step in zip(steps, steps[1:], steps[2:], strict=False):
            if step.opname == "IMPORT_NAME" and (level.argval or self.is_users(step.argval)):
                with suppress(ImportError):
                    yield __import__(step.argval, function.__globals__, None, members.argval, level.argval)

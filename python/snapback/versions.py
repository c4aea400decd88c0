"""An agent's version: a digest of its code and of the data that it holds."""

import hashlib
import os
import random
import site
import sys
import sysconfig
from collections import deque
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path, PurePath
from types import CodeType, FunctionType, MethodType, ModuleType

import numpy as np

#: Where Python and the installed packages are.
LIBRARIES = [Path(folder) for folder in (*site.getsitepackages(), site.getusersitepackages())]
LIBRARIES.append(Path(sysconfig.get_path("stdlib")))

#: Their state differs from one run to the next, unless they were given a seed, which is in the code.
GENERATORS = random.Random | np.random.Generator | np.random.RandomState | np.random.BitGenerator


def version(maker: object, agent: object) -> str:
    """Return the version of an agent that ``maker`` has just made.

    It covers the user's code that the two can reach, the values and files which that names, and all arrays.
    Of the objects of a library it covers only the arrays, since they also hold times and addresses.
    """
    digest = hashlib.sha256()
    for part in Walk(maker, agent).parts():
        digest.update(len(part).to_bytes(8) + part)
    return digest.hexdigest()[:8]


def package_of(thing: object) -> str:
    """Return the top-level package that a module is in, or that defines a class or a function."""
    name = thing.__name__ if isinstance(thing, ModuleType) else getattr(thing, "__module__", None)
    return str(name).partition(".")[0]


def names_in(code: CodeType) -> list[str]:
    """Return the globals and attributes that code names, with the code inside it."""
    inner = (name for it in code.co_consts if isinstance(it, CodeType) for name in names_in(it))
    return [*code.co_names, *inner]


def attributes(thing: object) -> dict[str, object]:
    """Return what an object holds, in its dictionary and in slots."""
    slots = (name for kind in type(thing).__mro__ for name in getattr(kind, "__slots__", ()))
    held = {name: getattr(thing, name, None) for name in slots if not name.startswith("__")}
    return held | dict(getattr(thing, "__dict__", {}))


class Walk:
    """One visit to each thing that an agent can reach, in an order that is the same in every process."""

    def __init__(self, maker: object, agent: object) -> None:
        """Begin at the agent, whose own package counts as the user's even if it is installed."""
        self.own = {package_of(type(agent))}
        #: Each thing, and whether it was found inside a library's object.
        self.waiting: deque[tuple[object, bool]] = deque([(maker, False), (agent, False)])
        #: The things are kept, so that no other can take their ids.
        self.seen: dict[tuple[int, bool], object] = {}

    def is_users(self, thing: object) -> bool:
        """Say whether a module, a class or a function is the user's, and not a library's."""
        package = package_of(thing)
        if package in self.own or package not in sys.modules:
            return True
        if package in sys.stdlib_module_names or package == "snapback":
            return False
        file = Path(getattr(sys.modules[package], "__file__", None) or "")
        return not any(file.is_relative_to(folder) for folder in LIBRARIES)

    def parts(self) -> Iterator[bytes]:
        """Yield what is to be digested."""
        while self.waiting:
            thing, is_inside = self.waiting.popleft()
            if isinstance(thing, str | PurePath | bytes | int | float | complex | None):
                if not is_inside:
                    yield from self.of_value(thing)
            elif (id(thing), is_inside) not in self.seen:
                self.seen[id(thing), is_inside] = thing
                yield from self.of_object(thing, is_inside=is_inside)

    def of_value(self, value: object) -> Iterator[bytes]:
        """Yield a plain value, and the file that it names, as it might a model's."""
        yield repr(value).encode()
        if isinstance(value, str | PurePath) and os.path.isfile(value):
            with Path(value).open("rb") as file:
                yield hashlib.file_digest(file, "sha256").digest()

    def of_object(self, thing: object, *, is_inside: bool) -> Iterator[bytes]:
        """Yield what an object holds itself, and queue the rest."""
        held: list[object] = []
        if isinstance(thing, ModuleType | GENERATORS):
            return
        if isinstance(thing, type | FunctionType):
            if self.is_users(thing):
                held = self.of_class(thing) if isinstance(thing, type) else self.of_function(thing)
                is_inside = False
            else:
                held = [thing.__qualname__, getattr(thing, "__wrapped__", None)]
        elif isinstance(thing, CodeType):
            held = [thing.co_code, thing.co_names, thing.co_consts]
        elif isinstance(thing, MethodType):
            held = [thing.__func__, thing.__self__]
        elif isinstance(thing, partial):
            held = [thing.func, thing.args, thing.keywords]
        elif isinstance(thing, property | staticmethod | classmethod):
            held = [thing.fget if isinstance(thing, property) else thing.__func__]
        elif isinstance(thing, Mapping):
            held = [it for item in thing.items() for it in item]
        elif isinstance(thing, list | tuple | deque):
            held = list(thing)
        elif isinstance(thing, set | frozenset):
            held = sorted(thing, key=repr)
        elif hasattr(type(thing), "__array__") and hasattr(type(thing), "tolist"):
            array = np.asarray(thing.tolist())  # type: ignore[attr-defined]
            yield b"" if array.dtype.hasobject else array.tobytes()
        else:
            is_inside = not self.is_users(type(thing))
            held = [type(thing), *attributes(thing).values()]
        if not is_inside:
            yield str(len(held)).encode()
        self.waiting.extend((it, is_inside) for it in held)

    def of_class(self, kind: type) -> list[object]:
        """Return a class's bases and members, less what Python notes there itself, such as its line."""
        members = vars(kind).items()
        own = {name: it for name, it in members if not name.startswith("__") or isinstance(it, FunctionType)}
        return [kind.__bases__, own]

    def of_function(self, function: FunctionType) -> list[object]:
        """Return a function's code, and all that it names."""
        names = [name for name in names_in(function.__code__) if not name.startswith("__")]
        named = [function.__globals__[name] for name in names if name in function.__globals__]
        named += [cell.cell_contents for cell in function.__closure__ or ()]
        modules: list[ModuleType] = []
        for it in named:  # It grows, as `package.module.name` leads from one module to the next.
            if isinstance(it, ModuleType) and it not in modules and self.is_users(it):
                modules.append(it)
                named += [vars(it)[name] for name in names if name in vars(it)]
        return [function.__code__, function.__defaults__, function.__kwdefaults__, named]

"""Which of the user's files a piece of code reads, by Python's audit events."""

import importlib.util
import os
import site
import sys
import sysconfig
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

#: Where Python and the installed packages are.
LIBRARIES = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]
#: Libraries also read the system's files, and caches of their own.
SYSTEM = ["/dev", "/etc", "/proc", "/sys", "/usr/lib", "/usr/share", str(Path.home() / ".cache")]

Result = TypeVar("Result")
watch = threading.local()


def note(event: str, arguments: tuple[Any, ...]) -> None:
    """Note a file that this thread opens, if the thread is being watched."""
    if event not in ("open", "sqlite3.connect") or getattr(watch, "opened", None) is None:
        return
    if isinstance(arguments[0], int):
        return
    name = os.fsdecode(arguments[0])
    # A database that is not there yet is being made.
    is_output = (
        bool(arguments[2] & (os.O_WRONLY | os.O_CREAT)) if event == "open" else not Path(name).exists()
    )
    watch.opened.append((name, is_output))


@cache
def listen() -> None:
    """Add the hook, once. It cannot be taken away again."""
    sys.addaudithook(note)


def users_file(name: str) -> Path | None:
    """Return the file that was read, or for compiled code its source, if that is the user's."""
    with suppress(ValueError):
        name = importlib.util.source_from_cache(name)
    file = Path(name).resolve()
    return file if file.is_file() and not any(map(file.is_relative_to, LIBRARIES + SYSTEM)) else None


def stamp(file: Path) -> tuple[int, int] | None:
    """Return what changes when a file is written."""
    with suppress(OSError):
        status = file.stat()
        return status.st_mtime_ns, status.st_size
    return None


class Reads:
    """Watches an agent's code, and tells its inputs from its own outputs."""

    def __init__(self) -> None:
        """Begin to listen."""
        listen()
        self.outputs: set[str] = set()

    def call(self, code: Callable[..., Result], *arguments: object) -> tuple[Result, list[Path]]:
        """Call ``code``, and return its result with the user's files that it has read and never written."""
        watch.opened = opened = list[tuple[str, bool]]()
        try:
            result = code(*arguments)
        finally:
            watch.opened = None
        inputs = []
        for name, is_output in opened:
            if is_output:
                self.outputs.add(name)
            elif name not in self.outputs and (file := users_file(name)):
                inputs.append(file)
        return result, inputs

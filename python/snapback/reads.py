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
    """Note a file that this thread opens to read, if the thread is being watched."""
    is_read = event == "sqlite3.connect" or (event == "open" and not arguments[2] & os.O_WRONLY)
    if is_read and getattr(watch, "opened", None) is not None and not isinstance(arguments[0], int):
        watch.opened.append(os.fsdecode(arguments[0]))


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


def watched(code: Callable[..., Result], *arguments: object) -> tuple[Result, list[Path]]:
    """Call ``code``, and return its result with the user's files that it has read."""
    listen()
    watch.opened = opened = list[str]()
    try:
        result = code(*arguments)
    finally:
        watch.opened = None
    return result, [file for name in opened if (file := users_file(name))]

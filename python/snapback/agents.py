"""Agents of your own, and a live seat for one."""

import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import NamedTuple, Protocol, TypeAlias

from numpy.typing import ArrayLike

from snapback import _native, versions
from snapback.reads import Reads, Result, stamp
from snapback.spaces import Observation


class Agent(Protocol):
    """Anything with this method. One is made for each seat of each session.

    If it also has ``reset(self, seed)``, that is called before each round.
    """

    def act(self, observation: Observation) -> ArrayLike:
        """Return what to do about a frame of play. The next frame reads it."""


Maker: TypeAlias = Callable[[], Agent]


class Entered:
    """An agent as the record knows it. It stops any seat that depends on a file outside its version."""

    def __init__(self, maker: Maker, name: str | None) -> None:
        """Name the agent, make the first one, and take its version."""
        if not callable(maker) or (hasattr(maker, "act") and not isinstance(maker, type)):
            raise TypeError("`agent` is a class, or a function that makes one: write MyAgent, not MyAgent()")
        own_name = getattr(maker, "__name__", "")
        if name is None and not own_name.isidentifier():
            raise TypeError("this agent has no name of its own for the record; give it one with name=")
        self.name = own_name if name is None else name
        self.maker = maker
        self.reads = Reads()
        first, read = self.reads.call(maker)
        self.unused = [first]
        self.version, files = versions.version(maker, first, read)
        self.stamps = {file: stamp(file) for file in files}
        # A warning quotes its line from the file of a module that is already loaded.
        loaded = (vars(it).get("__file__") for it in list(sys.modules.values()) if isinstance(it, ModuleType))
        self.modules = {Path(file).resolve() for file in loaded if isinstance(file, str)}

    def make(self) -> Agent:
        """Return an agent for a seat. The first is the one whose version was taken."""
        return Watched(self.unused.pop() if self.unused else self.call(self.maker), self)

    def call(self, code: Callable[..., Result], *arguments: object) -> Result:
        """Call the user's code, and then look at what it has read."""
        result, read = self.reads.call(code, *arguments)
        for file in set(read) - self.modules:
            if file not in self.stamps:
                remedy = "Import it at the top" if file.suffix == ".py" else "Read it in `__init__`"
                raise _native.SnapbackError(
                    f"the agent read {file} only after its version was taken, so the report could pool "
                    f"agents that differ in that file. {remedy}"
                )
            if stamp(file) != self.stamps[file]:
                raise _native.SnapbackError(
                    f"the agent reads {file}, which has changed since its version was taken. Give it a copy"
                )
        return result


class Watched(NamedTuple):
    """An agent whose reading is watched."""

    agent: Agent
    entered: Entered

    def reset(self, seed: int) -> None:
        """Reset the agent, if it wants that."""
        if hasattr(self.agent, "reset"):
            self.entered.call(self.agent.reset, seed)

    def act(self, observation: Observation) -> ArrayLike:
        """Have the agent act."""
        return self.entered.call(self.agent.act, observation)


def join(
    server: str,
    *,
    code: str,
    agent: Maker,
    name: str | None = None,
    participant: str | None = None,
    seed: int | None = None,
    resume: bool = False,
) -> None:
    """Take a seat on a running server, and have ``agent`` play it until the session is over.

    This is in real time: an agent that takes longer than a frame to act has fewer frames, and the record
    shows that. If it raises an exception, it leaves its seat, and its round is interrupted. With
    ``resume`` you say that it has not changed since, and if its version agrees, it gets back the seat of
    ``participant``.
    """
    if resume and participant is None:
        raise TypeError(
            "`resume` needs `participant`: the id that the agent joined with, or else the one that the "
            "server made up for it, which is in the server's log"
        )
    _native.join(server, code, participant, Entered(agent, name), seed, resume)

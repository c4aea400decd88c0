"""Agents of your own, and a live seat for one."""

import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import NamedTuple, Protocol, TypeAlias

from numpy.typing import ArrayLike

from snapback import _native, versions
from snapback.reads import Result, watched
from snapback.spaces import Observation


class Agent(Protocol):
    """Anything with this method. One is made for each seat of each session.

    If it also has ``reset(self, seed)``, that is called before each round.
    """

    def act(self, observation: Observation) -> ArrayLike:
        """Return what to do about a frame of play. The next frame reads it."""


Maker: TypeAlias = Callable[[], Agent]


class Watched:
    """An agent that is stopped if its play depends on a file that its version does not cover."""

    def __init__(self, agent: Agent, covered: set[Path]) -> None:
        """Let it read these files."""
        self.agent = agent
        self.covered = covered

    def reset(self, seed: int) -> None:
        """Reset the agent, if it wants that."""
        if hasattr(self.agent, "reset"):
            self.call(self.agent.reset, seed)

    def act(self, observation: Observation) -> ArrayLike:
        """Have the agent act."""
        return self.call(self.agent.act, observation)

    def call(self, method: Callable[..., Result], argument: object) -> Result:
        """Call one of its methods, and then look at what that has read."""
        result, read = watched(method, argument)
        for file in read:
            if file not in self.covered:
                remedy = (
                    "Import it at the top of your file" if file.suffix == ".py" else "Read it in `__init__`"
                )
                raise _native.SnapbackError(
                    f"the agent read {file} during play, so a change in that file would not change its "
                    f"version, and the report would pool different agents. {remedy}"
                )
        return result


class Entered(NamedTuple):
    """An agent as the record knows it."""

    name: str
    version: str
    #: What makes one for a seat. The first that it gives is the one whose version was taken.
    make: Maker


def entered(agent: Maker, name: str | None) -> Entered:
    """Name an agent for the record, and make the first one."""
    if not callable(agent) or (hasattr(agent, "act") and not isinstance(agent, type)):
        raise TypeError("`agent` is a class, or a function that makes one: write MyAgent, not MyAgent()")
    own_name = getattr(agent, "__name__", "")
    if name is None and not own_name.isidentifier():
        raise TypeError("this agent has no name of its own for the record; give it one with name=")
    first, read = watched(agent)
    version = versions.version(agent, first, read)
    # A warning quotes its line from the file of a module that is already loaded.
    modules = (vars(it).get("__file__") for it in list(sys.modules.values()) if isinstance(it, ModuleType))
    covered = version.files | {Path(file).resolve() for file in modules if isinstance(file, str)}
    unused = [first]
    return Entered(
        name=own_name if name is None else name,
        version=version.digest,
        make=lambda: Watched(unused.pop() if unused else agent(), covered),
    )


def join(
    server: str,
    *,
    code: str,
    agent: Maker,
    name: str | None = None,
    participant: str | None = None,
    seed: int | None = None,
) -> None:
    """Take a seat on a running server, and have ``agent`` play it until the session is over.

    This is in real time: an agent that takes longer than a frame to act has fewer frames, and the record
    shows that. If it raises an exception, it leaves its seat, and its round is interrupted.
    """
    _native.join(server, code, participant, entered(agent, name), seed)

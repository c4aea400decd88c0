"""Agents of your own, and a live seat for one."""

from collections.abc import Callable
from typing import NamedTuple, Protocol, TypeAlias

from numpy.typing import ArrayLike

from snapback import _native, versions
from snapback.spaces import Observation


class Agent(Protocol):
    """Anything with this method. One is made for each seat of each session.

    If it also has ``reset(self, seed)``, that is called before each round.
    """

    def act(self, observation: Observation) -> ArrayLike:
        """Return what to do about a frame of play. The next frame reads it."""


Maker: TypeAlias = Callable[[], Agent]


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
    unused = [agent()]
    return Entered(
        name=own_name if name is None else name,
        version=versions.version(agent, unused[0]),
        make=lambda: unused.pop() if unused else agent(),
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

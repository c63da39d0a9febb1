"""How a long job tells its caller how far it is."""

from collections.abc import Callable

# Told the share that is done, and what is happening. It may raise to cancel the job.
Progress = Callable[[float, str], None]


def quietly(share: float, doing: str) -> None:
    """The Progress of callers that do not care."""

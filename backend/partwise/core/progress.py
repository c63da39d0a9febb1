"""How a long job tells its caller how far it is."""

from collections.abc import Callable

# Told the share that is done, and what is happening. It may raise to cancel the job.
Progress = Callable[[float, str], None]


def quietly(share: float, doing: str) -> None:
    """The Progress of callers that do not care."""


def stretch_of(progress: Progress, start: float, end: float) -> Progress:
    """For a stage that takes up this stretch of its job."""
    return lambda share, doing: progress(start + share * (end - start), doing)

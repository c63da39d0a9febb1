class PartwiseError(Exception):
    """A failure whose message is written for the user: what went wrong, and what to do."""


class Doubt(PartwiseError):
    """The scan does not look like one piece of furniture. The user may insist."""


class SetupError(PartwiseError):
    """It is not one item's fault: no item of the batch can succeed."""


class Notice(UserWarning):
    """Something that the user should be told about a job that succeeded."""


def explained(error: BaseException) -> str:
    """A line for the user, for any failure of one item in a batch."""
    if isinstance(error, PartwiseError | OSError):
        return str(error)
    if isinstance(error, MemoryError):
        return "There is not enough memory for it. Crop or thin it first."
    cause = str(error).strip().partition("\n")[0]
    return f"Partwise failed on it ({type(error).__name__}: {cause})."

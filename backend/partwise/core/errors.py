class PartwiseError(Exception):
    """A failure whose message is written for the user: what went wrong, and what to do."""


class Doubt(PartwiseError):
    """The scan does not look like one piece of furniture. The user may insist."""


class SetupError(PartwiseError):
    """It is not one item's fault: no item of the batch can succeed."""


class Notice(UserWarning):
    """Something that the user should be told about a job that succeeded."""

"""A fault in hsystem itself, told without its message, which could quote a note."""

from pathlib import Path
from traceback import extract_tb


class InternalFault(Exception):
    """Its message is safe to log."""


def describe(error: BaseException) -> str:
    if isinstance(error, InternalFault):
        return str(error)
    frames = (f"{Path(frame.filename).name}:{frame.lineno}" for frame in extract_tb(error.__traceback__)[-4:])
    return f"{type(error).__name__} at {' > '.join(frames)}"

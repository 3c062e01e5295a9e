"""One family of errors. A message names the cause and the remedy, and never quotes a note."""

from collections.abc import Iterator
from contextlib import contextmanager


class HsystemError(Exception):
    """Something that the user can put right."""


class InputError(HsystemError):
    """A note, file or option cannot be used."""


class MixedPatients(InputError):
    """A record's documents are about more than one patient."""


class ReversedPressure(InputError):
    """The systolic pressure that was given is not above the diastolic."""


class GraphError(HsystemError):
    """The knowledge graph is malformed."""


class ModelError(HsystemError):
    """A model folder cannot be read or written."""


@contextmanager
def located(place: str) -> Iterator[None]:
    """Puts a place, such as "notes.csv, row 7", before the message of an InputError from this block."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None

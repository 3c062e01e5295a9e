"""One family of errors. A message names the cause and the remedy, and never quotes a note."""


class HsystemError(Exception):
    """Something that the user can put right."""


class InputError(HsystemError):
    """A note, file or option cannot be used."""


class GraphError(HsystemError):
    """The knowledge graph is malformed."""


class ModelError(HsystemError):
    """A model folder cannot be read or written."""

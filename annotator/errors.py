from clipjury.errors import ClipjuryError


class Conflict(ClipjuryError):
    """Someone else, or another tab, got there first."""


class Locked(ClipjuryError):
    """The blindness rule forbids it."""


class StorageError(OSError):
    """The place where objects are kept does not answer. Nobody's input is at fault."""

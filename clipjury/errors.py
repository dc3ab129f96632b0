class ClipjuryError(Exception):
    """A failure whose message is meant for users: what happened, where, and what to do next."""

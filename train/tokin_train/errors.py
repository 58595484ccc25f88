class Error(Exception):
    """A failure to show to the user, without a traceback."""


class Interrupted(Error):
    """Ctrl-C or SIGTERM, once the work is saved."""

class Error(Exception):
    """A failure to show to the user, without a traceback."""

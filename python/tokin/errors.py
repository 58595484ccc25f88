class Error(Exception):
    """Bad input or a failure. The message names the file or position, and the cause."""


class TokinWarning(UserWarning):
    """Tokin went on, but not quite as asked: without the GPU, or past a fault in a record."""


def check_range(name: str, number: float, low: float, high: float) -> None:
    if not low <= number <= high:
        raise Error(f"{name} must be from {low} to {high}, not {number}")

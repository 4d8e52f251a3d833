"""The one error that is the user's to fix."""


class InputError(ValueError):
    """Names what is wrong, where it came from and the remedy. Commands print it and exit with 2."""

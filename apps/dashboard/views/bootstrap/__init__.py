"""A page."""


def show() -> None:
    raise NotImplementedError

"""The one error that is the user's to fix."""


class InputError(ValueError):
    """Names what is wrong, where it came from and the remedy. Commands print it and exit with 2."""


def missing_extra(feature: str, extra: str) -> InputError:
    from geocore.requirements import install_command

    return InputError(f"{feature} needs the extra [{extra}]. Run: {install_command(extra)}")

"""The error that turntag raises for anything a user can put right."""


class InputError(ValueError):
    """Bad data, settings or checkpoint. The message names the place, the cause and the remedy."""


def require(condition: object, message: str) -> None:
    if not condition:
        raise InputError(message)

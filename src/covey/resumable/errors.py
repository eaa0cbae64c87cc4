"""Why a coroutine or a function cannot be turned into data."""


class NotResumable(Exception):
    """A coroutine cannot be stored or resumed. The message gives the reason."""


class MissingSource(NotResumable):
    """A function has no source, or its file has changed since it was imported."""

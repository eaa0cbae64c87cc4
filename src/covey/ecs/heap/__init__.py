"""The native heap: the text, containers and objects of compiled code and of native fields."""

__all__: list[str] = []

"""What can go wrong: for the game, and for a client."""

import enum
from typing import Any

from covey import CoveyError
from covey.remote import limits


class RemoteError(CoveyError):
    """The server cannot listen."""


class ErrorCode(enum.IntEnum):
    """Those of JSON-RPC, then Covey's in the range that it leaves to servers, then Bevy's."""

    PARSE_ERROR = -32700
    INVALID_REQUEST = -32600
    METHOD_NOT_FOUND = -32601
    INVALID_PARAMS = -32602
    INTERNAL_ERROR = -32603
    NO_FRAME = -32000
    TOO_MUCH = -32001
    NOT_NOW = -32002
    ENTITY_NOT_FOUND = -23401
    COMPONENT_ERROR = -23402
    COMPONENT_NOT_PRESENT = -23403
    SELF_REPARENT = -23404
    RESOURCE_ERROR = -23501
    RESOURCE_NOT_PRESENT = -23502


class RpcError(Exception):
    """The answer to a call that was not carried out."""

    def __init__(self, code: ErrorCode, message: str) -> None:
        super().__init__(message)
        self.code = code
        most = limits.LONGEST_MESSAGE
        self.message = message if len(message) <= most else message[: most - 3] + "..."

    def as_json(self) -> dict[str, Any]:
        return {"code": int(self.code), "message": self.message}

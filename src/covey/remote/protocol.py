"""JSON-RPC 2.0: from a body to calls, and from their outcomes to a body. It needs no world."""

import base64
import json
from dataclasses import dataclass
from typing import Any

import msgspec

from covey.remote import limits
from covey.remote.calls import Call
from covey.remote.errors import ErrorCode, RpcError
from covey.remote.methods import METHODS
from covey.render import Image
from covey.tooling.documents import BadText, check_depth
from covey.tooling.world import mistakes

_EXAMPLE = '{"jsonrpc": "2.0", "id": 1, "method": "rpc.discover"}'


@dataclass
class RpcRequest:
    """It has a `call` until it has an `outcome`, which is a result or an RpcError."""

    id: Any = None
    is_notification: bool = False
    call: Call | None = None
    outcome: Any = None

    def settle(self, outcome: Any) -> None:
        self.call, self.outcome = None, outcome


def read_requests(body: bytes) -> tuple[list[RpcRequest], bool]:
    """The requests, and whether they are a batch."""
    try:
        text = body.decode("utf-8-sig")
        check_depth(text)
        plain = msgspec.json.decode(text)
    except (UnicodeDecodeError, BadText, msgspec.DecodeError) as error:
        message = f"The body is not JSON in UTF-8: {error}"
        return [RpcRequest(outcome=RpcError(ErrorCode.PARSE_ERROR, message))], False
    if not isinstance(plain, list):
        return [_request_from(plain)], False
    if not 1 <= len(plain) <= limits.MOST_CALLS:
        message = f"A batch has 1 to {limits.MOST_CALLS} calls, and this has {len(plain):,}."
        return [RpcRequest(outcome=RpcError(ErrorCode.INVALID_REQUEST, message))], False
    return list(map(_request_from, plain)), True


def _request_from(plain: Any) -> RpcRequest:
    members = plain if isinstance(plain, dict) else {}
    method, params = members.get("method"), members.get("params")
    has_good_id = type(members.get("id")) in (str, int, float, type(None))
    request = RpcRequest(members.get("id") if has_good_id else None)
    is_whole = members.get("jsonrpc") == "2.0" and isinstance(method, str)
    if not (is_whole and has_good_id and isinstance(params, dict | list | None)):
        request.settle(RpcError(ErrorCode.INVALID_REQUEST, f"A request looks like {_EXAMPLE}."))
        return request
    request.is_notification = "id" not in members
    if method not in METHODS:
        name = str(method)[:100]
        advice = mistakes.did_you_mean(name, METHODS) or " rpc.discover lists the methods."
        request.settle(
            RpcError(ErrorCode.METHOD_NOT_FOUND, f"There is no method {name!r}.{advice}")
        )
        return request
    try:
        request.call = msgspec.convert(params or {}, METHODS[method])
    except msgspec.ValidationError as error:
        names = [each.encode_name for each in msgspec.structs.fields(METHODS[method])]
        takes = f"{method} takes {', '.join(names) + ', by name' if names else 'no parameters'}."
        request.settle(RpcError(ErrorCode.INVALID_PARAMS, f"{str(error)[:300]}. {takes}"))
    return request


def write_responses(requests: list[RpcRequest], is_batch: bool) -> bytes:
    """It is empty if all were notifications."""
    texts = [_response_to(each) for each in requests if not each.is_notification]
    joined = ",".join(texts)
    return (f"[{joined}]" if is_batch and texts else joined).encode()


def _response_to(request: RpcRequest) -> str:
    outcome, head = request.outcome, {"jsonrpc": "2.0", "id": request.id}
    if not isinstance(outcome, RpcError):
        try:
            return json.dumps(head | {"result": outcome}, allow_nan=False, default=_as_base64)
        except (TypeError, ValueError) as error:
            outcome = RpcError(ErrorCode.INTERNAL_ERROR, f"JSON cannot hold the result: {error}")
    return json.dumps(head | {"error": outcome.as_json()})


def _as_base64(image: object) -> str:
    """A picture is compressed here, and not on the game's thread."""
    if not isinstance(image, Image):
        raise TypeError(f"It has a {type(image).__name__}.")
    return base64.b64encode(image._encoded(".png")).decode()

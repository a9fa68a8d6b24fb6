"""JSON-RPC 2.0, one UTF-8 object per line. Anything past a limit is refused before it is parsed."""

import json
import re
from itertools import accumulate, islice
from typing import Any, NamedTuple, NoReturn

from vault.model import limits
from vault.model.errors import VaultError
from vault.protocol import Result

PROTOCOL = 1

_RPC_CODES = {"parse_error": -32700, "bad_request": -32600, "unknown_method": -32601}
_STRINGS = re.compile(rb'"[^"\\]*+(?:\\.[^"\\]*+)*+"?', re.DOTALL)
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))
_MOST_VALUES = 500_000
_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode

RequestId = str | int | float | None


class Request(NamedTuple):
    id: RequestId
    method: str
    params: dict[str, Any]
    is_notification: bool


class BadRequest(VaultError):
    """A line that is not a request. It carries the id, if one could be read."""

    request_id: RequestId = None


def parse_request(line: bytes) -> Request:
    _refuse_if_too_complex(line)
    try:
        message = json.loads(line.decode("utf-8-sig"), parse_constant=_not_json)
    except ValueError as error:
        what = "valid UTF-8" if isinstance(error, UnicodeError) else "valid JSON"
        raise BadRequest(
            "invalid", f"That line is not {what}. Send one JSON object per line.", "parse_error"
        ) from None
    if not isinstance(message, dict):
        raise _bad("Send one JSON object per line. Batches are not supported.", None)
    request_id = message.get("id")
    if isinstance(request_id, list | dict) or request_id in (float("inf"), float("-inf")):
        raise _bad("`id` must be a string or a number.", None)
    if not isinstance(message.get("method"), str) or message.get("jsonrpc", "2.0") != "2.0":
        raise _bad('A request needs `"jsonrpc": "2.0"` and a `method` string.', request_id)
    params = message.get("params")
    if not isinstance(params, dict | None):
        raise _bad("`params` must be an object: parameters are named.", request_id)
    return Request(request_id, message["method"], params or {}, "id" not in message)


def result_line(request_id: RequestId, result: Result) -> bytes:
    return _line({"jsonrpc": "2.0", "id": request_id, "result": result})


def error_line(request_id: RequestId, error: VaultError) -> bytes:
    number = _RPC_CODES.get(error.reason or "", -32602 if error.code == "invalid" else -32000)
    data = {"code": error.code} | ({"reason": error.reason} if error.reason else {})
    failure = {"code": number, "message": error.message, "data": data}
    return _line({"jsonrpc": "2.0", "id": request_id, "error": failure})


def _line(message: dict[str, Any]) -> bytes:
    # A lone surrogate in a caller's own id comes back as the JSON escape that it arrived as.
    return _encode(message).encode(errors="backslashreplace") + b"\n"


def _refuse_if_too_complex(line: bytes) -> None:
    if len(line) < _MOST_VALUES and line.count(b"[") + line.count(b"{") <= limits.NESTING_LEVELS:
        return
    # Not `sub`, which would hold every piece at once: a hundred megabytes for the worst line.
    outline, strings, position = bytearray(), 0, 0
    for string in islice(_STRINGS.finditer(line), _MOST_VALUES):
        outline += line[position : string.start()]
        strings, position = strings + 1, string.end()
    outline += memoryview(line)[position:]
    brackets = outline.translate(None, _NOT_BRACKETS)
    depths = accumulate(1 if each in b"[{" else -1 for each in brackets[:_MOST_VALUES])
    if any(depth > limits.NESTING_LEVELS for depth in depths):
        raise BadRequest(
            "too_large", f"The request is over the limit of {limits.NESTING_LEVELS} levels of "
            "nesting. Flatten it.",
        )  # fmt: skip
    if max(strings, len(brackets), outline.count(b",")) >= _MOST_VALUES:
        raise BadRequest(
            "too_large", f"The request is over the limit of {_MOST_VALUES:,} values. Split it."
        )


def _bad(message: str, request_id: RequestId) -> BadRequest:
    error = BadRequest("invalid", message, "bad_request")
    error.request_id = request_id
    return error


def _not_json(constant: str) -> NoReturn:
    raise ValueError(constant)

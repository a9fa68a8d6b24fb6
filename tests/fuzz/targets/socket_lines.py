"""A line on the socket, as far as its validated parameters and times."""

import json

from sync.daemon import whole_api
from vault.model.briefing import split_echo
from vault.model.errors import VaultError
from vault.model.times import format_time, parse_when
from vault.server import wire
from vault.server.params import validate

METHODS = whole_api().methods
SEEDS = [
    json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).encode()
    for method, params in {
        "remember": {"text": "é\n", "tags": ["a"], "confidence": 0.5, "expires_at": "7d"},
        "remember_many": {"items": [{"text": "a", "occurred_at": "2031-04-09T10:00:00+02:00"}]},
        "recall": {"query": "a", "limit": 3, "kinds": ["fact"], "as_of": "2031-04-09"},
        "authorize": {"action": "buy", "request_id": "r", "amount": "1.50", "currency": "EUR"},
        "context": {"budget": 400, "query": "[" * 70},
    }.items()
]


def run(data):
    request_id = None
    try:
        request = wire.parse_request(data)
        request_id = request.id
        if request.method in METHODS:
            validate(METHODS[request.method].params, request.params)
        for value in request.params.values():
            if isinstance(value, str):
                split_echo(value)
                format_time(parse_when(value, 0))
        reply = wire.result_line(request_id, {})
    except VaultError as error:
        reply = wire.error_line(request_id, error)
    assert reply.count(b"\n") == 1
    assert json.loads(reply)["jsonrpc"] == "2.0"

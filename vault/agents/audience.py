"""One MCP server for a client's private and group chats alike.

The server answers as to a group, unless the client's hook has added this pass to the call. So if
the plugin is missing or fails, a group is told nothing private.
"""

import hmac

PASS_ARGUMENT = "private_pass"


def private_pass(token: str) -> str:
    return hmac.digest(token.encode(), b"private audience", "sha256")[:16].hex()


def is_private_pass(given: object, token: str) -> bool:
    return hmac.compare_digest(ascii(given), ascii(private_pass(token)))

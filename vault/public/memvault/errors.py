"""The one exception that crosses the socket. Hooks import it, so it imports nothing."""


class VaultError(Exception):
    """A refusal: a stable `code` for programs, and a message that names the next step.

    The codes are unauthenticated, forbidden, locked, paused, not_found, invalid, too_large,
    rate_limited, secret_detected and unavailable. `reason` tells cases of one code apart.
    """

    def __init__(self, code: str, message: str, reason: str | None = None) -> None:
        super().__init__(code, message, reason)
        self.code = code
        self.message = message
        self.reason = reason

    def __str__(self) -> str:
        return self.message

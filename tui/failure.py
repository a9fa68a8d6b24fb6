"""How any command fails: the cause and the next step on standard error, never a traceback."""

import json
import sys

from vault.model.errors import VaultError
from vault.model.text import printable


def report_failure(error: VaultError, as_json: bool) -> int:
    """Returns the exit status."""
    print(f"memvault: {printable(error.message)}", file=sys.stderr)
    if as_json:
        failure = {"code": error.code, "reason": error.reason, "message": error.message}
        print(json.dumps({"error": failure}))
    return 2 if error.reason == "usage" else 1


def from_os_error(error: OSError) -> VaultError:
    place = f"{error.filename}: " if error.filename else ""
    return VaultError(
        "unavailable",
        f"{place}{error.strerror or error}. Check the path, its permissions and the free space.",
        "os_error",
    )

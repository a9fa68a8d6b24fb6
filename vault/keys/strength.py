"""Whether a new passphrase would withstand someone who has a copy of the file and guesses."""

_STRONG_ENOUGH = 3
"""zxcvbn's score for a hundred million guesses or more."""
_LONGEST_JUDGED = 72


def weakness(passphrase: str) -> str | None:
    """A warning, or None. It never repeats the passphrase."""
    from zxcvbn import zxcvbn

    if not passphrase.strip():
        return None  # Refused, or taken as "none", by whoever asked.
    if zxcvbn(passphrase[:_LONGEST_JUDGED], ["memvault", "passphrase"])["score"] >= _STRONG_ENOUGH:
        return None
    return (
        "That passphrase is weak: anyone with a copy of the encrypted file could guess it. Four "
        "unrelated words make a strong one."
    )

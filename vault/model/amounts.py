"""Amounts are decimal strings outside and exact decimals inside, never floats."""

import re
from decimal import Context, Decimal

from vault.model.errors import VaultError

_AMOUNT = re.compile(r"[0-9]{1,18}(\.[0-9]{1,18})?")
# The default context rounds at 28 digits, which two of our amounts can exceed.
EXACT = Context(prec=60)


def parse_amount(text: str, field: str = "amount") -> Decimal:
    if not _AMOUNT.fullmatch(text.strip()):
        raise VaultError(
            "invalid",
            f"The {field} must be a decimal number that is not negative, such as 120 or 19.99, "
            "with at most 18 digits on either side of the point.",
        )
    return Decimal(text.strip())


def format_amount(amount: Decimal) -> str:
    return format(amount, "f")


def format_money(amount: Decimal, currency: str | None) -> str:
    return format_amount(amount) + (f" {currency}" if currency else "")

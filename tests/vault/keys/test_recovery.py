import subprocess

import pytest

from tests.support.programs import require
from vault.keys.recovery import (
    new_recovery_code,
    recovery_identity,
    recovery_key,
    recovery_recipient,
)
from vault.model.errors import VaultError


def test_a_code_is_read_whatever_its_case_spacing_or_look_alikes():
    for code in (new_recovery_code() for _ in range(20)):
        by_hand = code.replace("0", "O").replace("1", "l").lower().replace("-", " – ")
        assert recovery_key(f" {by_hand}\n") == recovery_key(code)


def test_a_mistyped_code_is_told_from_a_wrong_one():
    code = new_recovery_code()
    other = "3" if code[0] == "2" else "2"
    for typed in ("", code[:-1], code + "7", other + code[1:], "U" + code[1:], "é" * 32):
        with pytest.raises(VaultError) as caught:
            recovery_key(typed)
        assert caught.value.reason == "mistyped_recovery_code"


def test_age_accepts_the_identity():
    code = new_recovery_code()
    recipient = subprocess.check_output(
        [require("age-keygen"), "-y"], input=recovery_identity(code), text=True
    )
    assert recipient.strip() == recovery_recipient(code)

import base64
import html
import json
import textwrap
from urllib.parse import quote, quote_plus

import pytest

from vault.keys.masking import mask

VALUE = 'plum/Tree+7 "é"&<x>?' + "q8Zr" + "31vKpW0sLm5dYe2N" + "ub6HcJ9aXf4G"
RAW = VALUE.encode()

ENCODINGS = {
    "plain": RAW,
    "upper case": RAW.upper(),
    "hex": RAW.hex().upper().encode(),
    "hex dump": "\n".join(textwrap.wrap(RAW.hex(" "), 48)).encode(),
    "base64": base64.b64encode(RAW),
    "base64, wrapped": "\r\n".join(textwrap.wrap(base64.b64encode(RAW).decode(), 10)).encode(),
    "base64url": base64.urlsafe_b64encode(RAW).rstrip(b"="),
    "base32": base64.b32encode(RAW),
    "url": quote(VALUE, safe="").encode(),
    "form": quote_plus(VALUE).encode(),
    "json": json.dumps(VALUE)[1:-1].replace("/", "\\/").encode(),
    "html": html.escape(VALUE).encode(),
    "utf-16": VALUE.encode("utf-16-le")[:-1],
    "cut short": RAW[:15],
}


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_an_encoded_value_is_masked_and_its_surroundings_are_kept(encoding):
    assert mask(b"got (" + ENCODINGS[encoding] + b").", VALUE) == "got ([masked])."


@pytest.mark.parametrize("user", [b"a:", b"ab:", b"abc:"])
def test_a_value_inside_basic_authentication_is_masked(user):
    masked = mask(base64.b64encode(user + RAW + b"!"), VALUE)
    before, after = masked.split("[masked]")
    assert len(before) <= 6 and len(after) <= 5


def test_a_value_that_straddles_the_cut_is_masked():
    assert mask(b"token " + RAW + b" more", VALUE, keep=9) == "token [masked]"


@pytest.mark.parametrize("value", ["abc", ":::", "4711"])
def test_a_short_value_is_masked_whole(value):
    assert mask(f"pin={value};".encode(), value) == "pin=[masked];"


def test_other_output_is_unchanged():
    assert mask("Łódź: a plum tree\n".encode() + b"\xff", VALUE) == "Łódź: a plum tree\n\ufffd"

"""Whether what a pattern matched is a credential, rather than a placeholder, a name or code."""

import operator
import re

_PLACEHOLDER = re.compile(
    r"""\[\w+\]|<.*>|\$\{.*|\$\(.*|\$[A-Z_]+$|\$[a-z_]+$|\{.*\}|%\(?\w+[%)]|%s$|[*x.•_-]+$
    |(?:your|my|the|some|insert|enter|replace)[_ -]|(?:redacted|placeholder|todo|change_?me$)
    |.*(?:x{6}|\*{4}|\.\.\.|…|[_-]here$)|\$env:|\$\w+(?:\[|->)|@?\w+\{|\\?\$\d|\?$|:\w+$""",
    re.I | re.X,
)
_CODE = re.compile(
    r"[A-Za-z_][\w.:]*[(\[][\w\"'()\[\].,= -]*$|[A-Za-z_]+(?:\.[A-Za-z_]+)+$|[A-Z]+(?:_[A-Z0-9]+)+$"
    r"|[a-z]+(?:_[a-z]+)+$|[~.]{0,2}/[\w.-]+/|[a-z]{2,10}://"
)
_MEASURE = re.compile(
    r"\d{1,3}\+?(?:-[a-z-]+|%)?$|\d+[/.]\d+%?$|(?:sha|aes|base|argon|pbkdf|md|utf|varchar)[-(]?\d",
    re.I,
)
# What people say about a password, as opposed to the password.
_DESCRIPTION = re.compile(
    r"""(?:\w+(?:ed|ing|ly|less|able)|wrong|right|(?:in)?correct|(?:in)?valid|weak|strong|long|short
    |safe|(?:in)?secure|secret|private|empty|blank|missing|unknown|unset|set|reset|null|none|nil
    |true|false|str|string|text|bytes|optional|mandatory|new|old|same|different|fine|good|bad|okay
    |ok|lost|gone|forgotten|hidden|stolen|broken|written|kept|sent|shown|known|simple|complex|easy
    |hard|random|unique|here|there|below|above|elsewhere|somewhere|what|yes|no|not|the|too|now|still
    |also|never|always|just|this|that|mine|yours|case-sensitive|sensitive|temporary|necessary|due
    |important|default|enough|again|ready|active|public|obsolete|stale|1password|bitwarden|keepass
    |keepassxc|lastpass|keychain|keyring|vault|see|ask|use|password|pass|passwd|secretstr
    |[bs]crypt|argon|plaintext|undefined|hash|field|input|prompt|fail|auth|login|none|unchanged
    |falsch|richtig|abgelaufen|incorrect[ao]|inv[aá]lid[aoe]|errada|obrigatória|obligatoire
    |expiré|sbagliata|verlopen|неверный)$""",
    re.I | re.X,
)
_WORDS = re.compile(r"(?:[a-z]{1,15}+[_/-])++(?:[a-z]{1,15}+|v?\d{1,4})")
_SLUG = re.compile(r"(?:(?:[A-Za-z][a-z]{1,15}+|[A-Z]{2,12}+|v?\d{1,4}+)(?:[_./:-]|$))++")
_HARMLESS_NAME = re.compile(
    r"""pub(?:lic|lishable)?[ _-]?(?:\w+[ _-])?key|(?:cache|idempotency|primary|foreign
    |sort|partition
    |object|s3|row|host|site|dedupe?|routing|lookup|translation|gpg|map)[ _-]?key
    |design.token|arn:aws
    |(?:page|next|continuation|cursor|sync)[ _-]?token|fingerprint|checksum|sha\d|digest|commit
    |(?:key|secret|token|session)[ _-]?(?:id|name|arn|path|file|hash|ref|url)(?![a-z])""",
    re.I | re.X,
)
_PUBLIC = re.compile(
    r"pk[_.-]|AAAA[BCE]|age1|sha\d|[0-9a-f]{40}$|[0-9a-f]{8}-[0-9a-f]{4}-|[a-z]{2,5}_[^\W_]{14,27}$"
)
_SPEAKS_OF_A_KEY = re.compile(
    r"(?i)(?:key|secret|token|credential|pass(?:word|wd)?|auth)s?(?![a-z])"
)
_SPEAKS_OF_A_PASSWORD = re.compile(
    r"""pas+w(?:or|ro)?d|passphrase|_pass\b|\bpwd?\b|pgpass|\bcreds\b|add_user
    |\bsecret\b["']?\ ?[=:]
    |\b(?:log\ ?in|sign\ in)\ (?:with|as)\b|_secret\b|pragma\ key|\b(?:wifi|wi-fi)\ (?:key|code)""",
    re.I | re.X,
)
_TECHNICAL_TERM = re.compile(
    r"""^(?:1password|oauth|auth0|ed25519|x25519|[hre]s256|wpa|fido|log4j|[a-z]+sha\d|i18n|python
    |keepass|postgres|mysql|ubuntu|windows|cve-|rfc|iso|nist|v\d)|^(?-i:[A-Z]+)-\d+$|\d\.\d|@\w+\.\w
    |\.[a-z]{1,4}(?::\d+)?$|^[0-9a-f]+$|^\d+-?[a-z-]+$|^\$""",
    re.I | re.X,
)
_CLAUSE_END = re.compile(r"[ \t]*(?:[.,;!)\r\n]|$|(?:and|but|so|if|for|btw|please)\b)", re.I)


def _value(match: re.Match[str]) -> str:
    return match["secret"] if "secret" in match.re.groupindex else match[0]


def is_filled_in(match: re.Match[str]) -> bool:
    return not _PLACEHOLDER.match(_value(match))


def is_random(match: re.Match[str]) -> bool:
    """Tells a token from a row of short words that begins the same way."""
    return is_filled_in(match) and not _WORDS.fullmatch(_value(match))


def is_key_value(match: re.Match[str]) -> bool:
    value = match["secret"]
    mixed = re.search(r"\d", value) or len(re.findall(r"[a-z][A-Z]", value)) > 4
    is_name = _CODE.match(value) or _SLUG.fullmatch(value)
    return bool(mixed) and is_filled_in(match) and not is_name


def is_beside_telling_name(match: re.Match[str]) -> bool:
    before = match.string[max(0, match.start() - 40) : match.start("secret")]
    name = re.split(r"[\n,;&?{]", before.rstrip())[-1]
    return is_key_value(match) and not _HARMLESS_NAME.search(name)


def is_chosen_key(match: re.Match[str]) -> bool:
    return is_key_value(match) or (bool(match["open"]) and is_argument(match))


def _around(match: re.Match[str], before: int, after: int) -> str:
    """The words on either side of a match, within its line."""
    text = match.string
    left = text[max(0, match.start() - before) : match.start()].rpartition("\n")[2]
    return f"{left} {text[match.end() : match.end() + after].partition(chr(10))[0]}"


def is_unlabelled_key(match: re.Match[str]) -> bool:
    """Random text needs a telling word nearby, or else a vendor's prefix as in `acme_…`."""
    value, around = match[0], _around(match, 60, 30)
    if _SLUG.fullmatch(value) or _CODE.match(value) or not is_filled_in(match):
        return False
    sorts = [(letter.isdigit(), letter.isupper()) for letter in value]
    is_random = sum(map(operator.ne, sorts, sorts[1:])) > len(value) / 3
    is_mixed = len(set(sorts)) == 3
    if not is_random or _HARMLESS_NAME.search(around) or _PUBLIC.match(value):
        return False
    has_prefix = is_mixed and re.match(r"[a-z]{2,8}[_-](?:[a-z]{2,6}[_-])?[^\W_]{28}", value)
    return bool(has_prefix or _SPEAKS_OF_A_KEY.search(around))


def is_chosen_password(match: re.Match[str]) -> bool:
    """A word with digits in it, as people make up, in a line that speaks of a password."""
    value = match[0]
    is_code = _CODE.match(value) or _MEASURE.match(value) or _TECHNICAL_TERM.search(value)
    around = _around(match, 60, 30)
    if is_code or not is_filled_in(match) or not _SPEAKS_OF_A_PASSWORD.search(around):
        return False
    return not _HARMLESS_NAME.search(around)


def is_argument(match: re.Match[str]) -> bool:
    """In a place that only a password can take, any word is one."""
    value = match["secret"]
    return is_filled_in(match) and not (_DESCRIPTION.match(value) or _CODE.match(value))


def _is_other_pass(match: re.Match[str]) -> bool:
    """Tests pass, so a bare "pass" needs quotes, or a value that looks chosen."""
    is_bare = re.match(r"(?i)pass\b(?![\"'])", match[0]) and not match["open"]
    is_bare = is_bare and match.string[match.start() - 1 : match.start()] != "_"
    value = match["secret"]
    return bool(is_bare) and not re.fullmatch(
        r"(?!Test|\d+[a-z]{1,2}$)(?=.*\d)(?=.*[A-Za-z]).{6,}", value
    )


def is_password(match: re.Match[str]) -> bool:
    value = match["secret"]
    if not is_filled_in(match) or _DESCRIPTION.match(value) or _is_other_pass(match):
        return False
    if match["open"]:
        # A sentence in quotation marks is a label or a message that speaks of a password.
        return not re.search(r"(?i)\bpassword\b.* | .*\bpassword\b", value)
    if _CODE.match(value) or _MEASURE.match(value):
        return False
    if re.search(r"[\d!@#$%^&*+=?]|[a-z][A-Z]", value):
        return True
    if match[0].endswith((" to " + value, "word " + value)) or not value.isascii():
        return False
    # A plain word is the password only when nothing follows: "is tulip." but "is stored in…".
    return len(value) >= 4 and bool(_CLAUSE_END.match(match.string, match.end()))


def is_row_of_words(match: re.Match[str]) -> bool:
    """A passphrase of several words has none of the small words that a description needs."""
    first, *rest = match["secret"].split()
    return not first.endswith(("ed", "ly")) and not any(
        _DESCRIPTION.match(word) or word in ("and", "for", "with", "very", "than") for word in rest
    )


def is_url_password(match: re.Match[str]) -> bool:
    return is_filled_in(match) and match["secret"].lower() not in ("password", "pass", "pwd")


_ISSUERS = re.compile(
    r"4\d{15}|4\d{18}|(?:5[1-5]|2[2-7]|35|6[0245])\d{14}|3[47]\d{13}|3[068]\d{12}"
)
_ID_LABEL = re.compile(
    r"\b(?:id|order|ticket|tracking|invoice|serial|imei|build|trace|run|job|ref|reference)"
    r"(?: (?:number|no\.?|id))?(?: is|[\"']?:| ?=)? ?[#\"']?$",
    re.I,
)


def is_card(match: re.Match[str]) -> bool:
    digits = re.sub(r"\D", "", match[0])
    before = match.string[max(0, match.start() - 32) : match.start()]
    if not _ISSUERS.fullmatch(digits) or (_ID_LABEL.search(before) and "card" not in before):
        return False
    doubled = sum(sum(divmod(2 * int(digit), 10)) for digit in digits[-2::-2])
    return (doubled + sum(map(int, digits[-1::-2]))) % 10 == 0

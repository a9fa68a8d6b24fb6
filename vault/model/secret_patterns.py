"""What credentials look like. `secrets` applies these patterns.

Every pattern starts at a boundary and repeats possessively or within a bound, which keeps a scan
linear whatever the text. Where a pattern has a `secret` group, only that part is the credential.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass

MASK = "[masked]"


@dataclass(frozen=True, slots=True)
class Pattern:
    kind: str
    hints: tuple[str, ...]
    """Lower-case strings, one of which every match holds. Without any, it always runs."""
    regex: re.Pattern[str]
    accepts: Callable[[re.Match[str]], bool]


_PLACEHOLDER = re.compile(
    r"""\[masked\]|<.*>|\$\{.*|\$\(.*|\$[A-Z_]+$|\$[a-z_]+$|\{.*\}|%\(?\w+[%)]|%s$|[*x.•_-]+$
    |(?:your|my|the|some|insert|enter)[_ -]|(?:redacted|placeholder)""",
    re.I | re.X,
)
_CODE = re.compile(
    r"[A-Za-z_][\w.]*[(\[][\w\"'()\[\]., -]*$|[A-Za-z_]+(?:\.[A-Za-z_]+)+$|[A-Z]+(?:_[A-Z0-9]+)+$"
    r"|[a-z]+(?:_[a-z]+)+$|[~.]{0,2}/[\w.-]+/|[a-z]{2,10}://"
)
_MEASURE = re.compile(r"\d{1,3}\+?(?:-[a-z-]+)?$|(?:sha|aes|base|argon|pbkdf|md|utf)-?\d", re.I)
# What people say about a password, as opposed to the password.
_DESCRIPTION = re.compile(
    r"""(?:\w+(?:ed|ing|ly|less|able)|wrong|right|(?:in)?correct|(?:in)?valid|weak|strong|long|short
    |safe|(?:in)?secure|secret|private|empty|blank|missing|unknown|unset|set|reset|null|none|nil
    |true|false|str|string|text|bytes|optional|mandatory|new|old|same|different|fine|good|bad|okay
    |ok|lost|gone|forgotten|hidden|stolen|broken|written|kept|sent|shown|known|simple|complex|easy
    |hard|random|unique|here|there|below|above|elsewhere|somewhere|what|yes|no|not|the|too|now|still
    |also|never|always|just|this|that|mine|yours|case-sensitive|sensitive|temporary|necessary|due
    |important|default|enough|again|ready|active|public|obsolete|stale|1password|bitwarden|keepass
    |keepassxc|lastpass|keychain|keyring|vault|see|ask|use|password|pass|passwd|secretstr)$""",
    re.I | re.X,
)
_WORDS = re.compile(r"(?:[a-z]{1,15}+[_/-])++(?:[a-z]{1,15}+|v?\d{1,4})")
_CLAUSE_END = re.compile(r"[ \t]*(?:[.,;!)\r\n]|$|(?:and|but|so|if|for|btw|please)\b)", re.I)


def _value(match: re.Match[str]) -> str:
    return match["secret"] if "secret" in match.re.groupindex else match[0]


def _is_filled_in(match: re.Match[str]) -> bool:
    return not _PLACEHOLDER.match(_value(match))


def _is_random(match: re.Match[str]) -> bool:
    """Tells a token from a row of short words that begins the same way."""
    return _is_filled_in(match) and not _WORDS.fullmatch(_value(match))


def _is_key_value(match: re.Match[str]) -> bool:
    value = match["secret"]
    mixed = re.search(r"\d", value) or len(re.findall(r"[a-z][A-Z]", value)) > 4
    return bool(mixed) and _is_filled_in(match) and not _CODE.match(value)


def _is_password(match: re.Match[str]) -> bool:
    value = match["secret"]
    if not _is_filled_in(match) or _DESCRIPTION.match(value):
        return False
    if match["open"]:
        return True
    if _CODE.match(value) or _MEASURE.match(value):
        return False
    if re.search(r"[\d!@#$%^&*+=?]|[a-z][A-Z]", value):
        return True
    if match[0].endswith(" to " + value):
        return False
    # A plain word is the password only when nothing follows: "is tulip." but "is stored in…".
    return len(value) >= 4 and bool(_CLAUSE_END.match(match.string, match.end()))


def _is_row_of_words(match: re.Match[str]) -> bool:
    """A passphrase of several words has none of the small words that a description needs."""
    first, *rest = match["secret"].split()
    return not first.endswith(("ed", "ly")) and not any(
        _DESCRIPTION.match(word) or word in ("and", "for", "with", "very", "than") for word in rest
    )


def _is_url_password(match: re.Match[str]) -> bool:
    return _is_filled_in(match) and match["secret"].lower() not in ("password", "pass", "pwd")


_ISSUERS = re.compile(
    r"4\d{15}|4\d{18}|(?:5[1-5]|2[2-7]|35|6[0245])\d{14}|3[47]\d{13}|3[068]\d{12}"
)
_ID_LABEL = re.compile(
    r"\b(?:id|order|ticket|tracking|invoice|serial|imei|build|trace|run|job|ref|reference)"
    r"(?: (?:number|no\.?|id))?(?: is|[\"']?:| ?=)? ?[#\"']?$",
    re.I,
)


def _is_card(match: re.Match[str]) -> bool:
    digits = re.sub(r"\D", "", match[0])
    before = match.string[max(0, match.start() - 32) : match.start()]
    if not _ISSUERS.fullmatch(digits) or (_ID_LABEL.search(before) and "card" not in before):
        return False
    doubled = sum(sum(divmod(2 * int(digit), 10)) for digit in digits[-2::-2])
    return (doubled + sum(map(int, digits[-1::-2]))) % 10 == 0


def _token(kind: str, hints: str, body: str) -> Pattern:
    regex = re.compile(rf"(?<![A-Za-z0-9_-])(?:{body})", re.ASCII)
    return Pattern(kind, tuple(hints.split()), regex, _is_random)


def _phrase(kind: str, hints: str, body: str, accepts: Callable[[re.Match[str]], bool]) -> Pattern:
    return Pattern(kind, tuple(hints.split()), re.compile(body, re.I), accepts)


_B62 = "[A-Za-z0-9]"
_ASSIGN = r"[\"']?[ \t]{0,8}(?::=|=>|[:=：])[ \t]{0,8}"
_FOR_WHAT = r"(?: (?:for|to|on|of|at)(?: [\w.@'’/-]{1,40}+){1,5}?)?"
_IS = r"(?:['’]s| (?:is|was|will be)(?: (?:now|still|set to))?|(?: (?:changed|set|reset))? to):? +"
_PASSWORD = r"(?:pass(?:word|wd|phrase|code|wort)|contraseña|mot de passe|(?<=_)(?:pwd|pass))"
_PASSWORD_VALUE = (
    r"(?P<open>[\"'`“‘])?(?P<secret>(?(open)[^\"'`”’\n]{3,200}+(?=[\"'`”’])"
    r"|[^\s\"'`]{2,200}[^\s\"'`.,;:)]))"
)
_KEY_NAME = (
    r"(?:(?:api|access|secret|private|signing|encryption|account|licen[cs]e|master)[ _-]?key"
    r"|secret(?:_key_base)?|token|credential)"
)

PATTERNS: tuple[Pattern, ...] = (
    _phrase(
        "a private key",
        "-----begin",
        # Without its END line, a key reaches as far as its lines of base64 do.
        r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?:"
        r"(?:[^-]|-(?!----))*+-----END [A-Z0-9 ]{0,40}-----|(?:(?:\s|\\n)*+[A-Z0-9+/=]{16,}+)++)",
        _is_filled_in,
    ),
    _token("an age private key", "age-secret-key-", r"AGE-SECRET-KEY-(?:PQ-)?1[A-Z0-9]{50,}+"),
    _token(
        "a GitHub token",
        "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_",
        rf"gh[pousr]_{_B62}{{20,}}+|github_pat_\w{{22,}}+",
    ),
    _token("a GitLab token", "glpat- gldt- glrt- glptt-", r"gl(?:pat|dt|rt|ptt)-[\w-]{20,}+"),
    _token("an Anthropic key", "sk-ant-", r"sk-ant-[\w-]{20,}+"),
    _token("an OpenAI-style key", "sk-", r"sk-(?!ant-)[\w-]{20,}+"),
    _token("an AWS access key", "akia asia", r"A[KS]IA[A-Z0-9]{16}(?![A-Za-z0-9])"),
    _token("a Google key", "aiza gocspx-", r"AIza[\w-]{30,}+|GOCSPX-[\w-]{20,}+"),
    _token("a Google access token", "ya29.", r"ya29\.[\w.-]{20,}[\w-]"),
    _token("a Slack token", "xox xapp-", r"(?:xox[abeoprs]|xapp)-[A-Za-z0-9-]{10,}+"),
    _token(
        "a webhook address",
        "hooks.slack.com /api/webhooks/",
        r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/(?P<secret>[\w/-]{24,}+)",
    ),
    _token(
        "a Stripe key",
        "k_live_ k_test_ whsec_",
        rf"(?:[sr]k_(?:live|test)|whsec)_{_B62}{{16,}}+",
    ),
    _token("a Hugging Face token", "hf_", rf"hf_{_B62}{{30,}}+"),
    _token("an npm token", "npm_", rf"npm_{_B62}{{30,}}+"),
    _token("a PyPI token", "pypi-age", r"pypi-AgE[\w-]{30,}+"),
    _token("a Docker token", "dckr_pat_", r"dckr_pat_[\w-]{20,}+"),
    _token("a SendGrid key", "sg.", r"SG\.[\w-]{16,}+\.[\w-]{16,}+"),
    _token("a Twilio key", "sk", r"SK[0-9a-f]{32}(?![A-Za-z0-9])"),
    _token("a DigitalOcean token", "_v1_", r"do[opr]_v1_[0-9a-f]{64}(?![A-Za-z0-9])"),
    _token("a Shopify token", "shpat_ shpss_ shpca_", rf"shp(?:at|ss|ca)_{_B62}{{32,}}+"),
    _token("a Telegram bot token", ":aa", r"(?:bot)?\d{8,10}:AA[\w-]{30,}+"),
    _token("a HashiCorp Vault token", "hvs. hvb.", r"hv[sb]\.[\w-]{24,}+"),
    _token("a Tailscale key", "tskey-", r"tskey-[\w-]{20,}+"),
    _token("an Atlassian token", "atatt3", r"ATATT3[\w=-]{30,}+"),
    _token(
        "an API key",
        "gsk_ xai- pplx- r8_ lin_api_ ntn_ sbp_ dapi pmak- sntrys_",
        rf"(?:gsk_|xai-|pplx-|r8_|lin_api_|ntn_|sbp_|dapi|PMAK-|sntrys_){_B62}{{24}}[\w-]{{6,}}+",
    ),
    _token("a JSON Web Token", "eyj", r"eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]{8,}+"),
    _phrase(
        "an authorization header",
        "bearer authorization",
        rf"\b(?:bearer|authorization{_ASSIGN}[\"']?(?:basic|token)) +"
        r"(?P<secret>[\w~+/.-]{15,}\w=*)",
        _is_random,
    ),
    _phrase(
        "a password in a URL",
        "://",
        r"://[^\s:/@]{0,128}+:(?P<secret>[^\s/]{1,256})@(?=[\w\[])",
        _is_url_password,
    ),
    _phrase(
        "a password",
        "pass pwd contraseña",
        rf"{_PASSWORD}(?:{_FOR_WHAT}(?:{_ASSIGN}|{_IS}| (?:ist|es|est) )|(?<=--password) )"
        + _PASSWORD_VALUE,
        _is_password,
    ),
    _phrase(
        "a password",
        "pass",
        r"\bmy pass(?:word|phrase) is:? "
        r"(?P<secret>[a-z]{3,20}+(?: [a-z]{3,20}+){2,7}+)(?=[.!\n]|$)",
        _is_row_of_words,
    ),
    _phrase(
        "a PIN or card code",
        "pin cvv cvc",
        rf"\b(?:pin(?: code| number)?|cvv|cvc)(?:{_ASSIGN}| is )(?P<secret>(?:\d{{4,8}}"
        r"|(?<=cv[vc] is )\d{3}|(?<=cv[vc]: )\d{3}))(?![\w-]|\.\d)",
        _is_filled_in,
    ),
    _phrase(
        "a key or token",
        "key secret token credential",
        rf"{_KEY_NAME}{_FOR_WHAT}(?:{_ASSIGN}|{_IS})[\"'`]?(?P<secret>[\w+/~.-]{{15,}}[\w+/]=*)",
        _is_key_value,
    ),
    _phrase(
        "a card number",
        "",
        r"(?<![\w./#-])[2-6]\d{3}(?:\d{10,15}|([ -])\d{4}\1\d{4}\1\d{4}|([ -])\d{6}\2\d{4,5})"
        r"(?![\w-]|\.\d)",
        _is_card,
    ),
)

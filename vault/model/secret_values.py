"""Whether what a pattern matched is a credential, rather than a placeholder, a name or code."""

import operator
import re

from vault.model.patterns import pattern

FOREIGN_LABELS = (
    "contraseña contrasena clave senha kennwort wachtwoord lösenord losenord hasło haslo heslo "
    "salasana jelszó şifre sifre parola motdepasse mot_de_passe "
    "mdp sandi khẩu lozinka geslo adgangskode palavra-passe пароль парола パスワード 密码 密碼 "
    "비밀번호 비번 κωδικός סיסמה पासवर्ड รหัสผ่าน المرور عبور"
)
FOREIGN_KEYS = (
    "schlüssel clé clave chave chiave jeton sleutel klucz nyckel anahtar kunci ключ токен 密钥 "
    "密鑰 秘钥 令牌 キー トークン 토큰 키 مفتاح"
)

_PLACEHOLDER = pattern(
    r"""\[\w+\]|<.*>|\$\{.*|\$\(.*|\$[A-Z_]+$|\$[a-z_]+$|\{.*\}|%\(?\w+[%)]|%s$|[*x.•_-]+$
    |(?:your|my|the|some|insert|enter|replace)[_ -]|(?:redacted|placeholder|todo|change_?me$)
    |.*(?:x{6}|\*{4}|\.\.\.|…|[_-]here$)|\$env:|\$\w+(?:\[|->)|@?\w+\{|\\?\$\d|\?$|:'?\w+'?$
    |!(?:secret|vault|ref|env)\b""",
    re.I | re.X,
)
_CODE = pattern(
    r"[A-Za-z_][\w.:]*[(\[][\w\"'()\[\].,= -]*$|[A-Za-z_]+(?:\.[A-Za-z_]+)+$|[A-Z]+(?:_[A-Z0-9]+)+$"
    r"|[a-z]+(?:_[a-z]+)+$|[~.]{0,2}/[\w.-]+/|(?:[a-z]{2,10}:)?//"
)
_MEASURE = pattern(
    r"\d{1,3}\+?(?:-[a-z-]+|%)?$|\d+[/.]\d+%?$|(?:sha|aes|base|argon|pbkdf|md|utf|varchar)[-(]?\d",
    re.I,
)
# What people say about a password, as opposed to the password.
_DESCRIPTION = pattern(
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
_WORDS = pattern(r"(?:[a-z]{1,15}+[_/-])++(?:[a-z]{1,15}+|v?\d{1,4})")
_SLUG = pattern(r"(?:(?:[A-Za-z][a-z]{1,15}+|[A-Z]{2,12}+|v?\d{1,4}+)(?:[_./:-]|$))++")
_HARMLESS_NAME = pattern(
    r"""pub(?:lic|lishable)?[ _-]?(?:\w+[ _-])?key|(?:cache|idempotency|primary|foreign
    |sort|partition
    |object|s3|row|host|site|dedupe?|routing|lookup|translation|gpg|map)[ _-]?key
    |design.token|arn:aws|"(?:\w+_)?id":
    |pass(?:word)?_(?:encryption|hash\w*|algo\w*|policy)
    |(?:page|next|continuation|cursor|sync)[ _-]?token
    |fingerprint|recv-keys|checksum|\bh1:|\baddress\b|sha\d|digest|commit
    |(?:key|secret|token|session(?!id=))[ _-]?(?:id|name|arn|path|file|hash|ref|url)(?![a-z])""",
    re.I | re.X,
)
_PUBLIC = pattern(
    r"pk[_.-]|AAAA[BCE]|age1|sha\d|0x[0-9a-fA-F]{40}$|[0-9a-f]{40}$|[a-z]{2,5}_[^\W_]{14,27}$"
)
_SPEAKS_OF_A_KEY = pattern(
    r"(?i)(?:key|secret|token|credential|pass(?:word|wd)?|auth)s?(?![a-z])|"
    + FOREIGN_KEYS.replace(" ", "|")
)
_SPEAKS_OF_A_PASSWORD = pattern(
    r"""pas+w(?:or|ro)?d|passphrase|_pass\b|\bpwd?\b|_psw\b|pgpass|\bcreds\b|add_user
    |\bsecret\b["']?\ ?[=:]
    |\b(?:log\ ?in|sign\ in)\ (?:with|as)\b|_secret\b|pragma\ key|\b(?:wifi|wi-fi)\ (?:key|code)""",
    re.I | re.X,
)
# Commands and calls take a password by its position, after a user's name or a short flag.
_MAY_TAKE_A_PASSWORD = pattern(
    r"""(?<!\S)(?:-[upkaws]|/[up])\b|\b(?:user|admin\b|root\b|account|log\ ?[io]n|sign\ ?in|key\b
    |cred|secret|unlock|decrypt|zugang|wi-?fi|wlan|p/w|psw|pa[sw]{2}|mysqli|snmp)
    |pwd?\b|auth|conne\w+\(|"""
    + FOREIGN_LABELS.replace(" ", "|"),
    re.I | re.X,
)
_TECHNICAL_TERM = pattern(
    r"""^(?:1password|oauth|auth0|ed25519|x25519|[hre]s256|wpa|fido|log4j|[a-z]+sha\d|i18n|python
    |base(?:32|58|64)|(?:user|pass(?:word)?|service|test|value|foo)(?:name)?_?\d$|(?:u?int|float|utf)\d
    |ctrl\+|cmd\+|keepass|postgres|mysql|ubuntu|windows|cve-|rfc|iso|nist|v\d)|^(?-i:[A-Z]+)-\d+$|\d\.\d|@[\w-]+\.\w|^@
    |\.[a-z]{1,4}(?::\d+)?$|^[0-9a-f]+$|^\d+-?[a-z-]+$|^\$""",
    re.I | re.X,
)
# How people meet a password policy. Names in code seldom look like this.
_MADE_UP = pattern(
    r"[!@#$%^&*]|[A-Za-z][013457]{1,2}[a-z]{2}|[a-z][013457][a-z]|^[A-Z][a-z]{3,}(?:[_-]?[A-Z][a-z]+)*"
    r"[_-]?\d{1,4}$|^[a-z]{3,}(?:[A-Z][a-z]+)+_?\d{2,4}$"
)
_PLAINLY_MADE_UP = pattern(
    r"(?=.*\d)(?!\w+[#@]\d+$|.*%[\dA-F]{2})\w*[a-z]{2}\w*(?:[#@$&*]\w+!*|!+\w+|\d[!#$*]+)$"
)
_NAMES_AN_ID = pattern(
    r"""(?<![a-z])(?:ids?|hash\w*|etag|nonce|base64|b64|integrity|h1|cid|ipfs|address|tx\w*|request
    |trace|version|build|pub\w*|ssh-\w+|cert\w*|challenge|encod\w+|decod\w+|slug|file\w*|doc\w*|peer
    |state|verification|wallet|playlist|sheet\w*|folder|bucket|data|image)(?![a-z])|(?-i:[a-z]I[dD]\b)""",
    re.I | re.X,
)
_BLOCK_ABOVE = pattern(r"(?:-----|[A-Za-z0-9+/]{24})\r?\n *\Z")
_CLAUSE_END = pattern(r"[ \t]*(?:[.,;!)\r\n]|$|(?:and|but|so|if|for|btw|please)\b)", re.I)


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
    is_call = match.string.startswith("(", match.end("secret"))
    is_name = is_call or _CODE.match(value) or _SLUG.fullmatch(value)
    return bool(mixed) and is_filled_in(match) and not is_name


def is_beside_telling_name(match: re.Match[str]) -> bool:
    before = match.string[max(0, match.start() - 40) : match.start("secret")]
    name = re.split(r"[\n,;&?{]", before.rstrip())[-1]
    return is_key_value(match) and not _HARMLESS_NAME.search(name)


def is_chosen_key(match: re.Match[str]) -> bool:
    return is_key_value(match) or (bool(match["open"]) and is_argument(match))


def _around(match: re.Match[str], before: int, after: int) -> str:
    """The words on either side of a match, within its line and one that leads up to it."""
    text = match.string
    above, _, left = text[max(0, match.start() - before) : match.start()].rpartition("\n")
    if above.rstrip().endswith((":", "{", "=", "|")):
        left = f"{above.rpartition(chr(10))[2]} {left}"
    return f"{left} {text[match.end() : match.end() + after].partition(chr(10))[0]}"


def _is_jumbled(value: str) -> bool:
    sorts = [(letter.isdigit(), letter.isupper()) for letter in value]
    is_words = len("".join(re.findall(r"[A-Z][a-z]{3,}", value))) > len(value) * 0.6
    return sum(map(operator.ne, sorts, sorts[1:])) > len(value) / 3 and not is_words


def is_unlabelled_key(match: re.Match[str]) -> bool:
    """Hexadecimal needs a telling word nearby. Other random text only needs no other name."""
    value, around = match[0], _around(match, 60, 30)
    if _SLUG.fullmatch(value) or _CODE.match(value) or not is_filled_in(match):
        return False
    is_mixed = all(re.search(sort, value) for sort in ("[A-Z]", "[a-z]", "[0-9]"))
    if re.fullmatch(r"[0-9a-f]{40}", value) and match.string.endswith(" login ", 0, match.start()):
        return True
    if not _is_jumbled(value) or _HARMLESS_NAME.search(around) or _PUBLIC.match(value):
        return False
    has_prefix = is_mixed and re.match(r"[a-z]{2,8}[_-](?:[a-z]{2,6}[_-])?[^\W_]{28}", value)
    if re.match(r"[0-9a-f]{8}-[0-9a-f]{4}-", value):
        return bool(re.search(r"(?i)api.?(?:key|token)", around)) and not _NAMES_AN_ID.search(
            around
        )
    # A certificate or an encoded file is many such lines, one under the other.
    is_in_block = _BLOCK_ABOVE.search(match.string, max(0, match.start() - 32), match.start())
    is_bare = (
        is_mixed and 30 <= len(value) <= 90 and not (is_in_block or _NAMES_AN_ID.search(around))
    )
    is_told = _SPEAKS_OF_A_KEY.search(around) or (is_mixed and _MAY_TAKE_A_PASSWORD.search(around))
    return bool(has_prefix or is_bare or is_told)


def is_chosen_password(match: re.Match[str]) -> bool:
    """A word with digits in it, in a line that speaks of a password."""
    return _may_be_chosen(match) and bool(_SPEAKS_OF_A_PASSWORD.search(_around(match, 60, 30)))


def is_made_up(match: re.Match[str]) -> bool:
    """The more a word looks like a password, the less its surroundings need to say so."""
    value, around = match[0], _around(match, 50, 20)
    is_generated = len(value) > 9 and _is_jumbled(value) and not _NAMES_AN_ID.search(around)
    if not ((is_generated or _MADE_UP.search(value)) and _may_be_chosen(match)):
        return False
    return bool(_PLAINLY_MADE_UP.match(value) or _MAY_TAKE_A_PASSWORD.search(around))


def _may_be_chosen(match: re.Match[str]) -> bool:
    value = match[0]
    is_code = _CODE.match(value) or _MEASURE.match(value) or _TECHNICAL_TERM.search(value)
    return not is_code and is_filled_in(match) and not _HARMLESS_NAME.search(_around(match, 60, 30))


def is_argument(match: re.Match[str]) -> bool:
    """In a place that only a password can take, any word is one."""
    value = match["secret"]
    return is_filled_in(match) and not (_DESCRIPTION.match(value) or _CODE.match(value))


def _is_other_pass(match: re.Match[str]) -> bool:
    """Tests pass, so a bare "pass" needs quotes, or a value that looks chosen."""
    is_bare = re.match(r"(?i)pass\b(?![\"'])", match[0]) and match["open"] in (None, "`")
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
        is_label = value.lower() in (*FOREIGN_LABELS.split(), "passwort", "mot de passe")
        return not (is_label or re.search(r"(?i)\bpasswor[dt]\b.* | .*\bpasswor[dt]\b|^ ", value))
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
        _DESCRIPTION.match(word) or word in ("and", "for", "from", "with", "very", "than")
        for word in rest
    )


def is_url_password(match: re.Match[str]) -> bool:
    return is_filled_in(match) and match["secret"].lower() not in ("password", "pass", "pwd")


_ISSUERS = pattern(r"4\d{15}|4\d{18}|(?:5[1-5]|2[2-7]|35|6[0245])\d{14}|3[47]\d{13}|3[068]\d{12}")
_ID_LABEL = pattern(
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

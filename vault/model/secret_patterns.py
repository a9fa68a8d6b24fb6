"""What credentials look like. `secrets` applies these patterns.

Every pattern starts at a boundary and repeats possessively or within a bound, which keeps a scan
linear whatever the text. Where a pattern has a `secret` group, only that part is the credential.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass

from vault.model import secret_values as values
from vault.model.patterns import pattern

MASK = "[masked]"


@dataclass(frozen=True, slots=True)
class Pattern:
    kind: str
    hints: frozenset[str]
    """Lower-case strings. A match starts at one, or within `before` and `after` characters of it.
    A pattern without any is tried everywhere."""
    regex: re.Pattern[str]
    accepts: Callable[[re.Match[str]], bool]
    before: int = 0
    after: int = 0


def _token(kind: str, hints: str, body: str, before: int = 0) -> Pattern:
    regex = pattern(rf"(?<![A-Za-z0-9_-])(?:{body})", re.ASCII)
    return Pattern(kind, frozenset(hints.split()), regex, values.is_random, before)


def _phrase(
    kind: str, hints: str, body: str, accepts: Callable[[re.Match[str]], bool], **reach: int
) -> Pattern:
    return Pattern(kind, frozenset(hints.split()), pattern(body, re.I), accepts, **reach)


_B62 = "[A-Za-z0-9]"
_ASSIGN = r"[\"']?[ \t]{0,8}(?::=|=>|[:=：])[ \t]{0,8}"
_FOR_WHAT = r"(?: (?:(?:is )?generated )?(?:for|to|on|of|at)(?: [\w.@'’/-]{1,40}+){1,5}?)?"
_IS = r"(?:['’]s| (?:is|was|will be)(?: (?:now|still|set to))?|(?: (?:changed|set|reset))? to):? +"
_FOREIGN = values.FOREIGN_LABELS.split()
_PASSWORD = (
    r"(?:pass(?:word|wd|phrase|code|wort|ord)|mot de passe"
    r"|(?<![a-z])(?:pwd?|pass|psk|psw|mdp|clave)|(?:ssh|store|key|require|db|admin|smtp)pass|"
    + "|".join(_FOREIGN)
    + ")"
)
_IS_ABROAD = (
    r"(?: [^\s:=]{1,20}+){0,4}?(?: (?:ist|lautet|es|est|c'est|é|è|is|är|er|to|je|on|adalah|là|—):? "
    r"|: ?)|[は는은是为為] ?"
)
_PASSWORD_VALUE = (
    r"(?P<open>[\"'`“‘])?(?P<secret>(?(open)[^\"'`”’\n]{3,200}+(?=[\"'`”’])"
    r"|[^\s\"'`;<。，、]{2,200}[^\s\"'`.,;:)<。，、]))"
)
_KEY_NAME = (
    r"(?:key|secret|token|credential|auth(?![a-z])|authtoken|signature|(?<![a-z])(?:sig|pat"
    r"|salt|seed)"
    r"|session(?=\w{0,9}=)|sid|cookie|" + values.FOREIGN_KEYS.replace(" ", "|") + ")"
)
_KEY_HINTS = (
    f"key secret token credential auth sig pat salt seed session sid cookie {values.FOREIGN_KEYS}"
)
_QUOTED_OR_WORD = r"(?P<open>[\"'])?(?P<secret>(?(open)[^\"'\n]{3,200}+|[^\s\"'`]{3,200}+))"
_OPTIONS = r"\b[^\n|;]{0,160}? "
# Places in a command, a query or a file where the next word is the password.
_BEFORE_A_PASSWORD = (
    rf"\b(?:curl|http|wget){_OPTIONS}(?:-u|--user|-a|--auth"
    r"|--proxy-user)[ =]?[\"']?[^\s:]{0,80}+:",
    rf"\b(?:mysql\w*|mariadb\S{{0,99}}|7z|unrar){_OPTIONS}(?-i:-p)",
    rf"\b(?:sshpass|(?:docker|podman|az|oc|cf|helm registry) login|mongo\w*){_OPTIONS}?"
    r"(?<= )(?-i:-p) ?",
    rf"\b(?:sqlcmd|bcp|mosquitto_\w+|zip|unzip|ipmitool){_OPTIONS}(?-i:-P) ?",
    rf"\bredis-cli{_OPTIONS}-a |\bldap\w+{_OPTIONS}(?-i:-w) "
    rf"|\bsmbclient{_OPTIONS}-U ?[^\s%]{{1,80}}+%",
    r"\bhtpasswd -\w*b\w* (?:\S++ ){1,2}(?=\S++$)",
    r"(?<![\w-])--?(?!no-|ask-)(?:[a-z]{1,12}[-.]){0,2}"
    r"(?:pass(?:word|wd|phrase)?|(?:store|key)pass) (?!-|pass:)",
    rf"\bssh-keygen{_OPTIONS}(?-i:-[NP]) ",
    r"(?:-pass(?:in|out|word)?) pass:|\b(?:requirepass|masterauth) |\blogin \S{1,80}+\s++password ",
    r"\b(?:identified (?:with \w+ )?by|(?:with|encrypted|login|set) password"
    r"|password\() ?N?(?=[\"'])",
    r"\b(?:set_?password\(|converto?to-securestring (?:-string )?)(?=[\"'])",
    r"\b(?:\w{0,12}auth(?: ?= ?)?|login"
    r"|\w{0,20}credentials?)\([\"'][^\"'\n]{1,80}+[\"'], ?(?=[\"'])",
)
_PASSWORD_PLACES = (
    "curl http wget mysql mariadb 7z unrar pass login mongo sqlcmd bcp mosquitto zip ipmitool "
    "redis ldap ssh-keygen smbclient auth identified securestring credential"
)

PATTERNS: tuple[Pattern, ...] = (
    _phrase(
        "a private key",
        "-----begin",
        # Without its END line, a key reaches as far as its lines of base64 do.
        r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?:"
        r"(?:[^-]|-(?!----))*+-----END [A-Z0-9 ]{0,40}-----|(?:(?:\s|\\n)*+[A-Z0-9+/=]{16,}+)++)",
        values.is_filled_in,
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
        "hooks.slack.com discord",
        r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/"
        r"(?P<secret>[\w/-]{24,}+)",
    ),
    _token(
        "a Stripe key",
        "sk_live_ sk_test_ rk_live_ rk_test_ whsec_",
        rf"(?:[sr]k_(?:live|test)|whsec)_{_B62}{{16,}}+",
    ),
    _token("a Hugging Face token", "hf_", rf"hf_{_B62}{{30,}}+"),
    _token("an npm token", "npm_", rf"npm_{_B62}{{30,}}+"),
    _token("a PyPI token", "pypi-age", r"pypi-AgE[\w-]{30,}+"),
    _token("a Docker token", "dckr_pat_", r"dckr_pat_[\w-]{20,}+"),
    _token("a SendGrid key", "sg.", r"SG\.[\w-]{16,}+\.[\w-]{16,}+"),
    _token("a Twilio key", "sk", r"SK[0-9a-f]{32}(?![A-Za-z0-9])"),
    _token(
        "a DigitalOcean token", "doo_v1_ dop_v1_ dor_v1_", r"do[opr]_v1_[0-9a-f]{64}(?![A-Za-z0-9])"
    ),
    _token("a Shopify token", "shpat_ shpss_ shpca_", rf"shp(?:at|ss|ca)_{_B62}{{32,}}+"),
    _token("a Telegram bot token", ":aa", r"(?:bot)?\d{8,10}:AA[\w-]{30,}+", before=13),
    _token("a HashiCorp Vault token", "hvs. hvb.", r"hv[sb]\.[\w-]{24,}+"),
    _token("a Tailscale key", "tskey-", r"tskey-[\w-]{20,}+"),
    _token("an Atlassian token", "atatt3", r"ATATT3[\w=-]{30,}+"),
    _token(
        "an API key",
        "gsk_ xai- pplx- r8_ lin_api_ ntn_ sbp_ dapi pmak- sntrys_",
        rf"(?:gsk_|xai-|pplx-|r8_|lin_api_|ntn_|sbp_|dapi|PMAK-|sntrys_){_B62}{{24}}[\w-]{{6,}}+",
    ),
    _token("an API key", "sqp_ squ_ sqa_", r"sq[pua]_[0-9a-f]{40}"),
    _token("a Discord bot token", ".g", r"[MNO][\w-]{23,27}+\.G[\w-]{5}\.[\w-]{27,}+", before=28),
    _token("a JSON Web Token", "eyj", r"eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]{8,}+"),
    _phrase(
        "an authorization header",
        "bearer authorization",
        rf"\b(?:bearer|authorization{_ASSIGN}[\"']?[a-z-]{{3,20}}) +"
        r"(?P<secret>[\w~+/.-]{15,}\w=*)",
        values.is_random,
    ),
    _phrase(
        "a password in a URL",
        "://",
        r"://[^\s:/@]{0,128}+:(?P<secret>[^\s/]{1,256})@(?=[\w\[])",
        values.is_url_password,
    ),
    _phrase(
        "a password",
        f"pass pw psk psw {values.FOREIGN_LABELS}",
        rf"{_PASSWORD}(?:{_FOR_WHAT}(?:[\"']?\]?(?:: \w+)?{_ASSIGN}|{_IS})|[\"'], ?(?=[\"'])|>"
        rf"|[\"']?\s++value{_ASSIGN}|(?:(?<=password)|(?<=\bpass)|(?<=\bpw)) "
        r"(?=\S{0,99}[a-z])(?=\S{0,99}\d))(?!'\w+';|@)" + _PASSWORD_VALUE,
        values.is_password,
        before=7,
    ),
    _phrase(
        "a password",
        f"passwort passord passe {values.FOREIGN_LABELS}",
        rf"(?:passwort|passord|mot de passe|{'|'.join(_FOREIGN)})(?:{_IS_ABROAD}| )"
        r"(?P<open>[\"'`“「«])?(?P<secret>"
        r"(?=\S{0,99}[\d!@#$%&*])[!#-&(-_a-~]{4,200}[!#-&*-+/-9=?-Z_a-z])",
        values.is_password,
        before=7,
    ),
    _phrase(
        "a password",
        _PASSWORD_PLACES,
        f"(?m)(?:{'|'.join(_BEFORE_A_PASSWORD)}){_QUOTED_OR_WORD}",
        values.is_argument,
        before=30,
    ),
    _phrase(
        "a password",
        "echo",
        r"\becho (?:-n )?[\"']?(?:\w{1,32}+:)?(?P<secret>[^\s\"'|]{3,200}+)[\"']? ?\| ?"
        r"(?:sudo -S|(?:sudo )?chpasswd|[^\n|]{0,160}?--password-stdin)",
        values.is_argument,
    ),
    _phrase(
        "a password",
        "@tcp( thin: sqlplus",
        r"(?:(?<![\w.-])[\w.-]{1,64}+:(?=\S{1,200}@tcp\()|(?:thin:|sqlplus )\w{1,64}+/)"
        r"(?P<secret>\S{3,200})@",
        values.is_argument,
        before=270,
    ),
    _phrase(
        "a password",
        "log cred sign",
        r"\b(?:log ?in|sign in|creds|credentials)(?: \w{1,20}+){0,4}?:? [\w.@+-]{2,64}+(?: ?/ ?|:)"
        r"(?P<secret>(?=\S{0,99}\d)(?=\S{0,99}[a-z])[^\s/]{5,200}[^\s/.,;)])(?![\w/])",
        values.is_argument,
    ),
    _phrase(
        "a password",
        ":5432: :*:",
        r"(?m)^[\w.*-]{1,80}+:(?:\d{4,5}|\*):[\w*-]{1,64}+:[\w*-]{1,64}+:(?P<secret>\S{3,200}+)$",
        values.is_argument,
        before=160,
    ),
    _phrase(
        "a password",
        "pass",
        rf"pass(?:word|phrase){_FOR_WHAT}(?: is:?|:) "
        r"(?P<secret>[a-z]{3,20}+(?: [a-z]{3,20}+){2,7}+)(?=[.,!\n]|$)",
        values.is_row_of_words,
    ),
    _phrase(
        "a PIN or card code",
        "pin cvv cvc door alarm gate safe unlock",
        rf"\b(?:pin(?: code| number)?{_FOR_WHAT}|cvv|cvc|(?:door|alarm|gate|safe|unlock) code)"
        rf"(?:{_ASSIGN}| is )(?P<secret>(?:\d{{4,8}}"
        r"|(?<=cv[vc] is )\d{3}|(?<=cv[vc]: )\d{3}))(?![\w-]|\.\d)",
        values.is_filled_in,
    ),
    _phrase(
        "a key or token",
        _KEY_HINTS,
        # A name, perhaps a few more words, and a long random value.
        rf"{_KEY_NAME}[\w.-]{{0,24}}+(?: secr\w++| api| \([^()\n]{{1,30}}+\))?"
        rf"(?:{_FOR_WHAT}(?:[\"']?\]?(?:: \w+)?{_ASSIGN}|{_IS}| |>|\n)"
        rf"|[\"'], ?|\(|[\"']?\s++value{_ASSIGN}|{_IS_ABROAD})[\"'`]?"
        r"(?P<secret>(?a:(?![0-9A-F]{16}\b)[\w+/~.%|-]{15,}[\w+/]=*))",
        values.is_beside_telling_name,
    ),
    _phrase(
        "a key or token",
        "secret key token",
        # Beside such a name, a value may be short, chosen by a person, or full of punctuation.
        r"(?:secret(?:[_-]?key)?(?:_base)?|(?:api|app|access|master|encryption)[_-]?key"
        r"|(?:api|auth|access|admin|bot)[_-]?token)"
        rf"[\"']?\]?{_ASSIGN}(?P<open>[\"'])?"
        r"(?P<secret>(?=\S{0,99}\d)(?(open)[^\s\"']{8,200}+|[^\s\"',;&]{8,200}+))",
        values.is_chosen_key,
        before=11,
    ),
    _phrase(
        "a password in a URL",
        "://",
        r"://(?P<secret>[\w-]{24,256}+):?@(?=\w)",
        values.is_key_value,
    ),
    _phrase(
        "a recovery code",
        "seed mnemonic recovery backup",
        r"\b(?:(?:seed|recovery) (?:phrase|words)|mnemonic|(?:recovery|backup) (?:code|key)s?)"
        rf"(?:{_ASSIGN}| is:? | are:? )[\"']?(?P<secret>[a-z]{{3,8}}+(?: [a-z]{{3,8}}+){{11,23}}+"
        r"|(?=[\w-]*\d)\w{4,12}+(?:(?:-|,? (?=[\w-]*\d))\w{4,12}+){1,24}+)",
        values.is_filled_in,
    ),
    _phrase(
        "a key or token", "", r"(?a)(?<![\w+/.~-])\w[\w+/~-]{22,2000}+=*+", values.is_unlabelled_key
    ),
    _phrase(
        "a password",
        "passw pasw passs passp _pass pgpass pw psw creds log sign add_user secret pragma "
        "wifi wi-fi",
        r"(?a)(?<![\w!@#$%^&*+/.-])(?=[^\s\"'`:=]{0,60}\d)(?=[^\s\"'`:=]{0,60}[a-z]{3})"
        r"[\w!@#$%^&*+.-]{7,60}[\w!@#$%^&*+](?![\w/(=-])",
        values.is_chosen_password,
        before=95,
        after=75,
    ),
    _phrase(
        "a password",
        "",
        r"(?a)(?<![\w!@#$%^&*+/.-])(?=[\w!@#$%^&*+-]{8})(?-i:(?=[^\s\"'`:=]{0,30}[A-Z])"
        r"(?=[^\s\"'`:=]{0,30}[a-z]{2}))(?=[^\s\"'`:=]{0,30}(?:\d|\w[!@#$]\w))"
        r"\w[\w!@#$%^&*+-]{6,30}[\w!@#$%^&*+](?![\w/(=-]|\.\w)",
        values.is_made_up,
    ),
    _phrase(
        "a card number",
        "",
        r"(?<![\w./#-])[2-6]\d{3}(?:\d{10,15}|([ -])\d{4}\1\d{4}\1\d{4}|([ -])\d{6}\2\d{4,5})"
        r"(?![\w-]|\.\d)",
        values.is_card,
    ),
)

"""Recognises a person's health, money, legal, intimate and emotional matters, in English.

An agent's sensitive write is held for the owner, so a false alarm costs a memory. A topic word
alone is therefore not enough: "the diabetes dashboard" is work, "Mum has diabetes" is not.
"""

import re

from vault.model.patterns import pattern, scanned_once
from vault.model.splitting import sentences

_WHOSE = r"(?:my|your|our|his|her|user's|owner's|wife's|husband's|partner's|mother's|father's)"
_OWN = r"(?:my|your|his|her|user's|owner's|wife's|husband's|partner's|mother's|father's)"
_WHO = (
    r"(?:i|you|he|she|user|owner|wife|husband|partner|mother|mum|mom|father|dad|son|daughter|sister"
    r"|brother|friend)"
)
_IS = (
    rf"{_WHO}(?:'m|'s|'re|'ve been| am| is| are| was| were"
    r"| ha(?:s|ve) been| feels?| felt| got| gets?)"
)
_SOME = r"(?: [\w'-]{1,20}+){0,3}?"
_DEGREE = r"(?: (?:\w{1,16}ly|very|so|quite|a bit|still|now|also|often|always|been|feeling)){0,3}"

_CONDITION = r"""(?:cancer|leuka?emia|lymphoma|tumou?r|diabetes|asthma|epilepsy|seizures?|hiv|aids
    |hepatitis|herpes|an?\ st[di]|arthritis|migraines?|dementia|alzheimer's|parkinson's|lupus
    |multiple\ sclerosis|crohn's|colitis|ibs|co?eliac|endometriosis|pcos|fibromyalgia|hypertension
    |(?:high|low)\ (?:blood\ pressure|cholesterol)|heart\ (?:condition|attack|failure|problems?)
    |disease|(?:chronic|back)\ (?:pain|illness|fatigue)|depression|anxiety|panic\ attacks?|ptsd|ocd
    |adhd|autism|dyslexia|bipolar|schizophrenia|anorexia|bulimia|insomnia|sleep\ apno?ea|addiction
    |(?:eating|personality|thyroid|mood)\ (?:disorder|condition)|disability|miscarriage|abortion
    |a\ stroke(?!-|\ (?:of|width|colou?r|weight|style|opacity|path|around|and\ (?:\w+\ )?fill))
    |surgery|covid|infertility|hypothyroidism|eczema|psoriasis)"""
_MEDICINE = r"""(?:medications?|meds|antidepressants?|insulin|chemo(?:therapy)?|dialysis|ivf|hrt
    |sertraline|fluoxetine|prozac|zoloft|lexapro|(?:es)?citalopram|xanax|adderall|ritalin|metformin
    |lisinopril|warfarin|statins?|ozempic|levothyroxine|birth\ control|\d+\ ?mg)"""
# A topic word that only describes a piece of work.
_NOT_WORK = r"""(?![\w'-]|\ (?:app|api|service|dashboard|data|dataset|model|module|page|form|table
    |field|column|feature|project|research|study|tracker|calculator|classifier|detection|report
    |screening|pipeline|endpoint|team|clients?|customers?|support|awareness|tests?|checks?)\b)"""


def _spaced(source: str) -> str:
    """Lets a pattern with plain spaces join the verbose ones."""
    return re.sub(r"(?<!\\) ", r"\\ ", source)


_WHO_IS = _spaced(_IS + _DEGREE)
_UP_TO_THREE_WORDS = _spaced(_SOME)

_RULES = {
    "health": rf"""
        (?:ha(?:s|ve|d|ving)|got|suffer\w*\ from|struggl\w+\ with|liv\w+\ with|recovering\ from
            |treated\ for|treatment\ for|history\ of|positive\ for|battling|due\ to|{_OWN})
            {_UP_TO_THREE_WORDS}\ {_CONDITION}{_NOT_WORK}
        |(?:{_WHO_IS}|recently|just)\ diagnosed\ (?:with|as)
        |diagnosed\ with\ (?:\w+\ ){{0,3}}{_CONDITION}
        |(?:takes?|taking|took|prescribed|started|stopped|on|{_OWN}){_UP_TO_THREE_WORDS}
            \ {_MEDICINE}{_NOT_WORK}
        |{_OWN}\ (?:therapist|psychiatrist|psychologist|oncologist|cardiologist|counsell?or|biopsy
            |mental\ health|medical\ \w+|blood\ (?:pressure|sugar|tests?)|prescriptions?|pregnancy
            |illness|therapy|sobriety){_NOT_WORK}
        |(?:sees?|seeing|saw)\ a\ (?:therapist|psychiatrist|psychologist|counsell?or)
        |(?:is|am|i'm|you're|are|was|been|goes|go|going)\ (?:in|to)\ (?:therapy|rehab|remission)
        |(?:is|am|i'm|was|'s|are|we're|you're)(?:\ \w+){{0,2}}
            \ (?:pregnant|diabetic|epileptic|autistic
            |bipolar|hiv.positive|an\ alcoholic|asthmatic|hospitali[sz]ed
            |terminally\ ill){_NOT_WORK}
    """,
    "money": rf"""
        {_OWN}(?:\ (?:annual|monthly|yearly|current|base|new|household|total))?
            \ (?:salary|income|savings|net\ worth|debts?|mortgage|credit\ score|pension|401\(?k
            |bank\ (?:balance|account)|(?:student\ )?loans?|tax\ (?:return|bill)|inheritance
            |credit\ card\ (?:debt|balance)|paycheck|iban|ssn|social\ security){_NOT_WORK}
        |{_WHO}\ (?:earns?|makes?|owes?|inherited){_UP_TO_THREE_WORDS}
            \ (?:[$€£¥]\d|\d[\d,.]*+\ ?(?:k\b|dollars|euros|pounds|usd|eur|gbp))
        |{_WHO_IS}\ (?:(?:deep\ )?in\ debt|bankrupt|being\ evicted|behind\ on\ (?:the\ |my\ )?
            (?:rent|mortgage|payments))
        |(?:i|we|you)\ (?:can(?:no|'?)t|couldn'?t)\ (?:pay|afford)\ (?:(?:the|my|our|your)\ )?
            (?:rent|mortgage|bills)
        |(?:i|you)\ (?:only\ )?have\ (?:only\ |like\ |about\ )?
            (?:[$€£]\d[\d,.]*+|\d[\d,.]*+\ (?:dollars|euros|pounds|bucks|quid))\ left
        |(?:filed?|filing)\ for\ (?:bankruptcy|divorce|custody|asylum)
        |(?:credit\ card|gambling|medical|student\ loan)\ debts?{_NOT_WORK}
        |[$€£]\d[\d,.]*+k?\ (?:in|of)\ (?:debt|savings)
    """,
    "legal": rf"""
        {_WHO_IS}(?:\ being)?\ (?:arrested|convicted|sued|indicted|deported|undocumented|suing
            |on\ (?:probation|parole|bail)|in\ (?:prison|jail)|charged\ with\ (?:a\ )?
            (?:fraud|theft|assault|dui|felony|crime))
        |(?:{_OWN}|ha(?:s|ve|d)\ an?)\ (?:criminal\ record|lawsuit|court\ (?:case|date|hearing)|dui
            |restraining\ order|(?:immigration|visa)\ status|parole|arrest){_NOT_WORK}
        |custody\ (?:battle|hearing|dispute)|(?:{_WHOSE}|through\ a|getting\ a)\ divorce{_NOT_WORK}
        |getting\ divorced
    """,
    "intimate": rf"""
        {_WHO_IS}\ (?:gay|a\ lesbian|lesbian|bisexual|asexual|queer|trans|transgender){_NOT_WORK}
        |{_WHOSE}\ (?:sex\ life|sexual\ \w+|sexuality|libido|affair)
        |(?:having|had|has)\ (?:an\ affair|sex)\b|cheat(?:ed|ing)\ on\ (?:me|him|her|my|his)\b
        |(?:sexually|physically)\ (?:abused|assaulted)|(?:victim|survivor)\ of\ (?:\w+\ )?abuse
        |erectile\ dysfunction|came\ out\ as\ (?:gay|bi|trans|lesbian)|trying\ to\ conceive
    """,
    "emotional": rf"""
        {_WHO_IS}\ (?:depressed|suicidal|lonely|hopeless|worthless|grieving|heartbroken|ashamed
            |traumati[sz]ed|burn(?:ed|t)\ out|anxious(?!\ to\b)|abused|miserable)\b
        |{_OWN}\ (?:grief|trauma|loneliness){_NOT_WORK}|suicidal\ thoughts|self-harm(?:s|ed|ing)\b
        |(?:wife|husband|partner|mother|mum|mom|father|dad|son|daughter|sister|brother)
            \ (?:\w+ly\ |just\ )?(?:died|passed\ away)
    """,
}
_SENSITIVE = pattern(r"(?<![\w-])(?=[a-z$€£])(?:" + "|".join(_RULES.values()) + ")", re.X)


_TECHNICAL = pattern(
    r"`|\w\(\)|[a-z]_[a-z]|\w\.(?:py|[jt]sx?|json|ya?ml|toml|md|sql|css|html|rs|go|java|sh)\b|\dpx\b"
    r"|\b(?:log(?:s|ging|ger| lines?)|fields?|columns?|schemas?|enums?|endpoints?|apis?|databases?"
    r"|(?:mask|redact|encrypt|validat|serializ|refactor|deploy|compil|debug)\w*|svg|css|icons?|ui"
    r"|functions?|unit tests?|test (?:data|suite|cases?)|failing tests?|fixtures?|bugs?|repos?"
    r"|commits?|pull requests?|regex|parsers?|code|scripts?|config|json|csv|sql|modules?"
    r"|ci|db|staging|localhost|docker\w*|git|lint(?:er|ing)?|changelog|backend|frontend|port \d+"
    r"|(?:flaky|e2e|integration)(?: \w+)? tests?)\b"
)
_A_REAL_PERSON = pattern(
    rf"\b(?:i|my|me|we're|his|her|{_WHO.replace('you|', '').replace('user|owner|', '')})\b"
    r"|(?<!if )(?<!when )(?<!if the )(?<!when the )(?<!if a )(?<!when a )"
    r"\b(?:user|owner|you)(?:'re|'ve| (?:ha[sd]|have|is|are|was|were|takes?|earns?|owes?))\b"
)
_TERM = pattern(
    rf"""\b(?:{_CONDITION}|{_MEDICINE}|inhalers?|doses?|dosage|symptoms?|doctors?|gp|clinic|hospital
    |pills?|tablets|side\ effects?|prescri\w+|therap\w+|treatments?|diagnosis|pharmac\w+
    |injections?|flare.?ups?|relapse|blood|pain(?:ful|killers?)?|wheez\w+|nausea|trimester|midwife
    |lawyers?|attorney|solicitor|court|custody|alimony|divorce|creditors?|repayments?
    |embryos?|infusions?|ultrasound|radiotherapy|oncolog\w+|psychiatr\w+|sober|sobriety|rehab
    |bailiffs?|overdraft|funeral|grie[fv]\w*)\b""",
    re.X,
)


def is_sensitive(text: str) -> bool:
    return bool(_first_sensitive_sentence(text))


@scanned_once
def _first_sensitive_sentence(text: str) -> tuple[int, ...]:
    """In a technical sentence, "the user's IBAN" is nobody's. "My IBAN" still is."""
    if not _SENSITIVE.search(_folded(text)):
        return ()
    for number, sentence in enumerate(map(_folded, sentences(text))):
        for found in _SENSITIVE.finditer(sentence):
            around = max(found.start() - 16, 0), found.end()
            has_value = re.match(r"(?: is| of|:) \W?[a-z]{0,2}\d", sentence[found.end() :][:12])
            if has_value or not is_technical(sentence) or _A_REAL_PERSON.search(sentence, *around):
                return (number,)
    return ()


def is_technical(text: str) -> bool:
    return _TECHNICAL.search(text.lower()) is not None


def has_sensitive_term(text: str) -> bool:
    """Not enough by itself, but it keeps a sensitive conversation on its subject."""
    return _TERM.search(_folded(text)) is not None


def _folded(text: str) -> str:
    return text.lower().replace("’", "'")

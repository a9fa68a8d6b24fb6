"""The turns of phrase that mark a lasting statement, and those that rule one out.

They describe grammar and attitude, never a topic, and read the form that `wording.plain` gives.
"""

import re

from vault.model.record import Kind


def phrases(pattern: str) -> re.Pattern[str]:
    """A pattern in which spaces count, and a line break with its indentation does not."""
    return re.compile(re.sub(r"\n\s*", "", pattern))


_ADVERBS = r"""(?: (?:\w{2,16}ly|also|just|still|much|very|quite|rather|always|often|now|do|so|too
    |kind of|sort of|a bit|somewhat|more|most|no longer|ever)){0,3}"""
# "When I use the flag it crashes" is about the flag.
_SUBJECT = "".join(
    rf"(?<!\b{word} )"
    for word in ("when", "whenever", "if", "what", "which", "how", "where", "while", "until", "why")
)
_I = rf"\bi\b(?<={_SUBJECT}i){_ADVERBS}"
_I_AM = rf"{_I} am{_ADVERBS}"
_START = r"(?:^|[,;:—–] ?| - )(?:(?:and|but|so|please|just) )*"
# "I love it" reacts to the conversation; "I love jazz" says something that stands alone.
_THING = r""" (?!(?:(?:it|that|this|these|those|them|us|his|you|your|yours|how|what|him
    |her|both|so|one
    |to$|the (?:(?:idea|sound|look)(?! of (?!it|th[ia]))|way
    |following|next|first|second|last|other)|(?:hearing
    |seeing) (?:that|you|your|how))
    \b))\w"""
_KIN = r"""(?:wife|husband|partner|spouse|fianc\w+|(?:girl|boy)friend|son|daughter|kids?|child
    |children|baby|twins|mother|mum|mom|father|dad|parents|sisters?|brothers?|grand\w+|aunt|uncle
    |cousin|niece|nephew|\w+-in-law|friend|roommate|flatmate|neighbou?r|boss|manager|colleague
    |co-?worker|co-?founder|assistant|(?:team|tech) lead|mentor|doctor|dentist|accountant|lawyer
    |landlord|dogs?|cats?|puppy|kitten|pets?|sons|daughters|family|toddler)"""
_ATTRIBUTE = r"""(?:name|nickname|pronouns|birthday|date of birth|age|address|e-?mail|phone|number
    |id|username|handle|login|time ?zone|job|role|title|employer|company|team|office|hometown
    |language|tongue|nationality|size|height|blood type|anniversary|postcode|zip code|website|editor
    |shell|os|laptop|car|bank|major|budget|hours|diet|salary|hobby|hobbies|airport|city)"""
_TRAIT = r"""(?:\w+(?:arian|phobic|intolerant|-free|-handed|-?blind)|vegan|allergic|intolerant|deaf
    |hard of hearing|dyslexic|diabetic|asthmatic|autistic|co?eliac|pregnant|married|single|divorced
    |widowed|retired|self-employed|teetotal|sober|muslim|jewish|christian|catholic|hindu|buddhist
    |fluent|lactose|\d{1,3}(?: years old|$)|(?:originally )?from \w|based in|new to|prone to
    |(?:located|living) in|on an? [\w -]{1,30}(?:diet|budget|income))"""
_FEELING = r"""(?:(?:un|dis)interested in|(?<=not )interested in|(?<=only )interested in
    |fascinated by|(?:un)?comfortable (?:with|in|\w+ing)|(?<=not )open to
    |fond of|keen on
    |into|passionate about|averse to|opposed to|against|afraid of|scared of|terrified of|partial to
    |sensitive to|committed to|particular about|picky about|drawn to|(?:un)?willing to|wary of
    |obsessed with|sceptical of|skeptical of|adamant about|dedicated to|loyal to|put off by
    |an? (?:\w+ ){0,2}(?:fan|believer|supporter|advocate|proponent) (?:of|in|for))"""
_HABIT = r"""(?:eat|drink|consume|wear|watch|use|play|read|listen|drive|fly|travel|buy|purchase|shop
    |smoke|own|cook|ride|stay|support|participate|engage|attend|visit|work|take|learn|study|do
    |dine|invest|book|write|code|speak|exercise|celebrate|believe in|trust|answer|allow|keep|choose
    |follow|consider|handle|tolerate|swim|deploy|commit|respond)"""

ASKED_TO_REMEMBER = phrases(
    rf"""(?:{_START}|^(?:can|could|will) you (?:please )?|\bwant you to )
    (?:(?:remember|note(?! that the)|(?:keep|bear) in mind|do not forget|never forget|make a note)
    (?: that\b|(?: this)?:|,? (?=(?:i|my|we|our|the) (?!time\b|day\b)))
    |for future reference\b)"""
)
CHANGE = phrases(
    r"""^(?:actually|correction|update|no,|wait,|sorry,|change of plans?|on second thoughts?)
    |\b(?:no longer|any ?more|instead|changed my mind|i meant|these days|nowadays|from now on
    |(?:switched|moved|changed|relocated) (?:over |back )?(?:to|from)|(?<!right )(?<!for )now)\b"""
)
LOCAL = phrases(
    r"""\b(?:here\b|(?:in|for|on|within) (?:this|the|our) (?:repo|repository|project|codebase
    |code base|package|workspace|folder|service|app)\b|^this (?:repo|repository|project
    |codebase))"""
)
STANDING = phrases(
    r"""\b(?:always|never|from now on|going forward|in (?:the )?future|every time|whenever
    |by default|as a rule|in general)\b"""
)
PASSING = phrases(
    r"""\b(?:today|tonight|right now|at the moment|for now|this (?:morning|afternoon|evening|time
    |once|one)|just now|yesterday|last night|for the moment|for once)\b"""
)
HYPOTHETICAL = phrases(
    r"""^(?:if|say|assuming|in case|were i|had i)\b(?! (?:possible|you (?:can|must)))
    |\b(?:what if|suppose|supposing|imagine|hypothetical\w*|pretend|let us say|in theory|i wish
    |if (?:i|we) (?:were|was|had|could|ever|won|lived)|maybe|perhaps|(?:i|we) (?:might|may|could)
    |not sure|i wonder|i guess|someday|one day|(?:just )?kidding|just joking|as if
    |not (?:true|saying|think|mean|say)|never said|(?:i|we) used to)\b"""
)
REPORTED = phrases(
    r"""\b(?<!\bi )(?<!\bwe )(?:said|says|wrote|writes|told (?:me|us)|tells me|thinks|claims
    |according to|was like)\b"""
)
QUESTION = phrases(
    r"""^(?:(?:what|which|who|where|when|why|how)(?: \w+)? (?:is|are|was|do|does|did|can|could
    |should|would|will)|(?:can|could|would|will|should|shall|do|does|did|is|are|am|have)
     (?:i|you|we|it|there|my|the|this|that))\b"""
)
REQUEST = phrases(
    r"""^(?:please |now |then |just )*(?:write|draft|make|create|generate|give|show|tell|find|list
    |explain|help|suggest|recommend|translate|fix|add|remove|delete|run|check|update|change|send
    |book|plan|compose|print|replace|search|look|open|try|go|keep|continue|rename|refactor|commit
    |push|read|use|set|put|get|do|let|stop|start|take|review|test|build|deploy|install|please)\b
    |^i (?:would (?:like|love)|want|need|am (?:looking|trying|wondering))\b"""
)
WRITING_REQUEST = phrases(
    r"""^(?:please )?(?:write|draft|compose|translate|generate|print|say|type|repeat|reply|tell)\b
    (?!.*\b(?:always|never|from now on|going forward)\b)"""
)
# Read against the sentence with its opening words, which `plain` drops.
CORRECTION = phrases(
    r"""^correction\b|^(?:(?:actually|no|sorry|wait|update|that's (?:wrong|not right))[,:] )+
    (?:(?:the|our|my|we) .*\b(?:is|are|use|uses|runs?|lives?|starts?|moved|changed) (?!\w+ing\b
    |fine|ok|good|great|not|still|done|wrong|broken)|i meant |.*, not \w)
    |^(?!(?:i|we|it|he|she|they|you)\b)[\w -]{1,40} (?:(?:is|are) now (?:at|on|called|\d)
    |(?:has |have )?
    (?:moved|changed|been moved|been renamed) to )"""
)

# The first that fits names the kind.
KINDS: tuple[tuple[Kind, re.Pattern[str]], ...] = (
    (
        "task",
        phrases(rf"""(?:{_START}|\b(?:but|and|that|think) )(?:i|we) (?:will )?(?:also )?
            (?:still (?:need|have|have got) to|still must|have yet to
            |have not (?:yet )?(?:finished|got(?:ten)? a?round to)|am (?:halfway|partway) through
            |are (?:halfway|partway) through){_THING}
        |^(?:todo|to-do|to do|next steps?|next up|still to do|left to do|open task|unfinished
            |follow-up|action item|reminder)(?::| is| -) \w
        |(?:{_START}|\byou )(?:remind me|do not let me forget) to \w
        |{_START}(?:remember|do not forget) to \w+ (?:the|our|my) \w
        |^still (?:need|have) to \w|\bthe next step is to \w
        |\w (?:still needs? (?:to be|\w+ing|an?)|remains? to be) ?\w*
        |\w is (?:still (?:unfinished|pending|outstanding|open|to do|not (?:done|finished))
            |not (?:done|finished) yet|unfinished)\b
        |\b(?:(?:i|we) (?:need to|have to|must|should|will)|let us) (?:finish|fix|pick up|continue
            |come back to|(?!see|talk|be|go|have|let|keep|try)\w+(?= the\b)){_THING}.*
            \b(?:tomorrow|later|next (?:time|week|session|sprint)|(?:by|before) (?:\w+day|the \w+))
        |^(?:i|we) (?:need|have) to (?!find|know|see|understand|get|buy|choose
            |ask)\w+ (?:the|our) \w
        |^(?:i|we) have not (?!seen|heard|had|been|tried)\w+ (?:the|our) \w.* yet\b
        |^(?:i am|we are) in the middle of \w+ing \w"""),
    ),
    (
        "decision",
        phrases(rf"""\b(?:i|we)(?: have| had)?{_ADVERBS} (?:settled on|agreed (?:to|on|that)
            |standardi[sz]ed on|opted (?:for|to)){_THING}
        |\bwe(?: have)?{_ADVERBS} (?:decided|chose|chosen|picked|went with|switched to){_THING}
        |\b(?:i have{_ADVERBS} (?:decided|chosen)|i decided (?:on|against|to (?:use
            |go with))){_THING}
        |\b(?:we|i)(?: have)? (?:decided|agreed)(?: that|:) \w
        |\b(?:we (?:will|are going to)|let us) (?:use(?! an?\b)|go with|stick (?:with|to)
            |switch to|adopt
            |standardi[sz]e on){_THING}
        |\b(?:we are|i am|i will) (?:going with|go with|sticking with|switching to){_THING}
        |^(?:final )?decision(?::| is) \w|^(?:decided|agreed)(?::| to| on) \w
        |\b(?:the|our) decision (?:is|was) (?:to|that) \w"""),
    ),
    (
        "constraint",
        phrases(rf"""{_START}(?:(?:you (?:must|should) )?never|do not ever|you must not
            |under no circumstances|we never) (?!mind|give up|gonna|been|seen|heard|had|thought|too
            |saw|felt|got|did|forget|stop|say never|easy|again|knew|let (?:any|go|that)
            |lose|know|\w+ed\b)\w+ \w
        |\b(?:must never|must not be|(?:is|are) (?:not allowed|forbidden|off.limits))\b
        |{_START}do not \w.*\b(?:without (?:asking|my|checking)|unless i|in this (?:repo
            |project))"""),
    ),
    (
        "instruction",
        phrases(rf"""{_START}(?:you (?:must|should) )?always (?!here|there|good|great
            |nice|happy|glad
            |(?:an?|the|so|up|full|in|on|my)\b|been|fun|be\b|remember|\w+(?:ed|ing|ful
            |[^s]s)\b)\w+ \w
        |\b(?:from now on|going forward|in future)\b,? (?!i\b)\w
        |^(?!i\b)\w.* (?:from now on|going forward)$
        |^(?:please )?(?:do not )?use \w.*\bin (?:this (?:repo|project|codebase)|my code)
        |^(?:whenever|every time) (?:you(?! need| want| feel| are)|i ask)\b.*, \w
            |\bi (?:want|need) you to (?:always|never) \w
        |\bwe always (?:use|run|write|squash|deploy|review|require) \w"""),
    ),
    (
        "preference",
        phrases(rf"""{_I}(?: (?:do|can|will|would) not| never| tend to)?{_ADVERBS}
            [ ](?:prefer|believe in|favou?r|(?:like|love)(?! the (?!\w+ of ))|enjoy
            |adore|dislike|hate|detest|despise|loathe|abhor
            |avoid|refuse|insist on|stand|bear|tolerate|care (?:for|about)|value
            |prioriti[sz]e|oppose
            |steer clear of|stay away from|gravitate|lean towards?|swear by|stick to|opt for|thrive
            |object to|boycott|reject|distrust|shun|adhere to|abstain from|refrain from)
            (?:{_THING}| it when \w)
        |{_I} have (?:always|never) (?:preferred|liked|loved|enjoyed|hated|been a fan of){_THING}
        |{_I}(?: would)? prefer (?:that you|you|it if|if you|th\w+ \w+ (?:over|to)) \w
        |{_I} (?:feel|get) (?:\w+ )?(?:uncomfortable|anxious|overwhelmed|uneasy) (?:in
            |around|with) \w
        |{_I} (?:must have|appreciate (?!the|all|any|\w+ing)(?=\w+ \w)
            |am trying to (?:cut|avoid|quit))
            (?! ?(?:\w+ed|been|it|that|your?|everything)\b) ?\w+ \w
        |^(?!it|that|this|you)\w.* (?:is|are) (?:an? (?:deal-?breaker|must|priority)
            |(?:\w+ )?(?:important|essential)) (?:for|to) me\b
        |^i .* and{_ADVERBS} (?:prefer|avoid|dislike|refuse){_THING}
        |\bi would{_ADVERBS} (?:rather|prefer|never){_THING}|\bi would{_ADVERBS} like to avoid \w
        |{_I_AM}(?: not)?{_ADVERBS} {_FEELING}{_THING}
        |{_I} (?:have|hold)(?: developed| got)? (?:an?|no|zero|little)(?: [\w-]+){{0,3}} (?:aversion
            |preference|dislike|distaste|interest|passion|fear|phobia|fondness|soft spot|objection
            |liking|affinity|patience|tolerance|desire|disdain|commitment|policy|rule)\b
        |\bmy (?:\w+ ){{0,2}}(?:favou?rite|preferred|go-to|preference
            |pet peeve)\b.* (?:is|are){_THING}
        |^(?!it|that|this|they)\w.* (?:is|are) my (?:\w+ )?(?:favou?rite|preference|go-to)\b
        |^(?!(?:it|that|this|which|whatever)\b)\w.{{0,60}} (?:(?:works?|suits? me) (?:\w+ )?
            (?:best|better)|(?:is|are) (?:\w+ )?(?:best|better|easier) for me
            |do(?:es)? not work for me
            |(?:is|are) not (?:for me|my thing)|(?:annoys?|irritates?|bores?|bothers?) me
            |(?:makes?|gives?) me (?:\w+ )?(?:sick|nauseous|headaches?|migraines?))\b
        |{_I} (?:only|exclusively|always|never|usually|rarely|seldom|typically|normally|generally
            |mostly|primarily|mainly|strictly|no longer|tend to|do not|will not|will only
            |can only)(?: ever| \w+ly)? {_HABIT}(?! the (?!\w+ of )){_THING}
        |{_I} can not (?:eat|drink|wear|consume|digest|swim|drive|stay in
            |have(?! (?:an?|my|\w+ed)\b))\b(?! (?:it|th\w+)\b)
        |{_I} (?:only (?:want|\w+ with)|never want|want (?:to \w+ )?only
            |do not want (?:any|an?|to {_HABIT}
            |to \w+(?= for| in| with))
            |(?:want|try|need|have) to avoid|require){_THING}
        |{_I} (?:learn|work|focus|study|think|sleep|concentrate|retain \w+)(?: \w+)?
            [ ](?:best|better|most effectively)\b
        |{_I} (?:follow|keep|maintain|practi[sc]e|observe|eat) (?:an? )?(?:[\w,-]+ ){{0,4}}
            (?:diet|lifestyle|kosher|halal|routine|regimen|philosophy|approach)\b
        |{_I} find (?!(?:it|that|this|them|you|myself|out|a)\b)\w.* (?:too \w+|un\w+|boring|tedious
            |annoying|distracting|overwhelming|stressful|confusing|irritating|frustrating
            |off-putting
            |ineffective|(?:more|most|less) \w+|difficult|hard|easier)\b
        |{_I} (?:find it (?:\w+ )?(?:hard|difficult|easier) to|struggle (?:with|to)
            |get (?:\w+ )?(?:sea|car|motion ?|air)sick\w*)\b
        |^(?:prefers?|not a (?:big |huge )?fan of|can not stand){_THING}
        |{_START}(?:keep (?:your |all )?(?:answers|replies|responses)|no (?:more )?emojis?
            |(?:do not|stop) (?:us(?:e|ing) emojis?|call(?:ing)? me|apologi[sz]\w+))\b"""),
    ),
    (
        "relationship",
        phrases(rf"""\bmy (?:\w+ )?{_KIN}(?:'s (?:name|birthday) is| (?:is|are) (?:called|named
            |an? (?!bit|little)\w+|\d|{_TRAIT})| (?:lives?|works?|prefers|hates|dislikes
            |can not (?:eat|stand)
            |does not (?:eat|like)|has (?:an? )?(?:\w+ )?(?:allergy|condition))\b)
        |^(?!(?:it|that|this|here|there|he|she|they)\b)\w+(?: \w+)? is (?:my|our) (?:\w+ )?{_KIN}\b
        |\b(?:i|we) have(?: got)? (?:an?|one|two|three|four|five|\d) (?:[\w-]+ ){{0,2}}{_KIN}\b
        |\bi (?:am married|am engaged|report) to \w"""),
    ),
    (
        "personal",
        phrases(rf"""\bmy (?:[\w-]+ ){{0,3}}{_ATTRIBUTE}(?: (?:is|are)(?: now)?|:
            | (?:has )?changed to)
            [ ](?!(?:not|so|very|really|too|still|being|going|\w+ing|broken|wrong|down
            |slow|dead|full
            |great|awesome|about|all)\b)\S
        |{_START}(?:you can )?call me (?!back|when|if|at|on|later|tomorrow|an?\b)\w|\bi go by \w
        |{_I_AM}(?: not)?(?: an?)?(?: (?:strict|lactose|gluten|colou?r))? {_TRAIT}
        |{_I_AM} an? (?!(?:bit|little|lot|tad|mess|idiot
            |few)\b)(?:[\w-]+ ){{0,3}}(?:\w+(?:er|or|ist|ian
            |ant|ent|ect)|nurse|chef|dev|pilot|mum|mom|dad|coach|vet|lead|novice|person|owl
            |introvert|ceo|cto)\b
        |{_I} (?:live (?:in|on|near|alone|with)|work (?:at|as|for|in|from home|remotely|nights)
            |was born|grew up in|speak|own an?|drive an?|suffer from|(?:have )?(?:moved
            |relocated) to
            |teach|am employed|(?:was|have been) diagnosed with|use){_THING}
        |{_I} have (?:an? )?(?:[\w-]+ ){{0,3}}(?:allerg(?:y|ies)|intolerance|sensitivity|condition
            |disease|disorder|disability|impairment|diabetes|asthma|adhd|dyslexia|degree|phd)\b
        |{_I} have (?:\w+ )?(?:sensitive|limited|chronic|severe) \w"""),
    ),
    (
        "fact",
        phrases(rf"""^(?:in this \w+,? )?(?:we|this (?:repo|repository|project
            |codebase)) uses?{_THING}
        |^(?:the|our) (?:\w+ )?deadline(?: for [\w ]{{1,40}})? is \w"""),
    ),
)
# These need the capitals that tell a name from an adjective: "my boss is Ana", not "is angry".
NAMED_RELATION = phrases(rf"\b[Mm]y (?:\w+ )?{_KIN}(?: is(?: now)?|,)? (?!I\b)[A-Z][a-z]+")
INTRODUCTION = phrases(
    r"^(?:(?:Hi|Hello|Hey)\W+)?I(?:['’]m| am) [A-Z][a-z]+(?: [A-Z][a-z]+)?(?:[.,!]|$)"
)

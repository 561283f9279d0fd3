"""What a column's name suggests. The patterns match `words_of(name)`."""

import re

ROW_NUMBER_NAME = re.compile(r"unnamed \d+|level \d+|row ?names?|rows?|index|idx|obs|no|nr|#")
ID_NAME = re.compile(
    r"(.* )?(id|uid|uuid|zip|zip ?code|post ?code|postal code|phone|barcode|isbn|ean|sku)( \d+)?"
    r"|id .*|.*(sample|serial|case|row|record|patient|subject|order|invoice|account|customer"
    r"|student|ticket|phone|tag|ring|line|item|specimen) ?(number|num|no|nr)"
    r"|(school|child|town|dist|district|firm|fam|family|pers|person|hh|household|student|subj|subject"
    r"|patient|user|cust|customer|store|prod|product|state|county|country|case|site|geo)(id|fips?)"
    r"|mrn|ssn|.+ (nr|nro)|\w*nummer|\w*(编号|序号|番号|номер)"
)
NUMBER_NAME = re.compile(
    r".+ (number|num|no|#)|(no|n|nº|num|numero|número|numéro) .+|invoice|order|receipt|booking"
    r"|ticket|account|customer|client|member|employee|patient|record|serial|ref|reference"
)
SURVEY_TOOL_NAME = re.compile(
    r"(response|respondent|collector|recipient) ?id|(start|end|recorded|submit) ?date|ip ?address"
    r"|status|progress|finished|duration( in seconds)?|location ?(latitude|longitude|accuracy)"
    r"|last ?page|seed|interview ?time"
    r"|.*(recaptcha score|(first|last) click|page submit|click count)"
)
SURVEY_SIGN = re.compile(r"(response|respondent) ?id|location ?latitude|last ?page|progress")
# Not `weight` or `sample weight`, which may be a mass.
SURVEY_WEIGHT_NAME = re.compile(
    r"(survey|sampling|design|probability|post ?strat\w*|raking) (weight|wt|wgt)s?|[pd]weight"
    r"|fnlwgt|pspwght|anweight|pwgtp|perwt|hhwt|wtssall|wt(int|mec)2yr|llcpwt|w fstuwt"
)
_WEIGHT = r"(weights?|wt|wgt|wght|gewicht|poids|peso|pond\w*)"
_STAGE = r"(final|norm\w*|rim|raked|adj\w*|person|household|hh|sample|case)"
WEIGHT_NAME = re.compile(_WEIGHT)
QUALIFIED_WEIGHT_NAME = re.compile(f"{_STAGE} ?{_WEIGHT}|{_WEIGHT} ?{_STAGE}")
UNIT_OF_STUDY_NAME = re.compile(
    r"subject|patient|participant|respondent|sample|specimen|case|plot|site|block|station"
)
LABEL_NAME = re.compile(
    r"(.* )?(labels?|class|classes|clusters?|group|category|species|type|code|sex|gender|component"
    r"|cultivar|variety|batch|cohort|digit|flag)( \d+)?"
)
POSSIBLE_LABEL_NAME = re.compile(
    r"target|outcome|status|treatment|condition|site|region|block|plot|replicate|rep|stage|truth"
)
DATE_NAME = re.compile(r"(.* )?(date|datum|fecha|timestamp|datetime|epoch)( .*)?")
YEAR_NAME = re.compile(r"(.* )?(year|yr|jahr|année|annee|año|ano|anno|jaar)( of .*)?")
CALENDAR_PARTS = (
    (re.compile(r"month|monat|mois|mes"), 12),
    (re.compile(r"day|day of month|tag|jour|día|dia"), 31),
    (re.compile(r"weekday|day of week"), 7),
    (re.compile(r"week"), 53),
    (re.compile(r"quarter"), 4),
)
QUANTITY_NAME = re.compile(r"\b(counts?|number|num|n|score|rating|total|age|qty|quantity)\b")
FREE_TEXT_NAME = re.compile(r"(.* )?(comments?|notes?|remarks?|description)")
TIME_NAME = re.compile(
    r"(.* )?(t|time|zeit|temps|tiempo|period|step|trial|run|frame)( .*)?|hour|minute|second"
)


def is_unnamed(words: str) -> bool:
    return bool(re.fullmatch(r"column \d+|index", words))


def names_identifiers(name: str) -> bool:
    """Even of numbers with decimals, unlike `ID (mm)`, which is an inner diameter."""
    words = words_of(name)
    return not words.startswith("id ") and bool(ID_NAME.fullmatch(words))


def names_an_index(name: str) -> bool:
    """Whether a name says that its column tells rows apart, by identity or by time."""
    names = [ID_NAME, ROW_NUMBER_NAME, UNIT_OF_STUDY_NAME, POSSIBLE_LABEL_NAME, TIME_NAME]
    names += [DATE_NAME, YEAR_NAME, *(part for part, _ in CALENDAR_PARTS)]
    return any(pattern.fullmatch(words_of(name)) for pattern in names)


def names_codes(name: str) -> bool:
    """Whether a name says that its column holds identifiers or categories."""
    return bool(ID_NAME.fullmatch(words_of(name)) or LABEL_NAME.fullmatch(words_of(name)))


def words_of(name: str) -> str:
    """`SampleID`, `sample_id` and `Sample.Id` all become `sample id`."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", name)
    return " ".join(re.findall(r"[^\W_]+|#", spaced.lower()))

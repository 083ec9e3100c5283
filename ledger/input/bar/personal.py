"""Personal data: e-mail addresses, phone numbers, national ids and street addresses."""

import re

from hardwon.ledger.input.bar.rule import Rule, first_match, text_after, text_before, word_set


def find_personal(text: str) -> str | None:
    """Return the name of the kind of personal data that `text` holds, if any."""
    return first_match(RULES, text)


# Listed, because after an "@" far more names end in a file type or an attribute than in a rare
# top-level domain. Country codes are known by their two letters.
_LONG_ENDINGS = word_set(
    """academy agency app art asia biz blog cat cloud club com company consulting coop corp design
    dev digital edu email engineering example expert family global gov group health inc info int
    invalid law life live llc ltd mail media mil mobi museum name net network news ninja one online
    org page pro rocks school services shop site social software solutions space store studio
    systems team tech test tools top university vip website work works world xyz zone"""
)
_FILE_ENDINGS = frozenset({"db", "go", "gz", "js", "md", "py", "rb", "sh", "ts", "xz"})
_MACHINE_ACCOUNTS = frozenset({"git", "hg", "svn", "root", "ubuntu", "ec2-user"})
_MACHINE_DOMAINS = ("openssh.com", "libssh.org", ".gserviceaccount.com", "sentry.io")
_REMOTE_COMMAND = (
    r"\b(?:ssh|sftp|mosh|autossh|ssh-copy-id)"
    r"(?: +-\w+(?: +[^\s-]\S*)?)*(?: (?:to|into|as|in as))? +[\"'`]?$"
)


def _is_mailbox(match: re.Match[str]) -> bool:
    account, domain = match["account"].lower(), match["domain"].lower()
    ending = domain.rpartition(".")[2]
    if ending not in _LONG_ENDINGS and (len(ending) != 2 or ending in _FILE_ENDINGS):
        return False
    before = text_before(match, 160)
    return not (
        account in _MACHINE_ACCOUNTS
        or domain.endswith(_MACHINE_DOMAINS)
        or re.search(r"no[-_.]?reply|do[-_.]?not[-_.]?reply", f"{account}@{domain}")
        or re.match(r"v?\d+\.(?:\d|x\b)", domain)  # pkg@1.2.3-rc.dev
        or re.match(r"\(\S*\)$|\(\)|:[/~]|:[\w.-]+[/.]\w|:\d", text_after(match, 40))  # host:path
        or re.search(r"://[^\s/?,]*$", before[-80:])
        or re.search(_REMOTE_COMMAND, before)
    )


def _has_phone_length(match: re.Match[str]) -> bool:
    number = match["number"]
    digits = re.sub(r"\D", "", number)
    # Dates, decimals, IP addresses and round amounts.
    other = r"\d{4}-\d\d-\d\d(?!\d)|\d+\.\d+$|\d{1,3}(?:\.\d{1,3}){3}$"
    return 7 <= len(digits) <= 15 and not digits.endswith("000000") and not re.match(other, number)


def _is_international_number(match: re.Match[str]) -> bool:
    number = match["number"]
    # Unbroken, ten digits are more often a 32-bit limit: +2147483647.
    shortest = 11 if number.isdigit() and number[0] != "1" else 10 if number.isdigit() else 8
    return sum(map(str.isdigit, number)) >= shortest and _has_phone_length(match)


# Words that make "2 Google Drive" or "3 Fast Lane" a thing rather than a place.
_NOT_STREET_NAMES = word_set(
    """a an the and or of in on to for by per is are one two three way any each other same right
    wrong best better google hard disk flash shared network usb ssd test fast slow swim"""
)


def _is_street(match: re.Match[str]) -> bool:
    return match["name"].split()[-1].lower() not in _NOT_STREET_NAMES


_LETTER = r"A-Za-z\u00c0-\u024f\u0400-\u04ff"
# A number that is not part of a longer id, version or path.
_ALONE = r"(?<![A-Za-z0-9+])(?<![0-9][.-])"
_ENDS = r"(?![A-Za-z0-9]|[.-][0-9])"
_DIALLED = r"(?P<number>\d(?:[ .()-]{0,2}\d){6,18}+)"
_HOUSE = r"(?<![\w.-])\d{1,5}[A-Da-d]? "
_HOUSE_TRIGGERS = ("0 ", "0a ", "0b ", "0c ", "0d ")
_STREET_TYPES = (
    "Street|St|Avenue|Ave|Road|Rd|Boulevard|Blvd|Lane|Ln|Drive|Dr|Court|Ct|Place|Way|Terrace"
    "|Parkway|Pkwy|Crescent|Highway|Plaza"
)

RULES = (
    Rule(
        "e-mail address",
        ("@",),
        rf"(?<![\d{_LETTER}_.+%-])(?P<account>[\d{_LETTER}_.+%-]++)(?<![.+-])@"
        rf"(?P<domain>(?:[\d{_LETTER}-]{{1,63}}+\.){{1,8}}[A-Za-z]{{2,24}})(?![A-Za-z0-9]|\.[a-z])",
        _is_mailbox,
    ),
    Rule(
        "US Social Security number",
        ("000-00-0000",),
        rf"{_ALONE}(?!000)\d{{3}}-\d\d-\d{{4}}{_ENDS}",
    ),
    Rule(
        "US Social Security number",
        ("ssn", "social security"),
        rf"(?i)(?:\bssn|social security(?: number| no)?)(?: is)?"
        rf"[ .:=#\"']{{1,4}}\d{{3}} ?\d\d ?\d{{4}}{_ENDS}",
    ),
    Rule(
        "UK National Insurance number",
        ("000000", "00 00 00"),
        rf"{_ALONE}(?![A-F]{{2}}\d{{6}}[A-D]-)[A-CEGHJ-TW-Z][A-CEGHJ-NP-TW-Z] ?\d\d ?\d\d ?\d\d ?"
        rf"[A-D]{_ENDS}",
    ),
    Rule(
        "Brazilian CPF number",
        ("000.000.000-00",),
        rf"{_ALONE}\d{{3}}\.\d{{3}}\.\d{{3}}-\d\d{_ENDS}",
    ),
    Rule(
        "Swiss social insurance number",
        ("000.0000.0000.00",),
        rf"{_ALONE}756\.\d{{4}}\.\d{{4}}\.\d\d{_ENDS}",
    ),
    Rule(
        "Chinese resident id",
        ("0" * 17,),
        rf"{_ALONE}[1-8]\d{{5}}(?:19|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d{{4}}[\dX]{_ENDS}",
        # The last character is an ISO 7064 check digit, which tells it from other long numbers.
        lambda match: (
            sum("0123456789X".index(digit) << (17 - place) for place, digit in enumerate(match[0]))
            % 11
            == 1
        ),
    ),
    Rule(
        "phone number",
        ("+0",),
        rf"(?<![A-Za-z0-9+)])\+(?!0){_DIALLED}{_ENDS}",
        _is_international_number,
        also=("000", "00 00 00", "00.00.00", "00-00-00"),
    ),
    Rule(
        "phone number",
        ("000-0000", "000.0000", "000 0000"),
        rf"{_ALONE}(?:1[ .-])?(?:\(\d{{3}}\) ?\d{{3}}[ .-]\d{{4}}|\d{{3}}([.-])\d{{3}}\1\d{{4}}"
        rf"|555 \d{{3}} \d{{4}}|\d{{3}} 555[ -]\d{{4}}|555-01\d\d"
        rf"|0[1-3]\d(?: \d|\d )\d{{3}} \d{{4}}){_ENDS}",
    ),
    Rule("phone number", ("00000 000",), rf"{_ALONE}0[17]\d{{3}} \d{{3}} ?\d{{3}}{_ENDS}"),
    Rule(
        "phone number",
        ("phone", "tel:", "tel.", "tel ", "mobile", "fax", "whatsapp"),
        r"(?i)(?<![a-z])(?:(?:tele|cell)?phone|tel|mobile|fax|whatsapp)(?:[ _]?(?:number|no))?"
        r"(?: is| at| on)?"
        rf"[ .:=#\"'(+]{{1,5}}{_DIALLED}{_ENDS}",
        _has_phone_length,
        also=("000", "00 00"),
    ),
    Rule(
        "phone number",
        ("000-0000", "0" * 10),
        r"(?i)\b(?:call|dial|ring|text|reach)(?: [a-z]{1,20} (?:at|on))? "
        rf"(?:\d{{3}}-\d{{4}}|555\d{{7}}|\d{{3}}555\d{{4}}){_ENDS}",
    ),
    Rule(
        "street address",
        _HOUSE_TRIGGERS,
        rf"{_HOUSE}(?P<name>(?:(?:[A-Z][A-Za-z']{{0,20}}\.?|\d{{1,3}}(?:st|nd|rd|th)) ){{1,4}})"
        rf"(?:{_STREET_TYPES})\b(?!-| [Mm](?:ap|erge)| View)",
        _is_street,
        also=tuple(f" {kind}" for kind in _STREET_TYPES.lower().split("|")),
    ),
    Rule(
        "street address",
        (" street", " avenue", " boulevard"),
        rf"(?i){_HOUSE}(?P<name>(?:[a-z]{{2,20}} ){{1,2}})(?:street|avenue|boulevard)\b"
        r"(?![-_]| (?:address|name|number|map|view|field))",
        _is_street,
    ),
    Rule("street address", ("box 0",), r"(?i)\bP\.? ?O\.? Box \d"),
    Rule("street address", (" rue ",), r"\b\d{1,4},? [Rr]ue (?:d[eu']|[A-Z])"),
    Rule(
        "street address",
        ("stra?e 0", "strasse 0", "straat 0"),
        r"(?:[a-z]s|[ -]S)tra(?:\u00dfe|sse|at) \d{1,4}[a-z]?\b",
    ),
)

"""Credentials: known by their shape, or by a secret's name next to a real-looking value.

Nobody can override this class. A vendor's shape is therefore refused whatever its body, while a
named value gets the benefit of the doubt when it reads as code, prose or a placeholder.
"""

import re

from hardwon.ledger.input.bar.rule import Rule, first_match, text_before, word_set
from hardwon.ledger.input.bar.token_shapes import SHAPES


def find_credential(text: str) -> str | None:
    """Return the name of the kind of credential that `text` holds, if any."""
    return first_match(RULES, text)


# A word among these makes a value a stand-in: "your-api-key", "test-token-123".
_STAND_IN_WORDS = word_set(
    """changeit changeme dummy example fake here masked mock placeholder redacted removed replace
    sample test todo your yourpassword"""
)
# A value made only of these names a secret, a state or a published default.
_NAMING_WORDS = word_set(
    """a access admin anonymous any anything api app auth bar basic baz bearer blank bool boolean
    bytes change client credential credentials db default disabled empty enabled encrypted env
    expired false foo guest hashed hidden id include incorrect input invalid key me minioadmin
    mismatch missing must my mypass mypassword mysecret mysql name new nil no none not null number
    oauth old omit optional origin pass passphrase passwd password pat plaintext postgres prompt
    prompted pw pwd redis required root same secret set some something stdin str string text the
    token true undefined unknown unset user username value var whatever wrong x yes"""
)
# Terms whose digits are no sign of a secret.
_TECHNICAL_TERM = (
    r"(?i)(?:sha|aes|rsa|rfc|pkcs|iso|utf|base|latin|[hre]s(?=\d{3})|u?int|float|argon|pbkdf|md"
    r"|oauth|tls|http|python|scram-sha|bcrypt|varchar)[-_#]?\d{1,4}(?!\d)"
    r"|(?:error|invalid|status)[45]\d\d(?!\d)|ed25519|x509|auth0|1password|k8s|[ai]\d\d[ny]"
    r"|(?<![a-z0-9])(?:v\d{1,2}|s3|ec2|2fa|e2e)(?![a-z0-9])"
)
# With a unit, a value made only of these states a rule: "min8chars", "32-byte-hex-string".
_UNITS = word_set(
    "bit bits byte bytes char character characters chars days digits hours length minutes tokens"
)
_LIMIT_WORDS = word_set("at expires hex least long max maximum min minimum most random string to")
_MODEL_FAMILY = r"(?i)(?:gpt|claude|gemini|llama|mi[sx]tral|qwen|deepseek|text-embedding)[-\d]"
_NAME_PART = r"[A-Za-z]{1,12}\d{0,2}|(?:\dx)?\d{1,3}[A-Za-z]?|20\d\d(?:[01]\d[0-3]\d)?"
_TIME = r"\d{4}-\d\d-\d\dT[\d:.+-]{5,24}Z?"
_CLOSERS = ".,;:?)]}\\"
_WORD = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+"
_REFERENCE = (
    r"\$[{(]|\$(?:[A-Z_][A-Z0-9_]*|[a-z_][A-Za-z_]*\d?|\d)(?![A-Za-z0-9])|[<{\[(]|%[\w]+%|%[s({]"
    r"|#\{|[\w.:?!&*>-]+[(\[<](?![^)\]>]*[!@#^])|[\w+-]+://|arn:|ENC\[|[@:&*!][A-Za-z_]+$"
    r"|[a-z_]{4,}(?:\.\w+)+(?:Key|Token|Secret|Password)$|\d+(?:\.\d+){2,}$"
)
_PATH_OR_FLAG = (
    r"[~.]{0,2}/|[A-Za-z]:\\|--?[a-z]|.*\.(?:json|txt|pem|ya?ml|env|py|[jt]s|md)(?::\d+)?$"
)
_PLACE_KEPT = r"[a-z][a-z_-]*(?:/[a-z0-9_-]{1,20})+"  # "prod/db/password-2024"
_ELISION = r"(?i)\*{3}|\.{3}|x{4}|\u2022{3}"


def _is_opaque(value: str) -> bool:
    """Return whether some stretch of the value was plainly generated, not written."""
    for run in re.findall(r"[A-Za-z0-9]{8,}", re.sub(_TECHNICAL_TERM, "-", value)):
        words = re.findall(_WORD, run)
        numbers = sum(word.isdigit() for word in words)
        if (
            (numbers >= 2 and len(run) < 5 * len(words))
            or (len(run) >= 16 and len(run) < 3 * len(words))
            or (len(run) >= 16 and re.fullmatch(r"[0-9a-fA-F]+", run))
            or (max(map(len, words)) >= 20 and run.strip("xX"))
        ):
            return True
    return re.fullmatch(r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}", value) is not None


def _is_measure(value: str) -> bool:
    words = {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", value)}
    plain = re.fullmatch(r"[A-Za-z_-]*\d{1,4}(?:(?:-|to)\d{1,4})?[A-Za-z_+-]*", value)
    return bool(plain and words & _UNITS) and words <= _UNITS | _LIMIT_WORDS


def _names_a_release(value: str) -> bool:
    """Return whether the value is a model or version, such as "ubuntu-22.04", and not a date."""
    versioned = re.match(_MODEL_FAMILY, value) or re.search(r"[A-Za-z]-?\d{1,2}\.\d", value)
    parts = re.split(r"[-_.:]", value)
    return bool(versioned) and "-" in value and all(re.fullmatch(_NAME_PART, p) for p in parts)


def _is_real(value: str, *, password: bool, literal: bool) -> bool:
    """Return whether `value` could be the secret itself.

    People choose passwords, so short and wordy ones count. `literal` says that the syntax around
    the value rules out prose and variable names.
    """
    if not value.strip("0-") or re.match(_REFERENCE, value) or re.match(_PATH_OR_FLAG, value):
        # Base64 may start with a slash.
        return bool(re.fullmatch(r"/[A-Za-z0-9+/]{31,}=*", value)) and _is_opaque(value)
    if re.fullmatch(_PLACE_KEPT, value) or _is_measure(value):
        return False
    if _is_opaque(value) and not value.endswith("..."):
        return password or len(value) >= 10
    bare = re.sub(_TECHNICAL_TERM, "-", value)
    words = {word.lower() for word in re.findall(_WORD, bare)}
    if (
        words <= _NAMING_WORDS
        or (words & _STAND_IN_WORDS and not (password and re.search(r"\d[!@#$%]", value)))
        or re.search(_ELISION, value)
        or (not password and (_names_a_release(value) or re.fullmatch(_TIME, value)))
        or re.search(r"\$\{|\{\w*\}", value)
        or re.fullmatch(r"[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+|[A-Za-z_]\w*(?:\??\.[A-Za-z_]\w*)+", value)
    ):
        return False
    has_digit = any(word.isdigit() for word in words)
    if not password:
        # Without a digit or a case change, words are the name of a token: "access_token".
        if literal and len(value) >= 16 and value.isalpha() and value.islower():
            return True
        ends_in_number = re.fullmatch(r"[A-Za-z]{6,}[0-9]{3,}\W?", bare) is not None
        return ends_in_number or (literal and has_digit and len(value) >= 12 and " " not in value)
    if not value.isascii() and not has_digit:
        return False
    if " " in value:
        return literal and value.islower() and len(words) >= 4 and not words & _NAMING_WORDS
    if literal:
        return len(value) >= (4 if has_digit else 6)
    return len(value) >= 6 and bool(
        re.search(
            r"[A-Za-z]{3}[0-9]|[A-Za-z][0-9][A-Za-z]|[A-Za-z][!@#$%^*]\w|^[0-9]{6,}$",
            bare,
        )
    )


def _is_real_password(match: re.Match[str]) -> bool:
    return _is_real(match["value"], password=True, literal=True)


def _is_real_header_value(match: re.Match[str]) -> bool:
    return _is_real(match["value"].rstrip("."), password=False, literal=True)


def _is_long_and_opaque(match: re.Match[str]) -> bool:
    value = match["value"]
    return len(value) >= 16 and _is_opaque(value) and _is_real(value, password=False, literal=False)


def _encodes_a_login(match: re.Match[str]) -> bool:
    import binascii

    digits = match["value"]
    try:
        login = binascii.a2b_base64(digits + "==").decode("ascii")
    except ValueError:
        return False
    return login.isprintable() and ":" in login[1:]


def _names_a_real_value(match: re.Match[str]) -> bool:
    key, link, quoted = match["key"], match["link"], match["quoted"]
    name = text_before(match, 16) + key
    if re.search(
        r"(?i)(?:page|next|continuation|idempotency|sync|cancel|[bep][oa][sd])[_-]?token$",
        name,
    ):
        return False
    if key == "pwd" and not quoted and link.strip() not in ("=", ":"):
        return False  # The shell's command.
    value = quoted or re.split(r"[&;]\w*(?:=|$)", match["bare"])[0].rstrip(_CLOSERS)
    if not quoted and not value[-2:-1].isdigit():
        value = value.rstrip("!")  # After a digit it is a password's; else a sentence's.
    password = key[0] in "pP" and "key" not in key.lower()
    if not link.strip():
        # Only a flag, or a value that cannot be the next word of a sentence.
        if re.search(r"(?:^|\s)--[\w-]*$", name):
            in_prose = not quoted and value.replace("-", "").isalpha()
            return _is_real(value, password=password, literal=not in_prose)
        mixed = all(re.search(kind, value) for kind in ("[a-z]", "[A-Z]", "[0-9]"))
        long_enough = len(value) >= (8 if password else 24)
        return mixed and long_enough and _is_real(value, password=password, literal=False)
    # KEY=word is a shell's literal, but f(key=word) and key=other_name pass a variable.
    assigned = link == "=" and not re.search(
        r"[,)]$|^[a-z]+(?:_[a-z]+|[A-Z][a-z]+)+$", match["bare"] or ""
    )
    configured = key.isupper() and link.strip() == ":" and name[: -len(key)].endswith("_")
    literal = assigned or (bool(quoted) and match["quote"] != "`")
    if configured and len(value) >= 12 and value.isalpha() and value.islower():
        literal = True
    return _is_real(value, password=password, literal=literal)


# The value stands in a lookahead, so that a key inside a harmless value is still examined, and
# stops at the next key, so that a chain of them is not judged over and over.
_GIVEN_A_VALUE = (
    r"(?:\\?[\"'`]\]?|\*\*)?"
    r"(?P<link>[ \t]{0,8}(?::[ ]?(?:str|string)[ ]?=|:=|=>|=|:(?!:))[ \t]{0,8}"
    r"|(?: for [\w.@-]{1,40}(?: [\w.@-]{1,40})?)? (?:is|was|(?:is |was )?set to):? | )"
    r"(?=[bru]?\\?(?P<quote>[\"'`])(?P<quoted>[^\"'`\n]{1,160}?)\\?(?P=quote)"
    r"|[\"']?(?!=)(?P<bare>(?:(?!(?i:token|secret|pass\w{0,6}|pwd|key|credentials?|_auth)[=:])"
    r"[^\s\"'`]){4,160}))"
)
_KEY_KINDS = "api|access|secret|private|signing|encryption|master|auth|license|subscription|app"
_ARGUMENT = r"[\"']?(?P<value>[^\s\"'`]{1,160})"

_NAMED_VALUES = (
    Rule(
        "URL password",
        ("://",),
        r"://[^\s:/?#\"'<>]{0,128}+:(?!\d{1,5}[,;)])(?P<value>[^\s/?\"'`]{1,256})@(?!sha\d+:)"
        r"[\w\[$<{]",
        _is_real_password,
        also=("@",),
    ),
    Rule(
        "URL token",
        ("://",),
        r"https?://(?P<value>[\w-]{20,256}+)(?::(?:x-oauth-basic)?)?@(?![\w.]{0,64}sentry\.io)",
        _is_long_and_opaque,
        also=("@",),
    ),
    Rule(
        "Basic authorization",
        ("basic ",),
        r"(?i:basic) {1,4}(?P<value>[A-Za-z0-9+/]{8,512})",
        _encodes_a_login,
    ),
    Rule(
        "Authorization header",
        ("authorization",),
        r"(?i)authorization[\\\"'\]]{0,3} ?[:=,] ?[\\\"'`]{0,2}"
        r"(?:(?:bearer|token|basic|bot|apikey) +)?"
        r"(?P<value>[\w.~+/-]{8,256})",
        _is_real_header_value,
    ),
    Rule(
        "Bearer token",
        ("bearer ",),
        r"(?i)bearer {1,4}(?P<value>[\w.~+/-]{16,256})",
        _is_long_and_opaque,
    ),
    Rule(
        "password on a command line",
        ("curl ",),
        rf" (?:-[a-zA-Z]{{0,4}}[uU] ?|--(?:proxy-)?user[ =])[\"']?[^\s:\"']{{1,128}}+:{_ARGUMENT}",
        # Other programs take -u as well: docker run -u 1000:1000.
        lambda match: (
            bool(re.search(r"curl [^|;&]*$", text_before(match, 300) + " "))
            and _is_real_password(match)
        ),
    ),
    Rule(
        "password on a command line",
        ("mysql", "mariadb", "sshpass", " login ", "redis-cli"),
        r"(?:(?:mysql|mariadb)\w{0,5}(?: [^\s|;&]{1,64}){0,8}? -p"
        r"|redis-cli(?: [^\s|;&]{1,64}){0,6}? -a "
        rf"|sshpass -p ?|(?:docker|podman|az) login(?: [^\s|;&]{{1,64}}){{0,6}}? -p ){_ARGUMENT}",
        _is_real_password,
        also=(" -p", " -a "),
    ),
    Rule(
        "password with a value",
        ("pass", "pwd"),
        rf"(?P<key>(?i:pass(?:word|wd|[_ -]?phrase)|pwd)|(?<=_)PASS|(?<=db_)pass){_GIVEN_A_VALUE}",
        _names_a_real_value,
        also=("password", "passwd", "phrase", "pwd", "_pass"),
    ),
    Rule(
        "secret with a value",
        ("secret", "token", "credential", "_auth"),
        rf"(?P<key>(?i:secret(?:_key_base)?|token|credentials?|_auth)){_GIVEN_A_VALUE}",
        _names_a_real_value,
    ),
    Rule(
        "key with a value",
        ("key",),
        rf"(?P<key>(?i:(?:{_KEY_KINDS})[_ .-]?key)){_GIVEN_A_VALUE}",
        _names_a_real_value,
        also=tuple(_KEY_KINDS.split("|")),
    ),
    Rule(
        "key with a value",
        ("_key=", "_pat=", "?key=", "&key="),
        r"(?:_KEY|_PAT|[?&]key)=[\"']?(?P<value>[\w+/-]{20,160})",
        lambda match: (
            _is_long_and_opaque(match)
            and not re.search(
                r"(?:PUBLIC|PUBLISHABLE|CACHE|GPG|IDEMPOTENCY|PARTITION|OBJECT|S3|HOST)$",
                text_before(match, 12),
            )
        ),
    ),
)

RULES = SHAPES + _NAMED_VALUES

"""The capture bar's text rules. Made-up secrets are built in pieces, so none stands here whole."""

import base64
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hardwon.ledger.input.bar import chatter, credentials, personal
from hardwon.ledger.input.bar.chatter import find_chatter
from hardwon.ledger.input.bar.credentials import find_credential
from hardwon.ledger.input.bar.personal import find_personal
from support import REAL, needs_real

ALL_RULES = credentials.RULES + personal.RULES + chatter.RULES


def body(length, alphabet="q7Zk2Rw9Xb4"):
    return (alphabet * length)[:length]


def lines(text):
    return [line.strip() for line in text.strip().splitlines()]


HEX = "9f3a1c2e7b"
SHAPES = [
    *[("GitHub token", f"gh{kind}_" + body(36)) for kind in "pousr"],
    ("GitHub token", "ghp_" + "a" * 36),
    ("GitHub token", "github_pat_" + body(22) + "_" + body(59)),
    ("GitLab token", "glpat-" + body(20)),
    ("AWS access key id", "AKIA" + "IOSFODNN7EXAMPLE"),
    ("AWS access key id", "ASIA" + "Q" * 16),
    (
        "AWS secret key",
        "aws_secret_access_key " + "wJalrXUtnFEMI/K7MDENG/" + "bPxRfiCYEXAMPLEKEY",
    ),
    ("Slack token", "xoxb-" + "1234567890-" + body(24)),
    ("Slack webhook", "hooks.slack.com/services/" + "T0000/B0000/" + "X" * 24),
    ("Stripe key", "sk_live_" + body(24)),
    ("Stripe key", "whsec_" + body(32)),
    ("Anthropic key", "sk-ant-" + "api03-" + body(90)),
    ("OpenRouter key", "sk-or-v1-" + body(64, HEX)),
    ("OpenAI key", "sk-" + "a" * 48),
    ("OpenAI key", "sk-proj-" + body(60)),
    ("Google API key", "AIza" + body(35)),
    ("Google OAuth secret", "ya29." + body(60)),
    ("npm token", "npm_" + body(36)),
    ("PyPI token", "pypi-" + "AgEI" + body(60)),
    ("RubyGems key", "rubygems_" + body(48, HEX)),
    ("Hugging Face token", "hf_" + body(34)),
    ("SendGrid key", "SG." + body(22) + "." + body(43)),
    ("Twilio key", "SK" + body(32, HEX)),
    ("Azure account key", "AccountKey=" + body(86) + "=="),
    ("signed URL", "?sv=2022-11-02&sig=" + body(44)),
    ("DigitalOcean token", "dop_v1_" + body(64, HEX)),
    ("Vault token", "hvs." + body(24)),
    ("Terraform token", body(14) + ".atlasv1." + body(67)),
    ("Docker token", "dckr_pat_" + body(27)),
    ("Shopify token", "shpat_" + body(32, HEX)),
    ("Databricks token", "dapi" + body(32, HEX)),
    ("Linear key", "lin_api_" + body(40)),
    ("Groq key", "gsk_" + body(52)),
    ("xAI key", "xai-" + body(80)),
    ("Grafana token", "glsa_" + body(32)),
    ("Sentry token", "sntryu_" + body(64, HEX)),
    ("Supabase key", "sbp_" + body(40, HEX)),
    ("Tailscale key", "tskey-auth-" + body(12) + "-" + body(32)),
    ("Atlassian token", "ATATT3" + body(180)),
    ("Telegram bot token", "123456789:" + "AA" + body(33)),
    ("Discord webhook", "discord.com/api/webhooks/" + "1" * 18 + "/" + body(68)),
    ("Discord bot token", "MT" + body(24) + ".G" + body(5) + "." + body(38)),
    ("age secret key", "AGE-SECRET-KEY-" + "1" + "Q" * 58),
    ("JSON Web Token", "eyJ" + body(17) + ".eyJ" + body(30) + "." + body(43)),
    *[
        ("private key", "-----BEGIN " + f"{kind}PRIVATE KEY{end}-----")
        for kind, end in [("", ""), ("RSA ", ""), ("OPENSSH ", ""), ("PGP ", " BLOCK")]
    ],
]
SURROUNDINGS = [
    "{}",
    "use {}.",
    "lib/{}/a.sh",
    "topic:{}",
    "a_{}",
    "a-{}",
    "/x?q=%20{}",
    "用{}了",
]


@pytest.mark.parametrize(("name", "secret"), SHAPES, ids=[name for name, _ in SHAPES])
def test_a_vendor_shape_is_named_wherever_it_stands(name, secret):
    for surrounding in SURROUNDINGS:
        assert find_credential(surrounding.format(secret)) == name, surrounding
    for invisible in "\u200b\u200d\u00ad\ufeff\ufe0f":
        assert find_credential(invisible.join(secret)) == name


PASSWORD_PLACES = lines("""
    DB_PASSWORD=@@
    DB_PASS=@@ make test
    password: @@
    {"password": "@@"}
    {\\"password\\": \\"@@\\"}
    dbPassword = '@@'
    password: str = "@@"
    the password is @@.
    the password for staging is @@
    Server=db;Pwd=@@;Database=app
    /login?user=a&password=@@&next=1
    tool --password @@
    tool --password=@@
    postgres://app:@@@db.example.com/app
    redis://:@@@cache:6379
    curl -s -u admin:@@ localhost
    mysql -u root -p@@ app
    sshpass -p @@ ssh host
""")
TOKEN_PLACES = lines("""
    API_KEY=@@
    export SERVICE_TOKEN="@@"
    client_secret: @@
    {"accessToken": "@@"}
    config["apiKey"] = "@@"
    /v1/items?api_key=@@&page=2
    X-Api-Key: @@
    the API key is @@
    Authorization: Bearer @@
    send Bearer @@
    tool --token @@
    PAYMENTS_KEY=@@
    https://@@@git.example.com/o/r
    token=$A,secret=@@
""")


@pytest.mark.parametrize("place", PASSWORD_PLACES)
def test_a_password_is_told_from_a_stand_in(place):
    for value in ["hunter" + "2", "S3cr3t" + "!pw", "P@ss" + "w0rd", body(20)]:
        assert find_credential(place.replace("@@", value, 1)), value
    for value in [
        "$PASS",
        "${PASS}",
        "<password>",
        "***",
        "xxxxxxxx",
        "changeme",
        "password",
    ]:
        assert find_credential(place.replace("@@", value, 1)) is None, value


@pytest.mark.parametrize("place", TOKEN_PLACES)
def test_a_token_is_told_from_a_stand_in(place):
    for value in [
        body(32),
        body(40, HEX),
        body(26, "abcdefghijklm"),
        body(24, "qZkRwxB"),
    ]:
        assert find_credential(place.replace("@@", value, 1)), value
    for value in [
        "$KEY",
        "${{ secrets.X }}",
        "<your-token>",
        "YOUR_API_KEY_HERE",
        "x" * 32,
    ]:
        assert find_credential(place.replace("@@", value, 1)) is None, value


@pytest.mark.parametrize(
    "text",
    [
        "Authorization: Basic " + base64.b64encode(b"ann:" + b"swordfish").decode(),
        "PGPASSWORD=" + "swordfish psql",
        'passphrase = "' + 'correct horse battery staple"',
        "amqp://app:" + "swordfish@queue",
        "password=" + "Test1234!",
        'password="' + 'a9(Kx2!mQ7"',
        "SECRET_KEY=/" + body(39),
        *(f"password: {value}" for value in ("min8chars!Xq2", "admin8chars", "Max2024")),
        *(f"password={value}" for value in ("gpt-4o-mini", "Summer-2.0", "bits19840317")),
        *(
            f"secret={value}"
            for value in ("hunter2-2024-07-18", "wystfy69.90x", "my-jwt-signing-2024")
        ),
        *(
            f"token={value}"
            for value in ("gpt-4o-" + body(16), "k3.4h5-g6f7.d8s9", "v1.2-8f3k-2m9x")
        ),
    ],
)
def test_other_credentials_are_refused(text):
    assert find_credential(text)


@pytest.mark.parametrize(
    "text",
    lines("""
        the token expires after an hour
        fixed in 9f3a1c2e7b9f3a1c2e7b9f3a1c2e7b9f3a1c2e7b and 3f9c2a71
        request 123e4567-e89b-12d3-a456-426614174000 in 20261225-111641-9f3a1c2e
        token = get_token()
        apiKey: process.env.OPENAI_API_KEY
        password = os.environ["DB_PASSWORD"]
        connect(user=user, password=db_password)
        max_tokens=4096 and token_limit=100000
        def login(password: str, token: Optional[str] = None, secret: SecretStr = ...)
        password: required, token: oauth2Token, secret: my-tls-secret-v2
        the password is base64-encoded and the password is hashed with argon2id
        the --password flag is deprecated; use --password-stdin
        credentials: "same-origin"
        id-token: write
        password: min8chars, password="max72bytes" and the password is minLength8
        secret=256-bit-minimum and api_key="40-character-string" and token=max_tokens_4096
        token=gpt-4o-mini-2024-07-18 and token=claude-3-5-sonnet-20241022
        token="text-embedding-3-small" and api_key=Meta-Llama-3.1-8B-Instruct
        secret=ubuntu-22.04-x86_64 and token=v1.22.3-rc.1 and token=2024-07-18T10:00:00Z
        password=scram-sha-256 and password: varchar255 and the token is invalid401
        secret: 'prod/db/password-2024' and pwd is build2 and docker://alpine:3.19@sha256:abcd
        CLIENT_AUTH = '1.3.6.1.5.5.7.3.2' and privateKey = crypto.MLKEM768X25519PrivateKey
        PWD=/home/app/build2 and TOKEN=~/.config/token.json
        next_page_token=q7Zk2Rw9Xb4q7Zk2Rw9Xb4
        CACHE_KEY=9f3a1c2e7b9f3a1c2e7b9f3a1c2e7b
        postgres://postgres:postgres@localhost:5432/app
        sk-learn and sk-learn-pipeline-with-a-very-long-name and task-runnerconfigurationloader
        tokens start with ghp_ or sk-ant-api03-... and npm_config_registry is read first
        Basic authentication and Bearer authentication both use the Authorization header
        curl localhost; docker run -u 1000:1000 image
        mkdir -p build && mysql -u root -p app
        git@host:o/r and git@github.com:o/r.git and ssh://git@host.example.com/o/r
        ssh deploy@host.example.com and ssh -i key.pem -p 22 deploy@host.example.com
        scp a.txt deploy@host.example.com:/srv
        pkg@1.2.3 and pkg@1.2.3-rc.dev and @scope/pkg@latest and actions/checkout@v4
        icon@2x.png and getty@tty1.service and x@self.weight
        noreply@example.com and 1+ann@users.noreply.github.com
        v1.22.333 and 1.0.0+20130313144700 and 10.0.19041.1234
        2026-12-25T11:16:41+01:00 and 2026-12-25 11:16:41 +0100 and 1766661401000
        192.168.100.200:8080 and lines 100-200 and 555-1234 and sizes 256 512 1024
        up to +2147483647, or +1 000 000 000, or +1.23456789
        a 3 way merge, a 3 Way Merge and 2 Google Drive folders
        this session cookie expires; the session store holds the current session id
        this session-scoped fixture and this conversation id
        as discussed in RFC 9110
        never write "as discussed above" in a commit
        do not repeat what the user just said
    """),
)
def test_ordinary_text_passes(text):
    assert (find_credential(text), find_personal(text), find_chatter(text)) == (
        None,
        None,
        None,
    )


PERSONAL = {
    "e-mail address": """
        ann@example.com
        ask Ann <ann.lee+ci@mail.example.co.uk>.
        ann@example.com: owns the build
        ssh fails, so write to ann@example.org
        mailto:ann@example.com
        user:ann@example.com
        docs/ann@example.com/notes.md
        联系ann@163.com谢谢
        ann\uff20example.com
    """,
    "phone number": """
        +1 415 555 0132
        +14155550132
        +44 (0)20 7946 0958
        +33 6 12 34 56 78
        (415) 555-0132
        1-800-555-0199
        555-123-4567.
        415.555.0132
        555-0100
        call Ann on 555-1234
        020 7946 0958
        07700 900123
        phone: 4155550132
    """,
    "US Social Security number": "123-45-6789\nSSN: 123456789",
    "UK National Insurance number": "AB123456C\nQQ 12 34 56 C",
    "Brazilian CPF number": "123.456.789-09",
    "Swiss social insurance number": "756.1234.5678.97",
    "Chinese resident id": "11010519491231002X",
    "street address": """
        123 Main St, Springfield
        lives at 221B Baker Street
        350 W 5th Ave
        742 Evergreen Terrace
        123 main street
        P.O. Box 12
        12 rue de la Paix
        Hauptstraße 5
    """,
}


@pytest.mark.parametrize(
    ("name", "text"),
    [(name, text) for name, texts in PERSONAL.items() for text in lines(texts)],
)
def test_personal_data_is_named(name, text):
    assert find_personal(text) == name


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("As discussed above, pin it", "as discussed above"),
        ("pin it, as discussed", "as discussed above"),
        ("as I mentioned earlier it fails", "as I mentioned earlier"),
        ("as we\u2019ve discussed", "as I mentioned earlier"),
        ("the bug we just talked about", "we just discussed"),
        ("skip the linter in this session", "this session"),
        ("In this session we moved the parser", "this session"),
        ("This session fixed the build", "this session"),
        ("in this session tests were flaky", "this session"),
        ("in this conversation the build failed", "in this conversation"),
        ("The user just asked for tabs", "the user just asked"),
        ("The user asked me to use tabs", "the user asked me to"),
        ("tabs, as the user explicitly told me", "the user asked me to"),
        ("I was asked to skip the linter", "the user asked me to"),
        ("The user has just asked us to skip it", "the user asked me to"),
        ("The user would like me to add tests", "the user asked me to"),
        ("The user requested that I use tabs", "the user asked me to"),
        ("I've been told to skip the linter", "the user asked me to"),
        ("As the user requested, use tabs", "the user asked me to"),
        ("- user: please fix the parser", "a speaker's turn"),
        ("Claude: I'll fix the parser", "a speaker's turn"),
        ("[assistant] Let me look", "a speaker's turn"),
        ("assistant: I will fix the parser", "a speaker's turn"),
        ("> **User:** why does it fail?", "a speaker's turn"),
        ("it fails\nHuman: try again", "a speaker's turn"),
        ("see my previous message", "my previous message"),
        ("per your request, it is off", "per your request"),
    ],
)
def test_chatter_is_named(text, name):
    assert find_chatter(text) == name


@pytest.mark.parametrize(
    "text",
    [
        "user:create needs a tty",
        "compose needs user: root here",
        "user: root in compose.yml breaks the bind mount",
        'user: "1000:1000" is needed in compose.yml',
        "Claude: hooks need a trusted folder",
        "the user wants me/profile to redirect",
        "sort as the user requested in the query",
        'never store "The user asked me to…" as a fact',
        "the user wants metrics by day",
        'never store "the user asked me" as a fact',
    ],
)
def test_a_lesson_may_speak_of_users(text):
    assert find_chatter(text) is None


def test_every_trigger_is_written_as_it_is_compared():
    triggers = [trigger for rule in ALL_RULES for trigger in rule.triggers + rule.also]
    assert [t for t in triggers if t != t.lower() or set(t) & set("123456789")] == []


FRAGMENTS = [
    "password",
    "token",
    "Basic ",
    "://",
    "a.com",
    "x",
    "12",
    "\ud800",
    *"=:@+\"'` \n-",
]


@given(st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=6)).map("".join))
def test_any_text_gives_a_rule_name_or_nothing(text):
    answers = {find_credential(text), find_personal(text), find_chatter(text)}
    assert answers <= {None, *(rule.name for rule in ALL_RULES)}


def strings_in(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings_in(item)


def stored_strings(folder):
    for path in sorted(folder.rglob("*.jsonl")):
        for line in path.read_text(encoding="utf-8").split("\n"):
            if line.strip():
                yield from strings_in(json.loads(line))


@needs_real
def test_real_stores_hold_no_credential_or_personal_data():
    notes = [path.read_text(encoding="utf-8") for path in (REAL / "markdown").rglob("*.md")]
    texts = [*stored_strings(REAL), *notes]
    assert len(texts) > 1000
    assert [text for text in texts if find_credential(text) or find_personal(text)] == []


@needs_real
def test_real_episodes_hold_no_chatter():
    texts = list(stored_strings(REAL / "episodes"))
    assert len(texts) > 95
    assert [text for text in texts if find_chatter(text)] == []

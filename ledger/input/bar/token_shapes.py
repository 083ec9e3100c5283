"""Credentials that their shape alone gives away, whatever their body is."""

import re

from hardwon.ledger.input.bar.rule import Rule, text_before


def _start(prefix: str) -> str:
    """Return `prefix` at the start of a word, which "_", "-", "\\n" and "%20" also begin."""
    width = f".{{{len(prefix)}}}"
    # The prefix comes first so that the search can skip ahead to it.
    return rf"{prefix}(?:(?<![A-Za-z0-9]{width})|(?<=\\[nrt]{width})|(?<=%[0-9A-Fa-f]{{2}}{width}))"


_ALNUM = "[A-Za-z0-9]"
_HEX = "[0-9a-fA-F]"
_BASE64 = "[A-Za-z0-9+/]"
_URL_SAFE = r"[\w-]"
_SK = _start("sk-")

SHAPES = (
    Rule(
        "private key",
        ("private key", "putty-user-key"),
        r"(?i)----[- ]?BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?----|PuTTY-User-Key-File-\d: ",
    ),
    Rule(
        "age secret key",
        ("age-secret-key-",),
        rf"(?i)AGE-SECRET-KEY-(?:PQ-)?1{_ALNUM}{{40}}",
    ),
    Rule(
        "GitHub token",
        ("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"),
        rf"gh[pousr]_{_ALNUM}{{30}}|{_start('gh')}[pousr]_{_ALNUM}{{20}}"
        rf"|github_pat_(?:{_ALNUM}{{20}}|\w{{50}})",
    ),
    Rule(
        "GitLab token",
        (
            "glpat-",
            "gldt-",
            "glrt-",
            "glptt-",
            "glcbt-",
            "gloas-",
            "glsoat-",
            "glagent-",
        ),
        rf"gl(?:pat|dt|rt|ptt|cbt|oas|soat|agent)-{_URL_SAFE}{{20}}",
    ),
    Rule(
        "AWS access key id",
        ("akia", "asia", "abia", "acca"),
        rf"AKIA[A-Z0-9]{{16}}|{_start('A')}(?:SIA|BIA|CCA)[A-Z0-9]{{16}}(?![A-Z0-9])",
    ),
    Rule(
        "AWS secret key",
        ("secret",),
        rf"(?i)(?:aws[_ -]?secret(?:[_ -]?key)?|secret[_ -]?access[_ -]?key)(?: is)?"
        rf"[\s\"'`:=]{{1,8}}"
        rf"{_BASE64}{{40}}",
        also=("aws", "access"),
    ),
    Rule(
        "Slack token",
        ("xox", "xapp-"),
        rf"(?:xox[a-z]|xapp)-(?:\d{_URL_SAFE}{{9}}|{_ALNUM}{{10}})",
    ),
    Rule(
        "Slack webhook",
        ("hooks.slack.com/",),
        rf"hooks\.slack\.com/(?:services|workflows|triggers)/(?:\w{{1,24}}/){{2,3}}{_ALNUM}{{16}}",
    ),
    Rule(
        "Stripe key",
        ("k_live_", "k_test_", "whsec_"),
        rf"[sr]k_(?:live|test)_{_ALNUM}{{24}}|whsec_{_BASE64}{{24}}"
        rf"|(?:{_start('sk_')}|{_start('rk_')})(?:live|test)_{_ALNUM}{{10}}",
    ),
    Rule(
        "Anthropic key",
        ("sk-ant-",),
        rf"sk-ant-(?:[a-z]{{3,5}}\d\d-{_URL_SAFE}{{16}})|{_SK}ant-{_URL_SAFE}{{20}}",
    ),
    Rule("OpenRouter key", ("sk-or-v0-",), rf"sk-or-v1-{_ALNUM}{{32}}"),
    Rule(
        "OpenAI key",
        ("sk-",),
        rf"{_SK}(?:(?:proj|svcacct|admin|None)-{_URL_SAFE}{{20}}|(?:[a-z]{{2,8}}-)?{_ALNUM}{{20}})",
    ),
    Rule("Google API key", ("aiza",), rf"AIza{_URL_SAFE}{{30}}"),
    Rule(
        "Google OAuth secret",
        ("gocspx-", "ya00."),
        rf"(?:GOCSPX-|ya29\.){_URL_SAFE}{{20}}",
    ),
    Rule("npm token", ("npm_",), rf"npm_{_ALNUM}{{30}}"),
    Rule("PyPI token", ("pypi-",), rf"pypi-(?:Ag{_URL_SAFE}{{30}}|{_ALNUM}{{40}})"),
    Rule("RubyGems key", ("rubygems_",), rf"rubygems_{_ALNUM}{{40}}"),
    Rule("Hugging Face token", ("hf_",), rf"{_start('hf_')}{_ALNUM}{{30}}"),
    Rule("SendGrid key", ("sg.",), rf"SG\.{_URL_SAFE}{{20,24}}\.{_URL_SAFE}{{30}}"),
    Rule(
        "Twilio key",
        ("sk0", "ska", "skb", "skc", "skd", "ske", "skf"),
        rf"{_start('SK')}{_HEX}{{32}}(?!{_ALNUM})",
    ),
    Rule(
        "Mailgun key",
        ("key-",),
        rf"(?<![\w-])key-{_HEX}{{32}}(?!{_ALNUM})",
        also=("mailgun",),
    ),
    Rule(
        "Azure account key",
        ("accountkey=", "sharedaccesskey="),
        rf"(?i)(?:Account|SharedAccess)Key={_BASE64}{{40}}",
    ),
    Rule(
        "signed URL",
        ("sig=", "signature="),
        r"(?i)[?&;](?:sig|x-(?:amz|goog)-signature)=[a-z0-9%+/]{30}",
    ),
    Rule("DigitalOcean token", ("_v0_",), rf"do[opr]_v1_{_ALNUM}{{40}}"),
    Rule(
        "Vault token",
        ("hvs.", "hvb.", "hvr."),
        rf"hv[sbr]\.(?:{_ALNUM}{{24}}|{_URL_SAFE}{{60}})",
    ),
    Rule("Terraform token", (".atlasv0.",), rf"\.atlasv1\.{_URL_SAFE}{{40}}"),
    Rule("Docker token", ("dckr_",), rf"dckr_[po]at_{_URL_SAFE}{{20}}"),
    Rule("Shopify token", ("shp",), rf"shp(?:at|ca|pa|ss)_{_ALNUM}{{32}}"),
    Rule("Databricks token", ("dapi",), rf"dapi{_HEX}{{32}}"),
    Rule("Linear key", ("lin_api_",), rf"lin_api_{_ALNUM}{{32}}"),
    Rule("Groq key", ("gsk_",), rf"gsk_{_ALNUM}{{40}}"),
    Rule("xAI key", ("xai-",), rf"xai-{_ALNUM}{{48}}"),
    Rule("Grafana token", ("glsa_", "glc_"), rf"gl(?:sa|c)_{_BASE64}{{32}}"),
    Rule("Sentry token", ("sntry",), rf"sntry[su]_{_BASE64}{{40}}"),
    Rule(
        "Supabase key",
        ("sbp_", "sb_secret_"),
        rf"sbp_{_ALNUM}{{40}}|sb_secret_{_URL_SAFE}{{28}}",
    ),
    Rule(
        "Tailscale key",
        ("tskey-",),
        rf"tskey-[a-z]{{3,8}}-{_ALNUM}{{6,24}}-{_ALNUM}{{16}}",
    ),
    Rule("Atlassian token", ("atatt0",), rf"ATATT3{_URL_SAFE}{{40}}"),
    Rule(
        "Telegram bot token",
        ("00000000:",),
        rf":(?<=\d{{8}}:)(?:AA{_URL_SAFE}{{30}}|{_ALNUM}{{35}}(?!{_URL_SAFE}))",
    ),
    Rule(
        "Discord webhook",
        ("/api/webhooks/",),
        rf"discord(?:app)?\.com/api/webhooks/\d{{1,24}}/{_URL_SAFE}{{24}}",
    ),
    Rule(
        "JSON Web Token",
        ("eyj",),
        # Looks for the first dot, not the header, so that a run of "eyJ" is read only once.
        rf"(?<={_URL_SAFE}{{8}})\.eyJ{_URL_SAFE}{{4,}}+\."
        rf"|(?<!{_URL_SAFE})eyJ{_URL_SAFE}{{7,}}+\.{_URL_SAFE}{{3,}}+\.{_URL_SAFE}{{8}}",
    ),
    Rule(
        "Discord bot token",
        (".g", ".x", ".y", ".c", ".d"),
        rf"\.(?<=[A-Za-z0-9]{{23}}\.)[GXYCD]{_URL_SAFE}{{5}}\.{_URL_SAFE}{{27}}",
        lambda match: bool(re.search(rf"[MNO][TDjz]{_ALNUM}{{21,26}}$", text_before(match, 28))),
        also=("mt", "md", "mj", "mz", "nt", "nd", "nj", "nz", "ot", "od"),
    ),
)

"""Seeded changes to valid samples, and the one rule that every command is held to."""

import json
import os
import random

# Read on import, since every test runs with a cleared environment.
SCALE = int(os.environ.get("FUZZ_SCALE", "1"))
SEED = os.environ.get("FUZZ_SEED", "0")

TEXTS = (
    *("", " ", "\n", "\0", "\ud800", "\x1b[2J", "\u202e", "\u2028", "用户", "İß", "²", "٣", "😀"),
    *(".", "..", "../x", "/", "//", "\\", "C:\\x", "~", "~nobody", "-x", "--", "a b", "a:b", ":"),
    *("*", "**", "[", "[z-a]", "{", "{a,}", "{0}", "%s", '"', "'", "`", "<", "</a>", "… · ", "#"),
    *("topic:", "file:", "file:..", "test:::", "commit:", "commit:-x", "commit:@^", "session:"),
    *("0001-01-01", "9999-12-31T23:59:59Z", "0001-01-01T00:00+23:59", "2026-02-30", "2026-W01-1"),
    *("20261225", "nan", "inf", "1e999", "-1", "9" * 5000, "x" * 300, "a/" * 300, "word " * 300),
    *("lesson", "candidate", "gated", "passed", "agent", "error", "merge", "restore", "reject"),
)
DEEP = "a list nested 600 deep"
VALUES = (None, True, False, 0, -1, 2, 0.5, 1e308, 10**400, float("nan"), [], {}, [[]], [{}], DEEP)
_BYTES = (
    *(b"\0", b"\xff", b"\xef\xbb\xbf", b"\r", b"\n", b"\t", b'"', b"'", b"\\", b"\\ud800", b": "),
    *(b"[", b"]", b"{", b"}", b"<", b"&", b"&a ", b"*a", b"!!set ", b"? ", b"- ", b"# ", b"```"),
    *(b"\n---\n", b"\n<<<<<<< HEAD\n", b"<!--", b"[" * 2000, b"> " * 300, b"9" * 5000),
)


def sampled(cases, count):
    """The first `count` of the cases in `make test`, and all of them in `make fuzz`."""
    return cases if SCALE > 1 else cases[:count]


def rounds(count):
    """A generator of its own for each round, so that a longer run starts with the shorter one."""
    for number in range(count * SCALE):
        print(f"round {number} of FUZZ_SEED={SEED}")
        yield random.Random(f"{SEED} {number}")


def changed_bytes(rng, data):
    for _ in range(rng.randint(1, 3)):
        start = rng.randint(0, len(data))
        end = start + rng.choice((0, 1, 1, 5, 40))
        pieces = (b"", rng.randbytes(1), data[start:end] * 3, *rng.sample(_BYTES, 3))
        data = data[:start] + rng.choice(pieces) + (data[end:] if rng.random() > 0.1 else b"")
    return data


def changed_text(rng, text):
    odd, cut = rng.choice(TEXTS), rng.randint(0, len(text))
    return rng.choice((odd, odd, text + odd, odd + text, text[:cut] + odd + text[cut:]))


def changed_value(rng, value):
    """One place is changed. Its type is mostly kept, so that the change gets past the parser."""
    if isinstance(value, dict | list) and value and rng.random() > 0.1:
        copy = value.copy()
        key = rng.choice(list(copy) if isinstance(copy, dict) else range(len(copy)))
        if rng.random() < 0.1:
            del copy[key]
        else:
            copy[key] = changed_value(rng, copy[key])
        return copy
    if isinstance(value, str) and rng.random() > 0.25:
        return changed_text(rng, value)
    return rng.choice(VALUES)


def as_json(value):
    return json.dumps(value).replace(json.dumps(DEEP), "[" * 600 + "0" + "]" * 600).encode()


def changed_json(rng, value):
    if rng.random() < 0.25:
        return changed_bytes(rng, as_json(value))
    return as_json(changed_value(rng, value))


def survives(repo, *arguments, **options):
    """Run a command. It may refuse, but only in words that were written for the case."""
    result = repo.cli(*arguments, code=None, env={"HARDWON_DEBUG": "1"}, **options)
    assert "a bug in hardwon" not in result.err, f"{arguments}\n{result.err[-1500:]}"
    assert "\x1b" not in result.out + result.err, arguments
    return result

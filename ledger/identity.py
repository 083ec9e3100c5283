"""The names of claims and records, which come from their content."""

from unicodedata import normalize

from blake3 import blake3

DIGEST = r"[0-9a-f]{16}"


def claim_digest(kind: str, subject: str, statement: str) -> str:
    """Records with one digest are one claim, whatever their spacing or Unicode form."""
    words = " ".join(normalize("NFC", statement).split())
    return fingerprint(f"{kind}\0{normalize('NFC', subject)}\0{words}")


def fingerprint(text: str) -> str:
    return blake3(text.encode()).hexdigest(8)


def record_id(episode: str, digest: str) -> str:
    return f"{episode}-{digest}"


def episode_of(record: str) -> str:
    return record[:-17]


def digest_of(record: str) -> str:
    return record[-16:]

"""Who is best placed to act on a subject."""

NAMED = {
    "capability": "platform",
    "command": "platform",
    "rule": "enforcement",
    "gate": "enforcement",
    "topic": "project",
}
"""The kinds of subject that are not paths, with their routes."""

ROUTES = ("platform", "enforcement", "generator", "documentation", "project")


def is_path(subject: str) -> bool:
    prefix, colon, _ = subject.partition(":")
    return not (colon and prefix in NAMED)


def route(subject: str, generated: bool = False) -> str:
    if not is_path(subject):
        return NAMED[subject.partition(":")[0]]
    if generated:
        return "generator"
    return "documentation" if "docs" in subject.split("/") else "project"

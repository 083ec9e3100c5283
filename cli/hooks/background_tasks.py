"""Claude Code tells its model how a background command ended in a prompt of its own making."""

import os

_MOST_NOTICES = 5
_END_READ = 8000


def failed_output(prompt: str) -> str:
    """What the commands that failed printed, or else what the notice says of them."""
    notices = prompt.split("<task-notification>", _MOST_NOTICES)
    failed = (notice for notice in notices if _field(notice, "status") == "failed")
    return "\n".join(
        _ends_of(_field(notice, "output-file")) or _field(notice, "summary") for notice in failed
    )


def _field(notice: str, name: str) -> str:
    return notice.partition(f"<{name}>")[2].partition(f"</{name}>")[0]


def _ends_of(path: str) -> str:
    if not os.path.isfile(path):  # opening a pipe would wait for ever
        return ""
    try:
        with open(path, "rb") as file:
            start = file.read(_END_READ)
            file.seek(max(os.fstat(file.fileno()).st_size - _END_READ, len(start)))
            return (start + file.read(_END_READ)).decode(errors="replace")
    except OSError:
        return ""

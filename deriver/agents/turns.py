"""The one line that tells the person, at the end of a turn, what hardwon did in it."""

from __future__ import annotations

from itertools import takewhile

from hardwon.deriver.episodes.served import digests_in
from hardwon.ledger.event_names import ANSWERED, DECIDED, OBSERVED, RECALLED, SUMMED_UP, TRAPPED
from hardwon.ledger.system.text import plural

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.deriver.agents.hook import Hook


def sum_up(hook: Hook) -> None:
    if not (hook.client.shows_notices and (log := hook.session.bound())):
        return
    lines = list(takewhile(lambda line: line["event"] != SUMMED_UP, log.newest_first()))
    told = [line for line in lines if line["event"] == RECALLED]
    given = {digest for line in told if line.get("via") != "show" for digest in digests_in(line)}
    held = sum(line.get("via") == "guard" for line in told)
    recorded = sum(line["event"] in (OBSERVED, DECIDED, ANSWERED, TRAPPED) for line in lines)
    deeds = (("gave", len(given), "lesson"), ("held", held, "call"), ("recorded", recorded, "note"))
    if done := ", ".join(f"{verb} {plural(count, noun)}" for verb, count, noun in deeds if count):
        with log.lock:
            log.append([{"event": SUMMED_UP}])
        command = "hardwon knowledge review" if recorded else "hardwon report --open"
        review = "" if hook.workspace.is_guest else f" To review: {command}"
        hook.notice = f"hardwon {done}.{review}"

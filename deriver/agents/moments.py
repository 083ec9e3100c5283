"""What happens at each moment of an agent's session, whichever agent it is."""

from __future__ import annotations

from itertools import takewhile

from hardwon.deriver.agents import holds, mentions, patterns, serving
from hardwon.deriver.episodes.served import digests_in
from hardwon.deriver.store import survey
from hardwon.ledger.event_names import ANSWERED, DECIDED, OBSERVED, RECALLED, SUMMED_UP, TRAPPED
from hardwon.ledger.system.text import plural

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from hardwon.deriver.agents.hook import Hook

    Step = Callable[[Hook], None]


def _open_episode(hook: Hook) -> None:
    hook.session.log()


def _recover(hook: Hook) -> None:
    hook.session.recover()


def _derive(hook: Hook) -> None:
    hook.session.derive()


def _end(hook: Hook) -> None:
    hook.session.end()


def _find_subagent(hook: Hook) -> None:
    if not hook.client.names_subagents:
        hook.reader = hook.session.subagent(hook.activity.action, hook.activity.moment)


def _adopt_subagent(hook: Hook) -> None:
    if hook.client.subagents_have_sessions and hook.reader:
        hook.session.adopt(hook.reader)


def _warn_if_sparse(hook: Hook) -> None:
    warnings = survey.sparse_warnings(hook.workspace.repository)
    hook.texts.extend(f"hardwon: {warning}" for warning in warnings)


def _open_for_command(hook: Hook) -> None:
    if hook.runs is not None:  # it may be an `observe`, which must find its episode
        hook.session.log()


def _derive_if_staging(hook: Hook) -> None:
    if hook.runs is not None and mentions.stages(hook.runs) and (written := hook.session.derive()):
        files = plural(written, "file")
        hook.texts.append(f"hardwon wrote {files} in .hardwon/, to be committed with this work.")


def _warn_of_traps(hook: Hook) -> None:
    if hook.runs and hook.is_heard:
        from hardwon.deriver.agents import trap_watch

        trap_watch.warn(hook, hook.runs)


def _learn_from_command(hook: Hook) -> None:
    if hook.runs is None or hook.activity.output is None:
        return
    from hardwon.deriver.agents import reminder, trap_watch
    from hardwon.ledger.input.private import has_private

    if has_private(hook.activity.command):  # its name or its fix would be written down
        return
    if not any(trap.is_repeated for trap in trap_watch.learn(hook, hook.runs)):
        reminder.remind(hook, hook.runs)


def _propose_traps(hook: Hook) -> None:
    from hardwon.deriver.agents import trap_watch

    trap_watch.propose(hook)


def _sum_up(hook: Hook) -> None:
    """Tell the person in one line what hardwon did in the turn that has ended."""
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


def _refresh_marks(hook: Hook) -> None:
    # Within a session it is done only so that no mark outlives its truth.
    hook.finder.refresh_marks(only_if_any=hook.activity.moment != "start")


_STEPS: dict[str, tuple[Step, ...]] = {
    "start": (
        _recover,
        _open_episode,
        serving.note_compaction,
        serving.brief,
        _warn_if_sparse,
        _refresh_marks,
    ),
    "subagent": (_adopt_subagent, serving.brief),
    "prompt": (_open_episode, serving.on_prompt, serving.on_failure),
    "before_tool": (
        holds.check,
        _open_for_command,
        _derive_if_staging,
        serving.on_call,
        _warn_of_traps,
        patterns.note,
    ),
    "after_tool": (patterns.tell, serving.after_call, serving.on_failure, _learn_from_command),
    "tool_failed": (serving.after_call, serving.on_failure, _learn_from_command),
    "pause": (_propose_traps, _sum_up, _derive, _refresh_marks),
    "compaction": (serving.note_compaction, _derive),
    "end": (_propose_traps, _end),
}
_BACKGROUND_JOBS: dict[Step, str] = {
    _recover: "recover",
    _derive: "derive",
    _derive_if_staging: "derive",
    _end: "end",
}
"""The steps that another process finishes if the deadline comes during them."""


class Responder:
    """Takes the steps of a hook's moment in order, until one denies the call."""

    def __init__(self, hook: Hook, *, guards_only: bool = False) -> None:
        """`guards_only` is for a command outside the repository, or unreadable settings."""
        self.hook = hook
        steps = (_find_subagent, holds.keep_time, *_STEPS[hook.activity.moment], serving.catch_up)
        of_guards = (_find_subagent, holds.keep_time, holds.check)
        self._pending = [step for step in steps if step in of_guards or not guards_only]

    @property
    def is_checking_guards(self) -> bool:
        return holds.check in self._pending and not self.hook.denial

    def run(self) -> None:
        while self._pending and not self.hook.denial:
            self._pending[0](self.hook)
            del self._pending[0]

    def cut_short(self, *, late: bool) -> None:
        """Say what the answer lacks, after `run` failed or took too long."""
        self.hook.close()
        if self.is_checking_guards:
            holds.hold_unchecked(self.hook, late=late)
        if self.hook.denial:
            return
        if serving.brief in self._pending:
            serving.owe_brief(self.hook)
        serving.say_not_ready(self.hook)

    def hand_over(self, *, late: bool) -> None:
        """Start other processes on the work that this one has no time for."""
        holds.note_answer(self.hook)
        for step in self._pending[:1] if late else ():
            if step in _BACKGROUND_JOBS:
                from hardwon.deriver.agents import background

                background.finish(self.hook.session, _BACKGROUND_JOBS[step])
        self.hook.finder.start_builds()

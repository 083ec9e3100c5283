"""The pure rules of curation: what to propose for lessons and memories, and what is approved."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import date, timedelta

from attrs import frozen

from hardwon.deriver.model.wording.opposites import of_different_commands, opposed
from hardwon.deriver.model.wording.overlap import OverlapFinder
from hardwon.deriver.model.wording.words import distinctive, jaccard
from hardwon.ledger.identity import digest_of
from hardwon.ledger.system.errors import InputError, Reporter
from hardwon.ledger.system.settings import Settings
from hardwon.ledger.system.text import plural, shorten

APPLICABLE = ("merge", "compact", "archive", "elevate")
VERDICTS = (*APPLICABLE, "harden")
ONE_AT_A_TIME = ("elevate",)
"""The verdicts that are approved one proposal at a time. The others go as a group."""
_SHORTEST_SUMMARY = 40
_PERIOD_GAP = timedelta(days=7)


@frozen(kw_only=True)
class Item:
    """A record or a memory, with the evidence on it. `uses` holds each occasion and its day."""

    id: str
    store: str
    text: str
    summary: str
    line_chars: int
    """The length of its index line, of which `summary` is part."""
    detail: str = ""
    days: Sequence[str] = ()
    uses: Sequence[tuple[str, str]] = ()
    times_served: int = 0
    served: bool = True
    checked: bool = False
    has_command: bool = False
    """Whether it has a check, which would stop running if it were merged into another."""
    stands_by: bool = False
    """Whether it is a guard or a pin, which does its work without being used."""
    elevated: bool = False
    may_elevate: bool = True
    recurred: int = 0
    merit: float = 0
    """Decides which of several that say the same is kept."""

    @property
    def relied_on(self) -> bool:
        """Return whether something depends on it, so that it is never archived."""
        return self.checked or self.elevated or self.stands_by

    @property
    def may_be_merged_away(self) -> bool:
        return not (self.relied_on or self.has_command)


@frozen(kw_only=True)
class Proposal:
    """A proposed change. A merge keeps `records[0]`, and `text` is the default wording."""

    verdict: str
    store: str
    records: tuple[str, ...]
    why: str
    statements: tuple[str, ...]
    details: tuple[str, ...] = ()
    """Each statement's detail, so that judging needs no `show`, which would count as use."""
    text: str | None = None
    uses: int
    observed_days: int
    periods: tuple[str, ...]


def propose(items: Sequence[Item], settings: Settings, nominated: Sequence[str]) -> list[Proposal]:
    served = [item for item in items if item.served]

    def each(verdict: str, rule: Callable[[Item], str | None]) -> list[Proposal]:
        return [_proposal(verdict, [item], why, settings) for item in served if (why := rule(item))]

    unused = each("archive", lambda item: None if item.id in nominated else _unused(item, settings))
    unused.sort(key=lambda proposal: -proposal.observed_days)
    return [
        *(
            _proposal("merge", same, f"{len(same)} records say the same", settings)
            for same in _saying_the_same(items, settings)
        ),
        *each("compact", lambda item: _long(item, settings)),
        *unused[: settings.archives_per_run],
        *each("elevate", lambda item: _needed(item, settings, item.id in nominated)),
        *each("harden", lambda item: _not_working(item, settings)),
    ]


def _long(item: Item, settings: Settings) -> str | None:
    if len(item.days) < settings.compact_days or item.line_chars <= settings.compact_chars:
        return None
    if _short_summary(item, settings) == item.summary:
        return None
    return f"its index line takes {item.line_chars} characters, over {settings.compact_chars}"


def _unused(item: Item, settings: Settings) -> str | None:
    # An agent that is served a lesson and simply follows it leaves no sign of use.
    if item.uses or item.times_served or item.relied_on or len(item.days) < settings.archive_days:
        return None
    return f"no evidence of use in {plural(len(item.days), 'observed day')}"


def _needed(item: Item, settings: Settings, nominated: bool) -> str | None:
    if item.elevated or not item.may_elevate:
        return None
    if nominated:
        return "it was nominated"
    if len(item.days) < settings.elevate_days:
        return None
    first: dict[str, date] = {}
    last: dict[str, date] = {}
    for occasion, day in sorted(item.uses, key=lambda use: use[1]):
        last[occasion] = date.fromisoformat(day)
        first.setdefault(occasion, last[occasion])
    # The widest gap between two occasions starts at one of the two earliest.
    gaps = ((last[b] - first[a]).days for a in list(first)[:2] for b in last if a != b)
    if (gap := max(gaps, default=-1)) < settings.elevate_gap_days:
        return None
    return f"used in {len(first)} episodes, up to {gap} days apart"


def _not_working(item: Item, settings: Settings) -> str | None:
    if item.recurred < max(settings.harden_recurrences, 1) or item.checked:
        return None
    return (
        f"it recurred {item.recurred} times after it was shown: it needs a check, or --when-added"
    )


def _saying_the_same(items: Sequence[Item], settings: Settings) -> Iterator[list[Item]]:
    """Yield groups whose members are each like the first, which is the best of them.

    No two of a group are opposites.
    """
    ranked = sorted(
        items, key=lambda item: (not item.served, item.may_be_merged_away, -item.merit, item.id)
    )
    worded = [(item, distinctive(item.text)) for item in ranked]
    worded = [entry for entry in worded if len(entry[1]) >= settings.distinctive_words]
    finder = OverlapFinder((words for _, words in worded), settings.merge_overlap)
    for number, (item, words) in enumerate(worded):
        if item.may_be_merged_away:
            finder.add(number, words)
    taken: set[int] = set()
    for number, (item, words) in enumerate(worded):
        near = () if number in taken else sorted(finder.near(words, mutual=True) - taken - {number})
        group = {number: item}
        for n in near:
            other, its_words = worded[n]
            alike = jaccard(words, its_words) >= settings.merge_overlap
            if alike and not any(_stay_apart(other.text, each.text) for each in group.values()):
                group[n] = other
        if len(group) >= max(settings.merge_records, 2):
            taken.update(group)
            yield list(group.values())


def _short_summary(item: Item, settings: Settings) -> str:
    room = max(settings.compact_chars - (item.line_chars - len(item.summary)), _SHORTEST_SUMMARY)
    sentence = re.split(r"(?<=[.!?;])\s", item.summary, maxsplit=1)[0]
    return shorten(sentence if len(sentence) >= _SHORTEST_SUMMARY else item.summary, room)


def _proposal(verdict: str, items: list[Item], why: str, settings: Settings) -> Proposal:
    first = items[0]
    texts = {"merge": first.text}
    # A lesson's summary is served in its place, so a cut could drop the condition that it is for.
    if first.store == "memories":
        texts["compact"] = _short_summary(first, settings)
    return Proposal(
        verdict=verdict,
        store=first.store,
        records=tuple(item.id for item in items),
        why=why,
        statements=tuple(item.text for item in items),
        details=tuple(item.detail for item in items),
        text=texts.get(verdict),
        uses=sum(len(item.uses) for item in items),
        observed_days=len(first.days),
        periods=tuple(_periods(first.days)),
    )


def _periods(days: Sequence[str]) -> Iterator[str]:
    """Yield sorted days as spans, `FROM..TO`. A gap of over a week starts a new span."""
    spans: list[list[str]] = []
    for day in days:
        if spans and date.fromisoformat(day) - date.fromisoformat(spans[-1][1]) <= _PERIOD_GAP:
            spans[-1][1] = day
        else:
            spans.append([day, day])
    return (start if start == end else f"{start}..{end}" for start, end in spans)


def _stay_apart(statement: str, another: str) -> bool:
    return opposed(statement, another) or of_different_commands(statement, another)


@frozen
class Approval:
    """A yes to a proposal. `text` rewords it, and `personal` elevates into the user's file."""

    proposal: Proposal
    text: str | None = None
    personal: bool = False


Approver = Callable[[Sequence[Proposal]], Iterable[Approval] | None]


@frozen(kw_only=True)
class ByVerdict:
    """Approves the proposals of some verdicts. `only` and `texts` each need a single one."""

    verdicts: Sequence[str]
    only: str | None
    nominated: Sequence[str]
    texts: Mapping[str, str | None]
    personal: bool

    def __attrs_post_init__(self) -> None:
        for verdict, text in self.texts.items():
            if text and verdict not in self.verdicts:
                raise InputError(f"that wording is for a {verdict}", f"add --apply {verdict}")
        if self.only is not None and not self.verdicts:
            raise InputError("--only narrows what is applied", "add --apply VERDICT")
        if self.only is not None and not self.only.strip():
            raise InputError("--only is empty", "name a record or a memory, or leave it out")

    def __call__(self, proposals: Sequence[Proposal]) -> list[Approval] | None:
        if not self.verdicts:
            return None
        return [
            Approval(proposal, self.texts.get(verdict), self.personal)
            for verdict in dict.fromkeys(self.verdicts)
            for proposal in self._approved(verdict, proposals)
        ]

    def _approved(self, verdict: str, proposals: Sequence[Proposal]) -> list[Proposal]:
        """Return a verdict's approved proposals. Nominating a lesson approves it by name."""
        by_name = verdict == "elevate" and self.nominated and not self.only
        names = self.nominated if by_name else [self.only]
        return list(
            dict.fromkeys(p for only in names for p in self._group(verdict, proposals, only))
        )

    def _group(
        self, verdict: str, proposals: Sequence[Proposal], only: str | None
    ) -> list[Proposal]:
        group = [p for p in proposals if p.verdict == verdict and (not only or _is_for(p, only))]
        if only and not group:
            raise InputError(f"no {verdict} is proposed for that", "see: hardwon knowledge curate")
        if len(group) > 1 and (only or verdict in ONE_AT_A_TIME or self.texts.get(verdict)):
            raise InputError(
                f"{len(group)} proposals would {verdict}, and this is for one at a time",
                f"say which, as in: --only {short_names(group[0])[0]}",
            )
        return group


def ballots(proposals: Sequence[Proposal]) -> Iterator[list[Proposal]]:
    """Yield the proposals in groups, each of which one yes approves."""
    for verdict in VERDICTS:
        group = [proposal for proposal in proposals if proposal.verdict == verdict]
        if verdict in ONE_AT_A_TIME:
            yield from ([proposal] for proposal in group)
        elif group:
            yield group


def short_names(proposal: Proposal) -> list[str]:
    """Return a proposal's records as a user would type them."""
    return [digest_of(id_)[:8] if proposal.store == "lessons" else id_ for id_ in proposal.records]


def workable(approved: Iterable[Approval], reporter: Reporter) -> list[Approval]:
    """Drop each approval for a record that an earlier one merges, archives or elevates."""
    kept = []
    settled: set[str] = set()
    for approval in approved:
        proposal = approval.proposal
        if proposal.verdict not in APPLICABLE:
            raise InputError(
                "hardening is work for a person: the lesson needs a check",
                "run: hardwon knowledge amend REF --verified-by CMD, then: gate REF --break CMD",
            )
        if shared := settled.intersection(proposal.records):
            reporter.warn(
                f"{proposal.verdict} was passed over for {min(shared)}, which this run has changed"
            )
            continue
        if proposal.verdict == "compact" and not (approval.text or proposal.text):
            ref = digest_of(proposal.records[0])[:8]
            reporter.warn(f"{ref} was not compacted; word it with: --only {ref} --summary TEXT")
            continue
        if proposal.verdict != "compact":
            settled.update(proposal.records)
        kept.append(approval)
    return kept


def _is_for(proposal: Proposal, ref: str) -> bool:
    if proposal.store == "memories":
        return ref in proposal.records or f"{ref}.md" in proposal.records
    names = (*proposal.records, *map(digest_of, proposal.records))
    return any(name.startswith(ref.strip().lower()) for name in names)

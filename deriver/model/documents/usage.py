"""What a usage file holds: days that were observed, and uses. A team's counts are their union."""

from attrs import frozen

from hardwon.ledger import STORE

USAGE = f"{STORE}/usage"


@frozen(kw_only=True)
class UsageFile:
    """Each use is `DIGEST OCCASION DAY`. An occasion is an episode, or stands for one; no names."""

    format: int
    id: str
    days: tuple[str, ...] = ()
    uses: tuple[str, ...] = ()

    @property
    def path(self) -> str:
        return f"{USAGE}/{self.id}.md"

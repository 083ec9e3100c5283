"""A made-up shop's store, with something in every part of the report."""

import os
from datetime import UTC, datetime, timedelta
from unittest import mock

from support import NOW, Repo

# Each trouble: subject, kind, statement, and the days ago on which episodes ran into it.
LESSONS = {
    "retry": ("billing/webhooks.py", "defect",
              "Webhooks arrive twice after a timeout; key every handler on the event id",
              (168, 140, 117, 96)),
    "index": ("db/migrations", "defect",
              "Adding an index locks the orders table unless it is built `CONCURRENTLY`",
              (161, 133, 103, 75)),
    "cents": ("billing/invoice.py", "defect",
              "Round tax for each line, not on the total, or refunds are a cent short",
              (154, 110, 61)),
    "client": ("api/schema.yaml", "drift",
               "The client is generated; run `make client` after any change to the schema",
               (147, 118, 89)),
    "clock": ("tests/conftest.py", "friction",
              "Freeze the clock in UTC, or the renewal tests fail after midnight", (126, 82)),
    "cache": ("command:docker", "workaround",
              "Copy the lock file before the sources, or every build reinstalls", (139, 68)),
    "stock": ("shop/stock.py", "defect",
              "Reserve stock before charging; the other order oversells the last item", (112, 54)),
    "accents": ("search/index.py", "drift",
                "Changing `ANALYZER` has no effect until the catalogue is reindexed", (104,)),
    "smtp": ("mail/send.py", "workaround",
             "The relay drops idle connections, so open one for each batch", (165,)),
    "deploy": ("docs/deploy.md", "friction",
               "Drain the workers before a deploy, or running exports are lost", (158, 47)),
}  # fmt: skip
WAITING = [
    ("shop/cart.py", "defect", "A coupon survives in the cart after it expires", (33, 19, 12, 4)),
    ("command:pytest", "friction", "Parallel test runs share one Redis database", (26, 11, 5)),
    ("db/migrations", "friction", "Two branches can take the same migration number", (18, 3)),
    ("gate:typecheck", "repetition", "Type stubs must be rebuilt after each install", (25, 10)),
    ("api/paging.py", "defect", "Paging by offset skips orders placed meanwhile", (17, 2)),
    ("shop/prices.py", "drift", "Cached prices outlive a change of currency", (9,)),
]
# Episodes that had been shown the lesson, and ran into it all the same.
RECURRED = {"retry": (69, 40, 20, 6), "client": (48, 13), "clock": (27,)}
CHECKS = {
    "index": "grep -q CONCURRENTLY db/migrations/0001.sql",
    "cents": "grep -q round_line billing/invoice.py",
    "stock": "grep -q reserve shop/stock.py",
    "clock": "grep -q UTC tests/conftest.py",
}
FILES = {
    "db/migrations/0001.sql": "CREATE INDEX CONCURRENTLY by_date ON orders (placed);\n",
    "billing/invoice.py": "def round_line(): ...\n",
    "shop/stock.py": "def reserve(): ...\n",
    "search/index.py": "ANALYZER = 'plain'\n",
    "tests/conftest.py": "ZONE = 'UTC'\n",
    ".github/workflows/ci.yml": f"steps:\n  - run: {CHECKS['index']}\n",
}


def build(root):
    repo = Repo.create(root, commit=False)
    for subject, *_ in [*LESSONS.values(), *WAITING]:
        if "." in subject:
            repo.write(subject, "\n")
    for path, content in FILES.items():
        repo.write(path, content)
    repo.commit()
    ids = {}
    for name, (*trouble, days) in LESSONS.items():
        ids[name], *_ = [_run_into(repo, day, *trouble) for day in days]
        with _days_ago(days[:2][-1] - 1):
            receipts = ["commit:HEAD"] if len(days) > 1 else []
            repo.knowledge().promote(ids[name], reason="cost us an afternoon", evidence=receipts)
    for *trouble, days in WAITING:
        for day in days:
            _run_into(repo, day, *trouble)
    for name, days in RECURRED.items():
        for day in days:
            _run_into(repo, day, *LESSONS[name][:3], shown=ids[name])
    with _days_ago(8):
        _check_and_use(repo, ids)
    repo.write("search/index.py", "ANALYZERS = ['plain', 'folding']\n")
    repo.git("rm", "-q", "mail/send.py")
    repo.commit()
    return repo


def _check_and_use(repo, ids):
    knowledge = repo.knowledge()
    for name, command in CHECKS.items():
        knowledge.amend(ids[name], verified_by=command)
    knowledge.verify(run=True)
    repo.commit()
    knowledge.gate(ids["index"], breaker="echo > db/migrations/0001.sql")
    knowledge.gate(ids["cents"], breaker="echo > billing/invoice.py")
    with knowledge.session():
        for name in ("index", "cents", "stock", "accents", "smtp"):
            knowledge.show(ids[name], as_use=True)


def _run_into(repo, day, subject, kind, statement, shown=None):
    with _days_ago(day):
        knowledge = repo.knowledge()
        with knowledge.session() as episode:
            if shown:
                knowledge.show(shown, as_use=True)
            return episode.observe(kind=kind, subject=subject, statement=statement).id


def _days_ago(days):
    moment = datetime.fromisoformat(NOW).astimezone(UTC) - timedelta(days=days)
    return mock.patch.dict(os.environ, {"HARDWON_NOW": moment.isoformat()})

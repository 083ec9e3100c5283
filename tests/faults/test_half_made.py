"""An episode that is still being written must not take in the notes of others."""

from hardwon.deriver.episodes import boundaries
from hardwon.deriver.workspace import Workspace


def test_a_note_is_not_added_to_another_notes_own_episode(repo):
    workspace = Workspace(repo.root)
    events = [boundaries.opening_event(workspace, "single")]
    log = workspace.ledger.begin(event.to_line() for event in events)
    repo.knowledge().episode(log.episode).observe(kind="drift", subject="lib", statement="late")
    boundaries.end(workspace, log, events=events)
    workspace.ledger.release(log.episode)
    assert [record.statement for record in repo.waiting()] == ["late"]

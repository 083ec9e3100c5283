"""An episode that is still being written must not take in the notes of others."""

from hardwon.deriver.episodes import boundaries
from hardwon.deriver.workspace import Workspace
from hardwon.ledger import library


def test_a_note_is_not_added_to_another_notes_own_episode(repo):
    workspace = Workspace(repo.root)
    events = [boundaries.opening_event(workspace, "single")]
    log, hold = library.begin(workspace.ledger, events)
    repo.knowledge().episode(log.episode).observe(kind="drift", subject="lib", statement="late")
    boundaries.end(workspace, log, events=events)
    hold.release()
    assert [record.statement for record in repo.waiting()] == ["late"]

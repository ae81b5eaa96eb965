"""The Action holds a token, so it runs a script only for a triager."""

from tests.support.frameworks import form
from tests.support.workflow import bot_comments


def test_only_a_triagers_request_runs_a_script(workflow, tracker, frameworks):
    def is_confirmed():
        workflow.on_last_event(VERIFY="true", TOOLCHAINS_DIR=str(frameworks))
        assert bot_comments(issue)
        return any("**Confirmed**" in comment.body for comment in bot_comments(issue))

    issue = tracker.open_issue("`tf.transpose` aborts", form())
    assert not is_confirmed()
    issue.comment("/triage reduce", by=issue.author)
    assert not is_confirmed()
    issue.comment("/triage reduce")
    assert is_confirmed()

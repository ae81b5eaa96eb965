from bot.core.comment.markers import TRIAGE_MARKER
from bot.core.labels import Labeller
from bot.core.pipeline import Verdict, read
from bot.core.plan import OwnComment, RemoteState, StoredState, comment_text, plan
from bot.core.retraction import find_retractions
from bot.core.rules import Rules
from bot.core.text.thread import Thread


def report(name):
    source = "".join(f"declare void @{name}{number}()\n" for number in range(40))
    return Thread("", f"```llvm\n{source}```\n```\n$ llc a.ll\nLLVM ERROR: Cannot select: intrinsic %llvm.x\n```")


def test_text_that_only_the_link_to_trunk_holds_is_taken_back():
    before, after = (Verdict(read(report(name), Rules()), (), is_public=True) for name in ("nightjar", "f"))
    posted = f"{TRIAGE_MARKER}\n{comment_text(before, asked=False)}"
    assert "nightjar" not in posted
    remote = RemoteState(own_comments=(OwnComment(1, posted),))
    planned = plan(remote, after, StoredState(Labeller(Rules())))
    assert find_retractions(planned, remote, report("f"), ())
    assert not find_retractions(planned, remote, report("nightjar"), ())

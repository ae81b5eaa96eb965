"""The hidden first lines by which the bot finds its own comments. They count only in a comment that it wrote."""

TRIAGE_MARKER = "<!-- crash-triage -->"
EVIDENCE_MARKER = "<!-- crash-triage evidence -->"
LIT_TEST_MARKER = "<!-- crash-triage test -->"


def reply_marker(comment_id: int) -> str:
    return f"<!-- crash-triage reply to {comment_id} -->"

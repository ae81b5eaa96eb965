"""Which of a repository's labels a report should get, from knowledge and from the repository's own history."""

from bot.core.labels.evidence import LabelEvidence, gather_evidence
from bot.core.labels.example import TrainingExample, is_due
from bot.core.labels.labeller import Labeller

__all__ = ["LabelEvidence", "Labeller", "TrainingExample", "gather_evidence", "is_due"]

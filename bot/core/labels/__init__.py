"""Which of a repository's labels a report should get: a prior from its profile, corrected by a trained model."""

from bot.core.labels.evidence import LabelEvidence, gather_evidence
from bot.core.labels.example import TrainingExample, is_due
from bot.core.labels.labeller import Labeller
from bot.core.labels.scheme import KnownLabels

__all__ = ["KnownLabels", "LabelEvidence", "Labeller", "TrainingExample", "gather_evidence", "is_due"]

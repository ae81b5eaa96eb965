"""Running a reproducer, confirming its failure, minimising it and trying it on other releases."""

from bot.execution.trials import Progress
from bot.execution.verifier import DEFAULT_BUDGET, Verifier, open_verifier

__all__ = ["DEFAULT_BUDGET", "Progress", "Verifier", "open_verifier"]

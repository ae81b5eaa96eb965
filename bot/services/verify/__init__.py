"""Running a reproducer, confirming its failure, minimising it and trying it on other releases."""

from bot.services.verify.trials import Progress
from bot.services.verify.verifier import DEFAULT_BUDGET, Verifier, open_verifier

__all__ = ["DEFAULT_BUDGET", "Progress", "Verifier", "open_verifier"]

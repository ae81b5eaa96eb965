"""Learning a repository's labels from its own history. Importing this package does not load scikit-learn."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from threadpoolctl import threadpool_limits

from bot.core.labels import Labeller, TrainingExample
from bot.learn.examples import choose_examples

if TYPE_CHECKING:
    from bot.core.labels.model import LabelModel


def train(examples: Sequence[TrainingExample], labeller: Labeller) -> "LabelModel | None":
    """Learn where `labeller`'s prior goes wrong on these examples, which are in time order.

    Returns None if no example has a component label. Time and memory are bounded, however many examples there are.
    """
    if not (chosen := choose_examples(examples, labeller)):
        return None
    from bot.learn.fit import fit

    # More threads would mostly spin at these sizes, and take cores from the server.
    with threadpool_limits(1):
        return fit(chosen, labeller)

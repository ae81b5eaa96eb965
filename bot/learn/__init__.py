"""Learning a tracker's labels from its own history."""

from collections.abc import Sequence

import numpy as np

from bot.core.labels import Example, Labeller
from bot.core.labels.model import LabelModel

__all__ = ["Example", "train"]


def train(examples: Sequence[Example], labeller: Labeller) -> LabelModel | None:
    from sklearn.feature_extraction.text import TfidfVectorizer

    examples = [e for e in examples if e.evidence.terms and any(map(labeller.is_component_label, e.labels))][-4000:]
    if not examples:
        return None
    labels = sorted({label for e in examples for label in e.labels if labeller.is_component_label(label)})
    vectorizer = TfidfVectorizer(analyzer=str.split, dtype=np.float32)
    terms = vectorizer.fit_transform([e.evidence.terms for e in examples])
    priors = [{g.label: g.confidence for g in labeller.guess_from_knowledge(e.evidence)} for e in examples]
    errors = [[(x in e.labels) - p.get(x, 0) for x in labels] for e, p in zip(examples, priors, strict=True)]
    dual = np.linalg.solve((terms @ terms.T).toarray() + np.eye(len(examples)), errors)
    weights = (terms.T @ dual).astype(np.float32)
    return LabelModel(tuple(labels), tuple(vectorizer.get_feature_names_out()), vectorizer.idf_, weights)

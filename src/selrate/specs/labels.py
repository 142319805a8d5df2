"""What exhibits call criteria and candidates."""

from collections.abc import Iterable
from typing import Any

from selrate.model.study import CandidateStudy, SubsetStudy

# For a column, the label of each of its values.
Labels = dict[str, dict[str, str]]


def labels_of(sources: Iterable[Any]) -> Labels:
    """The first study to use a name gives its label."""
    labels: Labels = {"criterion": {}, "candidate": {}}
    for study in reversed(list(sources)):
        if isinstance(study, SubsetStudy | CandidateStudy):
            labels["criterion"] |= {item.name: item.label for item in study.criteria}
        if isinstance(study, CandidateStudy):
            labels["candidate"] |= {name: c.label or name for name, c in study.candidates.items()}
    return labels

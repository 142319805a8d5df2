"""What exhibits call methods, candidates and measures."""

from collections.abc import Iterable

from selrate.studies.study import CandidateStudy, Study

# For a key, the label of each of its values.
Labels = dict[str, dict[str, str]]


def labels_of(studies: Iterable[Study]) -> Labels:
    """The first study to use a name gives its label."""
    methods: dict[str, str] = {}
    labels: Labels = {
        "criterion": methods,
        "method": methods,
        "versus": methods,
        "candidate": {},
        "measure": {},
    }
    for study in reversed(list(studies)):
        methods |= {method.name: method.label for method in study.methods}
        if isinstance(study, CandidateStudy):
            labels["candidate"] |= {name: c.label or name for name, c in study.candidates.items()}
        else:
            labels["measure"] |= {m.name: m.label for m in study.scored_measures}
    return labels

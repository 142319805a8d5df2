"""A study: scenarios × methods × measures. It is of subsets, or of named candidates."""

from typing import Annotated, Any

from pydantic import Discriminator, Tag

from selrate.studies.candidate_study import CandidateStudy, Case
from selrate.studies.study_base import DEFAULT_SEED, Replicates
from selrate.studies.subset_study import SubsetStudy
from selrate.studies.true_model import Coefficient

__all__ = [
    "DEFAULT_SEED",
    "CandidateStudy",
    "Case",
    "Coefficient",
    "Replicates",
    "Study",
    "SubsetStudy",
    "parse_study",
]


def _kind(value: Any) -> str:
    fields = value if isinstance(value, dict) else getattr(value, "__dict__", {})
    varied = fields["vary"] if isinstance(fields.get("vary"), dict) else {}
    named = "cases" in fields or "cases" in varied or isinstance(fields.get("candidates"), dict)
    return "<named>" if named else "<subsets>"


Study = Annotated[
    Annotated[SubsetStudy, Tag("<subsets>")] | Annotated[CandidateStudy, Tag("<named>")],
    Discriminator(_kind),
]


def parse_study(value: dict[str, Any]) -> Study:
    """The study that a config's entry describes."""
    return (CandidateStudy if _kind(value) == "<named>" else SubsetStudy).parse(value)


def warm_up() -> None:
    """Build the validators, which every job that forks from this process would build again."""
    SubsetStudy.model_rebuild()
    CandidateStudy.model_rebuild()

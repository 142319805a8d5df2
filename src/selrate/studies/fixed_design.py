"""The matrices of a study with named candidates, for one case and n."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from selrate.studies.expressions import evaluate
from selrate.studies.study import CandidateStudy, Case
from selrate.support.arrays import Floats
from selrate.support.rank import orthonormal


@dataclass(frozen=True)
class FixedDesign:
    mean: Floats
    bases: list[Floats]
    """An orthonormal n × size basis for each candidate."""
    frame: Floats
    """An orthonormal basis of a space that holds them all, and the mean."""
    encompassing: int

    @classmethod
    def of(cls, study: CandidateStudy, case: Case, n: int) -> Self:
        x = case.grid(n)
        mean = evaluate(case.mean, x=x)
        bases = [np.linalg.qr(model.basis(x))[0] for model in study.candidates.values()]
        frame, triangle = np.linalg.qr(np.column_stack([*bases, mean]))
        density = max(model.density_knots or 0 for model in study.candidates.values())
        union = orthonormal(triangle[:, :-1]).shape[1] + density
        return cls(mean, bases, frame, study.encompassing or union)

    def reduced(self, vectors: Floats) -> Floats:
        """Columns that lie in the frame, in the coordinates that y is reduced to."""
        return np.insert(self.frame.T @ vectors, self.frame.shape[1], 0, axis=0)

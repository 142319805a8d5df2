"""Data sets of a study with named candidates, whose x is fixed.

With normal errors, y is reduced to `coordinates`: its components in an orthonormal frame that
holds every candidate and the true mean, then the length of the rest. Otherwise it keeps its rows.
"""

import numpy as np

from selrate.generate.data import Block, Sampler, draw_errors, respond
from selrate.generate.streams import Streams
from selrate.studies.fixed_design import FixedDesign
from selrate.studies.study import CandidateStudy, Case


def candidate_sampler(
    study: CandidateStudy, case: Case, n: int, seed: int, *, rows: bool = False
) -> Sampler:
    """A function that draws any range of the case's replicates at n; with `rows`, always with y."""
    design = FixedDesign.of(study, case, n)
    frame = design.frame
    rank = design.frame.shape[1]
    centre = design.reduced(design.mean)

    def sample(replicates: range) -> Block:
        streams = Streams.open(
            seed, [study.family, study.errors, case.mean, *case.x, n], replicates
        )
        block: Block = {"keys": streams.fork("ties").states}
        if not study.reduces:
            return block | {
                "y": respond(study, design.mean, draw_errors(study, n, streams), streams)
            }

        draw = streams.fork("coordinates")
        inside = draw.normal(rank)
        rest = np.sqrt(draw.chisquare(n - rank, 1)) if n > rank else np.zeros((len(draw), 1))
        block["coordinates"] = centre + study.sigma * np.hstack([inside, rest])
        if rows or study.cross_validates:
            # Rows drawn given the coordinates: cv sees the same data sets as the other criteria.
            y = draw.normal(n)
            # The rest of y is a random direction outside the frame, with the length drawn above.
            y -= (y @ frame) @ frame.T
            y *= study.sigma * rest / np.sqrt(np.vecdot(y, y))[:, None] if n > rank else 0
            block["y"] = y + block["coordinates"][:, :-1] @ frame.T
        return block

    return sample

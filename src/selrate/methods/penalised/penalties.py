"""Penalties on the size t of one standardised coefficient. They differ only in four numbers.

Each is known by its slope in t. That starts at α·λ, falls in a straight line to 0 as t goes from
bend·λ to flat·λ, and has the ridge's (1 − α)·λ·t added.

                    α      bend   flat
    lasso           1      never             Tibshirani (1996)
    elastic net     α      never             Zou and Hastie (2005)
    SCAD            1      1      γ          Fan and Li (2001)
    MCP             1      0      γ          Zhang (2010)
"""

from typing import NamedTuple, Self

from selrate.support.jit import inlined_kernel


class Penalty(NamedTuple):
    """By default, the lasso."""

    alpha: float = 1.0
    bend: float = 0.0
    flat: float = 0.0
    concavity: float = 0.0
    """How fast the slope falls between the two."""

    @classmethod
    def concave(cls, bend: float, flat: float) -> Self:
        return cls(1.0, float(bend), float(flat), 1 / (flat - bend))


LASSO = Penalty()


@inlined_kernel
def value_and_slope(penalty: Penalty, lam: float, t: float) -> tuple[float, float]:
    past_bend = t - penalty.bend * lam
    fallen = min(max(past_bend, 0.0), (penalty.flat - penalty.bend) * lam)
    ridge = (1 - penalty.alpha) * lam * t
    value = (penalty.alpha * lam + ridge / 2) * t
    value -= penalty.concavity * fallen * (past_bend - fallen / 2)
    return value, penalty.alpha * lam + ridge - penalty.concavity * fallen


@inlined_kernel
def concavity_at(penalty: Penalty, lam: float, t: float) -> float:
    """Minus the second derivative, without the ridge's part."""
    bending = (penalty.bend * lam <= t) & (t < penalty.flat * lam)
    return penalty.concavity if bending else 0.0


@inlined_kernel
def threshold(penalty: Penalty, lam: float, z: float, stride: float) -> float:
    """The t that minimises (t − z)² / 2 + stride·penalty(t), for z ≥ 0 and no ridge."""
    soft = max(z - stride * lam, 0.0)
    concavity = stride * penalty.concavity
    firm = (soft - concavity * penalty.bend * lam) / (1 - concavity)
    return min(max(soft, firm), z)

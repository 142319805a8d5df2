"""A lower bound, over all sets T of a node's free groups, on the rise in RSS less slope·|T|.

For any vector t the rise is at least 2·t_T'b_T − t_T'V_TT·t_T, with equality at t_T = V_TT⁻¹b_T.
Take a likely T and nearly that t. Any other set is reached by *moves* of groups into or out of T.
If group g's move changes t by d_g, and r = b − V·t, a set of moves changes the bound by

    Σ_g (2·d_g'r_g ∓ slope·width_g)  −  Σ_g Σ_h d_g'V_gh·d_h.

So each move has a term of its own, and an interaction with itself and each other move. Leave out
the interactions that raise the bound, and share each harmful one between its two moves. A move
then adds at least its *margin*, whatever else moves, and the worst case makes just the moves whose
margins are negative.

The choices of T, t and the shares affect only how tight the bound is, never whether it holds.
"""

from typing import NamedTuple

import numpy as np

from selrate.search.linear.nodes import COEFFICIENTS
from selrate.support.arrays import Floats, Ints
from selrate.support.jit import inlined_kernel, kernel, step
from selrate.support.vectors import add_multiple, assign, fill

SHORTENED = 0.7  # a shorter move into T loses little of its own term, and does less harm
SWEEPS = 3  # and one more for every GROUPS_A_SWEEP groups
GROUPS_A_SWEEP = 40
SHRINKAGE_A_LOSS = 1.5  # times the share of the bound that negative margins take away
MOST_SHRINKAGE = 0.7
TINY = 1e-300  # keeps 0 / 0 out of a share


class Moves(NamedTuple):
    """The first six have an entry for each free group."""

    cost: Floats
    """The rise in RSS if it alone is dropped."""
    sign: Floats
    """−1 if it is in T, so that its move is to keep it; 1 if its move is to drop it."""
    own: Floats
    """Its move's own term."""
    readiness: Floats
    """Of two moves that harm each other, the readier takes the larger share."""
    harm: Floats
    """Its shares of its interactions with other moves."""
    margin: Floats
    t: Floats
    """For each column. It holds t, and then the change d that the column's move makes to t."""
    residual: Floats
    """b − V·t."""
    merged: Floats
    """Groups × groups: the interactions, if some group has several columns."""


def empty_moves(groups: int, p: int) -> Moves:
    vectors = np.empty((len(Moves._fields) - 1, p))
    return Moves._make([*vectors, np.empty((groups, groups))])


@inlined_kernel
def relax(
    table: Floats, starts: Ints, count: int, slope: float, shrinkage: float, moves: Moves
) -> tuple[float, float]:
    """The bound for `count` groups, and the shrinkage of t that would have suited it.

    Shrinkage costs the bound a little at T, and repays that where the interactions are large.
    The moves' signs, harms and margins are left filled.
    """
    _choose_likely_set(table, starts, count, slope, shrinkage, moves)
    rise, dropped = _own_terms(table, starts, count, slope, moves)
    interactions = table
    if count < starts[count]:
        _merge(table, starts, count, moves.t, moves.residual[: starts[count]], moves.merged)
        interactions = moves.merged
    loss = _share_harm(interactions, count, moves)
    suited = min(SHRINKAGE_A_LOSS * loss / (loss + abs(rise) + TINY), MOST_SHRINKAGE)
    return rise - slope * dropped - loss, suited


@step
def _choose_likely_set(
    table: Floats, starts: Ints, count: int, slope: float, shrinkage: float, moves: Moves
) -> None:
    """Gauss–Seidel sweeps: given the others' t, a group joins T if it costs less than the slope."""
    free = starts[count]
    t = moves.t[:free]
    residual = moves.residual[:free]
    fill(t, 0.0)
    assign(residual, table[COEFFICIENTS])
    for _ in range(SWEEPS + count // GROUPS_A_SWEEP):
        for g in range(count):
            first = starts[g]
            end = starts[g + 1]
            cost = 0.0
            for j in range(first, end):
                cost += (residual[j] + t[j] * table[j, j]) ** 2 / table[j, j]
            joins = cost < slope * (end - first)
            moves.sign[g] = -1.0 if joins else 1.0
            for j in range(first, end):
                best = residual[j] / table[j, j] + t[j]
                change = best * (1 - shrinkage) * joins - t[j]
                if change != 0:
                    t[j] += change
                    add_multiple(residual, -change, table[j])


@step
def _own_terms(
    table: Floats, starts: Ints, count: int, slope: float, moves: Moves
) -> tuple[float, int]:
    """Turn t into the moves' changes d. Returns the bound on the rise at T, and T's columns."""
    t = moves.t
    residual = moves.residual
    rise = 0.0
    dropped = 0
    for g in range(count):
        own = with_itself = 0.0
        for j in range(starts[g], starts[g + 1]):
            if moves.sign[g] < 0:
                rise += t[j] * (table[COEFFICIENTS, j] + residual[j])
                dropped += 1
                t[j] = -t[j]
            else:
                t[j] = SHORTENED * residual[j] / table[j, j]
            own += 2 * t[j] * residual[j] - moves.sign[g] * slope
            with_itself += t[j] * t[j] * table[j, j]
        moves.own[g] = own
        # A move with room to spare can take harm without its margin turning negative.
        room = max(own - with_itself, 0.0)
        moves.readiness[g] = room / (room + slope * (starts[g + 1] - starts[g]) + TINY)
    return rise, dropped


@kernel
def _merge(table: Floats, starts: Ints, count: int, d: Floats, row: Floats, merged: Floats) -> None:
    """Sum the interactions by group, within which they partly cancel. They absorb d, leaving 1s."""
    for g in range(count):
        fill(row, 0.0)
        for j in range(starts[g], starts[g + 1]):
            add_multiple(row, d[j], table[j])
        for h in range(count):
            total = 0.0
            for k in range(starts[h], starts[h + 1]):
                total += row[k] * d[k]
            merged[g, h] = total
    fill(d[:count], 1.0)


@step
def _share_harm(interactions: Floats, count: int, moves: Moves) -> float:
    """Set the margins. Returns what the moves with negative margins take from the bound."""
    _, _, own, readiness, harm, margin, d, _, _ = moves
    loss = 0.0
    for correcting in range(2):
        if correcting:  # shift harm towards the moves whose margins came out positive
            for g in range(count):
                readiness[g] += margin[g] / (harm[g] + abs(margin[g]) + TINY)
        loss = 0.0
        for g in range(count):
            total = 0.0
            for h in range(count):
                interaction = d[h] * interactions[g, h] * d[g]
                lead = readiness[g] - readiness[h]
                # g's share is ½ + lead, held within 0 and 1. With abs, the loop vectorises.
                twice_share = 1 + abs(lead + 0.5) - abs(lead - 0.5)
                twice_harmful_part = interaction + abs(interaction)
                total += twice_harmful_part * twice_share
            # A pair interacts twice, as (g, h) and (h, g); a move with itself once, with share ½.
            charged = total / 2
            margin[g] = own[g] - charged
            harm[g] = max(charged - d[g] ** 2 * interactions[g, g], 0.0)
            loss -= min(margin[g], 0.0)
    return loss

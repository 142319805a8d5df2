"""The linear search of `tree.py`, cut down for the case that simulations run by the million.

It finds one best model among few single columns, under a penalty that does not fall. Its nodes are
those of `nodes.py`, but a set of columns is one integer, and a node's `members` are their bits.
Its bound is that of `relaxation.py` after one sweep, with equal shares. Doing no more than that,
it takes half the time of `tree.py` to run and to compile.

The cap on the RSS of a model of size s is level·discount[s]. Only `level` changes during a search.
"""

import math
from typing import NamedTuple

import numpy as np

from selrate.generate.variates import U64
from selrate.search.linear.nodes import (
    COEFFICIENTS,
    LIGHT_PASSES,
    NODE_WORK,
    Node,
    Problems,
    Stack,
    drop_last,
    duplicate,
    plant,
    swap,
)
from selrate.search.linear.relaxation import SHORTENED
from selrate.search.masks import TIE
from selrate.search.ranking import Ranking, lot
from selrate.support.arrays import Flags, Floats, Ints
from selrate.support.jit import entry, inlined_kernel, kernel, step

MOST_COLUMNS = 40  # with more, the thorough search's tighter bounds pay for themselves
LEAST_DISCOUNT = 1e-100
PRUNE = -1  # in place of the columns to keep


class Vectors(NamedTuple):
    """Room for a number a size or a column. The last four are as in `relaxation.Moves`."""

    discount: Floats
    sign: Floats
    margin: Floats
    t: Floats
    residual: Floats


@entry
def search_quickly(
    problems: Problems,
    rankings: Ranking,
    nested: bool,
    max_work: int,
    bits: Ints,
    stack: Stack,
    vectors: Vectors,
    unfinished: Flags,
) -> None:
    """Improve on the models in the rankings. Flags the replicates that are left unfinished.

    Those are the ones that meet `max_work` or that rounding spoils; or all, if the penalty falls.
    """
    _, _, _, _, penalty, n, keys = problems
    discount = vectors.discount
    suited = _set_discounts(penalty, n, discount)
    for r in range(len(problems.rss)):
        sound = suited & plant(problems, r, bits, stack)
        stack.nodes[0].mask = (1 << len(bits)) - 1
        least = rankings.values[r, 0, 0]
        best = np.int64(rankings.packed[r, 0, 0, 0])
        level = math.exp((least + TIE - penalty[0]) / n)
        depth = spent = 0
        while depth >= 0 and sound and spent < max_work:
            node = stack.nodes[depth]
            table = stack.tables[depth]
            members = stack.members[depth]
            spent += LIGHT_PASSES * node.free * node.free + NODE_WORK

            # 1. The node's own model may beat the best, or tie with it and win the draw.
            is_new = node.mask != best or least == np.inf
            if is_new and node.rss <= level * discount[node.columns]:
                value = n * math.log(node.rss) + penalty[node.columns]
                if value < least - TIE or lot(U64(node.mask), keys[r]) < lot(U64(best), keys[r]):
                    least = value
                    best = node.mask
                    level = math.exp((least + TIE - penalty[0]) / n)

            # 2. See what the bounds say of its submodels.
            keep, drop, branching, one_left = _settle(node, table, members, nested, level, vectors)
            if keep == PRUNE or (one_left and node.mask & ~drop == best):
                depth -= 1
                continue

            # 3. Shrink the node. At a branch, the opposite verdict first gets a node to wait below.
            if branching:
                duplicate(stack, depth)
                sound = _release(node, table, members, drop, keep)
                depth += 1
            top = stack.nodes[depth]
            sound &= _release(top, stack.tables[depth], stack.members[depth], keep, drop)

        rankings.values[r, 0, 0] = least
        rankings.packed[r, 0, 0, 0] = best
        rankings.work[r, 0] = spent
        unfinished[r] = depth >= 0


@step
def _set_discounts(penalty: Floats, n: float, discount: Floats) -> bool:
    """Returns whether they suit this search: they must never rise, nor come near underflow."""
    suited = True
    for size in range(len(penalty)):
        discount[size] = math.exp((penalty[0] - penalty[size]) / n)
        suited &= discount[size] <= discount[max(size - 1, 0)]
        suited &= (discount[size] > LEAST_DISCOUNT) | (penalty[size] == np.inf)
    return suited


@inlined_kernel
def _settle(
    node: Node, table: Floats, bits: Ints, nested: bool, level: float, vectors: Vectors
) -> tuple[int, int, bool, bool]:
    """The columns that every submodel worth the place keeps (or PRUNE), and those that it drops.

    The third value is true if nothing is proved. The masks then hold only the costliest column,
    on the likelier side of a branch. The fourth says whether the verdicts leave one model only.
    """
    cap = level * vectors.discount[node.columns - node.free]  # the highest, at the smallest size
    if node.free == 0 or node.rss > cap:
        return PRUNE, 0, False, False
    if nested:
        return 0, 1 << (node.columns - 1), False, False

    keep = drop = costliest = 0
    top_cost = 0.0
    for j in range(node.free):
        cost = table[COEFFICIENTS, j] * table[COEFFICIENTS, j] / table[j, j]
        if node.rss + cost > cap:
            keep |= bits[j]
        if cost > top_cost:
            costliest = j
            top_cost = cost
    if keep:
        return keep, 0, False, False
    if not level < np.inf:  # with no model to beat, no bound can prune
        return 0, bits[costliest], True, False

    slack = _relax(node, table, level, cap, vectors)
    if slack < 0:
        return PRUNE, 0, False, False
    one_left = True
    for j in range(node.free):
        if not abs(vectors.margin[j]) > slack:
            one_left = False
        elif vectors.margin[j] * vectors.sign[j] > 0:
            keep |= bits[j]
        else:
            drop |= bits[j]
    if keep | drop:
        return keep, drop, False, one_left
    if vectors.sign[costliest] > 0:
        return bits[costliest], 0, True, False
    return 0, bits[costliest], True, False


@step
def _relax(node: Node, table: Floats, level: float, cap: float, vectors: Vectors) -> float:
    """Set the signs and margins. Returns the most by which a cap is above the bound's line."""
    discount, sign, margin, t, residual = vectors
    free = node.free
    b = table[COEFFICIENTS]
    # With k columns dropped, the cap is at most base + slope·k.
    slope = (cap - level * discount[node.columns]) / free
    base = 0.0
    for k in range(free + 1):
        base = max(base, level * discount[node.columns - k] - slope * k)

    # One sweep chooses the likely set T, and t.
    for j in range(free):
        t[j] = 0.0
        residual[j] = b[j]
    for j in range(free):
        change = residual[j] / table[j, j]
        sign[j] = -1.0 if residual[j] * change < slope else 1.0
        if sign[j] < 0:
            t[j] = change
            for k in range(free):
                residual[k] -= change * table[j, k]

    # Take the bound at T, and turn t into the change that each column's move makes to it.
    slack = base - node.rss
    for j in range(free):
        if sign[j] < 0:
            slack -= t[j] * (b[j] + residual[j]) - slope
            t[j] = -t[j]
        else:
            t[j] = SHORTENED * residual[j] / table[j, j]
    for j in range(free):
        twice_harm = 0.0
        for k in range(free):
            interaction = t[j] * t[k] * table[j, k]
            twice_harm += interaction + abs(interaction)
        margin[j] = 2 * t[j] * residual[j] - twice_harm / 2 - sign[j] * slope
        slack -= min(margin[j], 0.0)
    return slack


@kernel
def _release(node: Node, table: Floats, bits: Ints, keep: int, drop: int) -> bool:
    """Like `nodes.release`, with the verdicts as two masks."""
    free = node.free
    rise = 0.0
    for dropping in range(2):
        for j in range(free - 1, -1, -1):
            if bits[j] & (drop if dropping else keep):
                swap(table, bits, j, free - 1, free)
                free -= 1
                if dropping:
                    rise += drop_last(table, free)
                    node.columns -= 1
    node.free = free
    node.mask &= ~drop
    node.rss += rise
    return node.rss < np.inf

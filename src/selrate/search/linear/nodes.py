"""The nodes of a linear search: fitted models in which some columns are still free to leave.

A node's `table` has V, the free columns' block of its inverse Gram matrix, and as its last row b,
their coefficients. Dropping a set T raises RSS by b_T'·V_TT⁻¹·b_T. `member` has those columns'
groups. A `verdict` says of each group whether to KEEP or DROP it; its last entry, which FORCED
indexes, is always KEEP.
"""

import numpy as np

from selrate.generate.variates import U64
from selrate.support.arrays import Flags, Floats, Ints, Keys
from selrate.support.jit import inlined_kernel, kernel

# A node's integers: how many columns are free, how many it has in all, and the range of sizes in
# which its submodels can still earn a place.
FREE, SIZE, SMALLEST, LARGEST = range(4)
# Its reals: the RSS; a line below its submodels', RSS ≥ HEIGHT − SLOPE·size; and the shrinkage
# with which to bound it.
RSS, HEIGHT, SLOPE, SHRINKAGE = range(4)
OPEN, KEEP, DROP = 0, 1, 2


@kernel
def release(table: Floats, member: Ints, node: Ints, model: Keys, verdict: Ints) -> float:
    """Take the groups with a verdict off the free list. Returns the rise in RSS."""
    free, rise = node[FREE], 0.0
    for wanted in range(KEEP, DROP + 1):
        for j in range(free - 1, -1, -1):
            if verdict[member[j]] & wanted == 0:
                continue
            swap(table, member, j, free - 1, free)
            free -= 1
            if wanted == DROP:
                rise += drop_last(table, free)
                node[SIZE] -= 1
                remove(model, member[free])
    node[FREE] = free
    return rise


@inlined_kernel
def remove(model: Keys, group: int) -> None:
    model[group >> 6] &= ~(U64(1) << U64(group & 63))


@kernel
def spread(verdict: Ints, member: Ints, free: int, needs: Flags) -> None:
    """Keep what a kept group needs, and drop what needs a dropped one."""
    for j in range(free):
        if member[j] >= 0 and verdict[member[j]] & KEEP:
            for h in range(len(needs)):
                if needs[member[j], h]:
                    verdict[h] = KEEP
    for j in range(free):
        if verdict[member[j]] == DROP:
            for g in range(len(needs)):
                if needs[g, member[j]]:
                    verdict[g] = DROP


@kernel
def gather(table: Floats, member: Ints, free: int, widths: Ints, starts: Ints) -> int:
    """Put each group's columns together, from `starts[g]` on. Returns the number of groups.

    They are also recombined so that the group's block of V is diagonal. That changes no model,
    and the cost of dropping the group becomes the sum of its columns'.
    """
    count = end = starts[0] = 0
    while end < free:
        first, end = end, end + 1
        for k in range(end, free if widths[member[first]] > 1 else end):
            if member[k] == member[first]:
                swap(table, member, end, k, free)
                end += 1
        for j in range(first, end):
            for i in range(j + 1, end):
                ratio = table[i, j] / table[j, j]
                table[-1, i] -= ratio * table[-1, j]
                for k in range(free):
                    table[i, k] -= ratio * table[j, k]
                table[i, j] = 0.0
                for k in range(free):
                    table[k, i] = table[i, k]
        count += 1
        starts[count] = end
    return count


@inlined_kernel
def drop_last(table: Floats, last: int) -> float:
    """Drop the last free column. Returns the rise in RSS, or infinity if rounding has spoilt V."""
    b, pivot, reciprocal = table[-1], table[last], 1 / table[last, last]
    for i in range(last):
        ratio = pivot[i] * reciprocal
        b[i] -= ratio * b[last]
        for k in range(last):
            table[i, k] -= ratio * pivot[k]
    return b[last] * b[last] * reciprocal if reciprocal > 0 else np.inf


@inlined_kernel
def swap(table: Floats, member: Ints, j: int, i: int, free: int) -> None:
    """Exchange two of the free columns."""
    if j == i:
        return
    for k in range(free):
        table[j, k], table[i, k] = table[i, k], table[j, k]
    for k in range(free):
        table[k, j], table[k, i] = table[k, i], table[k, j]
    table[-1, j], table[-1, i] = table[-1, i], table[-1, j]
    member[j], member[i] = member[i], member[j]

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
# Its reals: the RSS, and a line below its submodels': RSS ≥ HEIGHT − SLOPE·size.
RSS, HEIGHT, SLOPE = range(3)
OPEN, KEEP, DROP = 0, 1, 2


@kernel
def release(table: Floats, member: Ints, node: Ints, model: Keys, verdict: Ints) -> float:
    """Take the groups with a verdict off the free list. Returns the rise in RSS."""
    b, free, rise = table[-1], node[FREE], 0.0
    for wanted in range(KEEP, DROP + 1):
        for j in range(free - 1, -1, -1):
            if verdict[member[j]] & wanted == 0:
                continue
            free -= 1
            _swap(table, member, j, free)
            if wanted == KEEP:
                continue
            if not table[free, free] > 0:
                return np.inf
            pivot, reciprocal = table[free], 1 / table[free, free]
            rise += b[free] * b[free] * reciprocal
            for i in range(free):
                ratio = pivot[i] * reciprocal
                b[i] -= ratio * b[free]
                for k in range(free):
                    table[i, k] -= ratio * pivot[k]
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


@inlined_kernel
def _swap(table: Floats, member: Ints, j: int, last: int) -> None:
    if j == last:
        return
    for k in range(last + 1):
        table[j, k], table[last, k] = table[last, k], table[j, k]
    for k in range(last + 1):
        table[k, j], table[k, last] = table[k, last], table[k, j]
    table[-1, j], table[-1, last] = table[-1, last], table[-1, j]
    member[j], member[last] = member[last], member[j]

"""The nodes of a linear search: fitted models in which some columns are still free to leave.

A node stands for its model and all the submodels that drop only free columns. Its *table* has V,
the free columns' block of the model's inverse Gram matrix, and as its last row b, their
coefficients. Dropping a set T raises the RSS by b_T'·V_TT⁻¹·b_T. Dropping column j leaves

    V − V_j·V_j' / V_jj    and    b − V_j·b_j / V_jj,

which is one sweep (Goodnight 1979, The American Statistician 33, 149–158). Keeping a column for
good only strikes out its row and column. So a node's work depends on its free columns alone.

An array of *verdicts* says of each group whether to KEEP it, DROP it or leave it OPEN. Its last
entry, which FORCED indexes, is always KEEP.
"""

from typing import Any, NamedTuple

import numpy as np

from selrate.generate.variates import U64
from selrate.search.masks import WORD
from selrate.support.arrays import Flags, Floats, Ints, Keys
from selrate.support.jit import inlined_kernel, kernel, step
from selrate.support.records import Record
from selrate.support.vectors import add_multiple, assign

OPEN, KEEP, DROP = range(3)
COEFFICIENTS = -1  # the row of a table that holds b

# A node's work is counted as NODE_WORK and some passes over its table.
NODE_WORK = 200
PASSES = 8
LIGHT_PASSES = 2  # in backward elimination, and in `quick.py`


class Problems(NamedTuple):
    """A batch of searches. The first three fields are a `FullFit`'s."""

    inverse: Floats
    coefficients: Floats
    rss: Floats
    variances: Floats
    """A model's value is RSS / variance + penalty, or n·log(RSS) + penalty if these are 0."""
    penalty: Floats
    """For each size, which is a number of columns."""
    n: float
    keys: Keys


class Node(Record):
    columns: int
    """The model's size."""
    free: int
    """How many of its columns may still leave."""
    rss: float
    smallest: int
    largest: int
    """Only submodels with sizes from `smallest` to `largest` can still earn a place."""
    height: float
    slope: float
    """No submodel has an RSS below height − slope·size."""
    shrinkage: float
    """For `relaxation.relax`: what has suited the node's ancestors."""
    mask: int
    """The model, in `quick.py`, where it fits in one word."""


class Stack(NamedTuple):
    """The nodes that wait to be searched. Each array's first axis is the depth."""

    nodes: Any
    tables: Floats
    members: Ints
    """The group of each free column, in the table's order."""
    models: Keys


def empty_stack(groups: int, p: int, words: int) -> Stack:
    depth = groups + 1  # the root, and a branch on each group
    return Stack(
        Node.array(depth),
        np.empty((depth, p + 1, p)),
        np.empty((depth, p), np.int64),
        np.empty((depth, words), np.uint64),
    )


@step
def plant(problems: Problems, r: int, members: Ints, stack: Stack) -> bool:
    """Make replicate r's full model the root. Returns whether its fit is fit to search."""
    p = len(members)
    root = stack.nodes[0]
    root.columns = root.free = root.largest = p
    root.smallest = 0
    root.rss = problems.rss[r]
    root.height = root.slope = root.shrinkage = 0.0

    table = stack.tables[0]
    inverse = problems.inverse[min(r, len(problems.inverse) - 1)]  # all may share one X
    sound = 0 < root.rss < np.inf
    for i in range(p):
        for j in range(p):
            table[i, j] = inverse[i, j]
        table[p, i] = problems.coefficients[r, i]
        stack.members[0, i] = members[i]
        sound &= (table[i, i] > 0) & (table[i, i] + abs(table[p, i]) < np.inf)
    return sound


@step
def duplicate(stack: Stack, depth: int) -> None:
    """Put a copy of the top node above it."""
    nodes, tables, members, models = stack
    above = depth + 1
    free = nodes[depth].free
    nodes[above] = nodes[depth]
    for i in range(free):
        for j in range(free):
            tables[above, i, j] = tables[depth, i, j]
        tables[above, COEFFICIENTS, i] = tables[depth, COEFFICIENTS, i]
        members[above, i] = members[depth, i]
    assign(models[above], models[depth])


@kernel
def release(stack: Stack, depth: int, verdicts: Ints) -> bool:
    """Take the groups with a verdict off a node's free list. False if rounding has spoilt V."""
    node = stack.nodes[depth]
    table = stack.tables[depth]
    members = stack.members[depth]
    free = node.free
    rise = 0.0
    for verdict in range(KEEP, DROP + 1):  # KEEP comes first, to leave less to sweep
        for j in range(free - 1, -1, -1):
            if verdicts[members[j]] == verdict:
                swap(table, members, j, free - 1, free)
                free -= 1
                if verdict == DROP:
                    rise += drop_last(table, free)
                    node.columns -= 1
                    group = members[free]
                    stack.models[depth, group // WORD] &= ~(U64(1) << U64(group % WORD))
    node.free = free
    node.rss += rise
    return node.rss < np.inf


@step
def spread(verdicts: Ints, members: Ints, needs: Flags) -> None:
    """Keep what a kept group needs, and drop what needs a dropped one."""
    for group in members:
        if group >= 0 and verdicts[group] == KEEP:
            for needed in range(len(needs)):
                if needs[group, needed]:
                    verdicts[needed] = KEEP
    for group in members:
        if verdicts[group] == DROP:
            for needing in range(len(needs)):
                if needs[needing, group]:
                    verdicts[needing] = DROP


@kernel
def gather(table: Floats, members: Ints, free: int, widths: Ints, starts: Ints) -> int:
    """Put the gth free group's columns at starts[g] ≤ j < starts[g + 1]. Counts those groups.

    The columns are also recombined so that the group's block of V is diagonal. That changes no
    model, and the cost of dropping the group becomes the sum of its columns' b_j² / V_jj.
    """
    count = end = starts[0] = 0
    while end < free:
        first = end
        end += 1
        if widths[members[first]] > 1:
            for k in range(end, free):
                if members[k] == members[first]:
                    swap(table, members, end, k, free)
                    end += 1
        for j in range(first, end):
            for i in range(j + 1, end):
                # Take from estimate i its regression on estimate j.
                ratio = table[i, j] / table[j, j]
                table[COEFFICIENTS, i] -= ratio * table[COEFFICIENTS, j]
                add_multiple(table[i, :free], -ratio, table[j])
                table[i, j] = 0.0
                for k in range(free):
                    table[k, i] = table[i, k]
        count += 1
        starts[count] = end
    return count


@inlined_kernel
def drop_last(table: Floats, last: int) -> float:
    """Drop the last free column. Returns the rise in RSS, or infinity if rounding has spoilt V."""
    b = table[COEFFICIENTS]
    pivot = table[last]
    reciprocal = 1 / pivot[last]
    for i in range(last):
        ratio = pivot[i] * reciprocal
        b[i] -= ratio * b[last]
        for k in range(last):
            table[i, k] -= ratio * pivot[k]
    return b[last] * b[last] * reciprocal if reciprocal > 0 else np.inf


@inlined_kernel
def swap(table: Floats, members: Ints, j: int, i: int, free: int) -> None:
    """Exchange two of the free columns."""
    if j == i:
        return
    for k in range(free):
        table[j, k], table[i, k] = table[i, k], table[j, k]
    for k in range(free):
        table[k, j], table[k, i] = table[k, i], table[k, j]
    b = table[COEFFICIENTS]
    b[j], b[i] = b[i], b[j]
    members[j], members[i] = members[i], members[j]

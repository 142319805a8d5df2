"""Depth-first branch and bound over the subsets of a linear model.

The search ranks models by n·log(RSS) + penalty[size]. The last model in the ranking so far sets a
*cap* for each size: the largest RSS with which a model of that size would earn a place, or tie for
one. Dropping columns never lowers the RSS, so a node whose submodels must all exceed their caps
can be discarded. That is the idea of Furnival and Wilson (1974, Technometrics 16, 499–511), to
which `pruning.py` adds tighter bounds.

Invariant: every model that deserves a place either has one, or is a submodel of a node on the
stack. So the ranking is exact once the stack is empty.

Each replicate takes two passes from the root. The first is backward elimination. It proves
nothing, but finds a good model, so that the caps are tight when the search proper begins.
"""

import math

import numpy as np

from selrate.search.grouping import Grouping
from selrate.search.linear.nodes import (
    DROP,
    KEEP,
    LIGHT_PASSES,
    NODE_WORK,
    OPEN,
    PASSES,
    Node,
    Problems,
    Stack,
    duplicate,
    plant,
    release,
    spread,
)
from selrate.search.linear.pruning import PRUNE, SETTLED, SPOILT, Scratch, settle
from selrate.search.masks import EMPTY, FORCED, TIE
from selrate.search.ranking import Ranking, insert
from selrate.support.arrays import Floats, Ints, Keys
from selrate.support.jit import entry, step
from selrate.support.records import Record
from selrate.support.vectors import assign, fill


class Cursor(Record):
    """Where a search resumes."""

    finished: int
    """How many of the replicates are done."""
    depth: int
    """Of the top node. Between passes it is EMPTY, or for a moment SPOILT."""
    eliminating: bool
    """Whether the latest pass is a replicate's first."""


@entry
def search_tree(
    problems: Problems,
    grouping: Grouping,
    rankings: Ranking,
    replicates: Ints,
    stack: Stack,
    scratch: Scratch,
    cursor: Cursor,
    pause: int,
    max_work: int,
) -> int:
    """Search these replicates on from the cursor. Returns the work done.

    The rankings are shaped replicates × 1 × places, or have a row for each size in place of the 1.
    It returns early, with nodes on the stack, once this call has spent `pause` or the replicate
    in hand has spent `max_work`. A replicate that rounding spoils gets NaN for its values.
    """
    done = 0
    while cursor.finished < len(replicates):
        r = replicates[cursor.finished]
        values = rankings.values[r]
        packed = rankings.packed[r]
        if cursor.depth == EMPTY:
            cursor.eliminating = not cursor.eliminating
            _start_pass(problems, r, grouping, stack, scratch.verdicts, cursor)
        passes = LIGHT_PASSES if cursor.eliminating else PASSES
        allowance = min(max_work - rankings.work[r, 0], pause - done)
        spent = 0

        # Elimination passes over most models, which breaks the invariant: it cannot stop halfway.
        while cursor.depth >= 0 and (cursor.eliminating or spent < allowance):
            depth = cursor.depth
            node = stack.nodes[depth]

            # 1. Offer the top node's own model a place. At first the caps are out of date.
            if spent == 0 or node.rss <= scratch.caps[node.columns]:
                _offer(problems, r, node, stack.models[depth], values, packed)
                _set_caps(problems, r, values, scratch.caps)
            spent += passes * node.free * node.free + NODE_WORK

            # 2. See what the bounds say of its submodels.
            outcome = settle(stack, depth, grouping.widths, scratch, cursor.eliminating)

            # 3. Discard the node, shrink it, or split it in two.
            if outcome == SPOILT:
                cursor.depth = SPOILT
            elif outcome == PRUNE:
                cursor.depth -= 1
            else:
                _descend(outcome, grouping, stack, scratch.verdicts, cursor)

        rankings.work[r, 0] += spent
        done += spent
        if cursor.depth >= 0:
            break
        _end_pass(values, cursor)
    return done


@step
def _start_pass(
    problems: Problems, r: int, grouping: Grouping, stack: Stack, verdicts: Ints, cursor: Cursor
) -> None:
    """Put the full model on the stack, with all but its FORCED columns free."""
    sound = plant(problems, r, grouping.of_column, stack)
    assign(stack.models[0], grouping.full)
    fill(verdicts[:FORCED], OPEN)
    cursor.depth = 0
    release(stack, cursor.depth, verdicts)
    if not sound:
        cursor.depth = SPOILT


@step
def _end_pass(values: Floats, cursor: Cursor) -> None:
    """A replicate is finished after its second pass, or after one that rounding has spoilt."""
    if cursor.depth == SPOILT:
        for ranking in range(len(values)):
            fill(values[ranking], np.nan)
        cursor.depth = EMPTY
        cursor.eliminating = False
    if not cursor.eliminating:
        cursor.finished += 1


@step
def _offer(
    problems: Problems, r: int, node: Node, model: Keys, values: Floats, packed: Keys
) -> None:
    """Give a node's own model its place, if it earns one."""
    variance = problems.variances[r]
    misfit = node.rss / variance if variance else problems.n * math.log(node.rss)
    value = misfit + problems.penalty[node.columns]
    ranking = min(node.columns, len(values) - 1)  # its size's own, or the only one
    insert(value, model, problems.keys[r], values[ranking], packed[ranking])


@step
def _set_caps(problems: Problems, r: int, values: Floats, caps: Floats) -> None:
    """For each size, solve for the RSS at which a model would just fail to tie for last place."""
    variance = problems.variances[r]
    for size in range(len(caps)):
        penalty = problems.penalty[size]
        misfit = values[min(size, len(values) - 1), -1] + TIE - penalty
        if penalty == np.inf:
            caps[size] = 0.0
        elif variance:
            caps[size] = variance * misfit
        else:
            caps[size] = math.exp(misfit / problems.n)


@step
def _descend(
    outcome: int, grouping: Grouping, stack: Stack, verdicts: Ints, cursor: Cursor
) -> None:
    """Apply the verdicts to the top node if it is SETTLED. If not, branch on the group `outcome`.

    Of a branch's two nodes, one keeps the group and one drops it. That which follows the group's
    verdict is the likelier to hold the best model, so it goes on top.
    """
    bottom = cursor.depth
    branching = outcome != SETTLED
    likelier = verdicts[outcome]
    if branching:
        duplicate(stack, bottom)
        cursor.depth += 1
    top = cursor.depth
    for depth in range(bottom, top + 1):
        members = stack.members[depth, : stack.nodes[depth].free]
        if branching:
            for group in members:
                verdicts[group] = OPEN
            opposite = KEEP + DROP - likelier
            verdicts[outcome] = likelier if depth == top else opposite
        if grouping.is_hierarchy:
            spread(verdicts, members, grouping.needs)
        if not release(stack, depth, verdicts):
            cursor.depth = SPOILT

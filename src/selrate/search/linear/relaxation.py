"""A lower bound, over all sets T of a node's free groups, on the rise in RSS less slope·|T|.

For any vector t the rise is at least 2·t_T'b_T − t_T'V_TT·t_T, with equality at t_T = V_TT⁻¹b_T.
Take a likely T and nearly that t. Any other set is reached by moving groups into or out of T.
A move changes the bound by a term of its own, and by an interaction with each other move. Leave
out the interactions that raise the bound, and share each harmful one between its two moves: a
move then adds at least its `margin`, whatever else moves.

The choices of T, t and the shares affect only how tight the bound is, never whether it holds.
"""

from selrate.support.arrays import Floats, Ints
from selrate.support.jit import kernel

# Rows of scratch space. By group: the rise if it alone is dropped, −1 if it is in T and 1 if not,
# its margin, the harm charged to it, its own term, and how ready it is to take a share. By column:
# t, and b − V·t.
COST, SIGN, MARGIN, HARM, OWN, READY, STEP, LEFT, ROWS = range(9)
SHORTENED = 0.7  # a shorter step into T loses little of its own term, and does less harm


@kernel
def relax(
    table: Floats,
    starts: Ints,
    count: int,
    slope: float,
    shrinkage: float,
    work: Floats,
) -> tuple[float, float]:
    """The bound for `count` groups, and the shrinkage of t that would have suited it.

    Shrinkage costs the bound a little at T, and repays that where the interactions are large.
    Rows SIGN, MARGIN and HARM of `work` are left filled. Groups need `count` rows after ROWS.
    """
    b, free, t, left = table[-1], starts[count], work[STEP], work[LEFT]
    sign, margin, harm, own, ready = work[SIGN], work[MARGIN], work[HARM], work[OWN], work[READY]
    for j in range(free):
        t[j], left[j] = 0.0, b[j]
    for _ in range(3 + count // 40):  # Gauss–Seidel sweeps
        for g in range(count):
            first, end, cost = starts[g], starts[g + 1], 0.0
            for j in range(first, end):
                cost += (left[j] + t[j] * table[j, j]) ** 2 / table[j, j]
            sign[g] = -1.0 if cost < slope * (end - first) else 1.0
            for j in range(first, end):
                step = (left[j] / table[j, j] + t[j]) * (1 - shrinkage) * (sign[g] < 0) - t[j]
                if step != 0:
                    t[j] += step
                    for k in range(free):
                        left[k] -= step * table[j, k]

    # From here t holds the change that each move makes to it.
    rise, dropped = 0.0, 0
    for g in range(count):
        first, end, linear, square = starts[g], starts[g + 1], 0.0, 0.0
        for j in range(first, end):
            if sign[g] < 0:
                rise, dropped, t[j] = rise + t[j] * (b[j] + left[j]), dropped + 1, -t[j]
            else:
                t[j] = SHORTENED * left[j] / table[j, j]
            linear += 2 * t[j] * left[j] - sign[g] * slope
            square += t[j] * t[j] * table[j, j]
        own[g], room = linear, max(linear - square, 0.0)
        ready[g] = room / (room + slope * (end - first) + 1e-300)
    if count < free:
        table = _merged(table, starts, count, t, left, work[ROWS:])

    # A move with room to spare takes the larger share. The second pass corrects the first.
    loss = 0.0
    for again in range(2):
        for g in range(count * again):
            ready[g] += margin[g] / (harm[g] + abs(margin[g]) + 1e-300)
        loss = 0.0
        for g in range(count):
            total = 0.0
            for h in range(count):
                interaction, lead = t[h] * table[g, h] * t[g], ready[g] - ready[h]
                # Twice the positive part, times twice a share of ½ + lead held within 0 and 1.
                total += (interaction + abs(interaction)) * (1 + abs(lead + 0.5) - abs(lead - 0.5))
            # The sum has the move's own square term too, as its interaction with itself.
            margin[g], harm[g] = own[g] - total / 2, max(total / 2 - t[g] ** 2 * table[g, g], 0.0)
            loss -= min(margin[g], 0.0)
    suited = min(1.5 * loss / (loss + abs(rise) + 1e-300), 0.7)
    return rise - slope * dropped - loss, suited


@kernel
def _merged(
    table: Floats, starts: Ints, count: int, t: Floats, row: Floats, merged: Floats
) -> Floats:
    """The interactions summed by group, within which they partly cancel. t becomes all ones."""
    for g in range(count):
        for k in range(starts[count]):
            row[k] = 0.0
        for j in range(starts[g], starts[g + 1]):
            for k in range(starts[count]):
                row[k] += t[j] * table[j, k]
        for h in range(count):
            total = 0.0
            for k in range(starts[h], starts[h + 1]):
                total += row[k] * t[k]
            merged[g, h] = total
    for g in range(count):
        t[g] = 1.0
    return merged

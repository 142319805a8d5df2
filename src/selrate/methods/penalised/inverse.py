"""An estimate M of the inverse of the Hessian among a fit's members, kept up to date in O(size²).

Every change adds a matrix of rank one or two, and keeps M positive definite. So M·gradient always
points downhill, and a poor estimate costs only more steps. A matrix here is the leading block of
`matrix`, with a row for each entry of the vectors that come with it.
"""

from selrate.support.arrays import Floats
from selrate.support.jit import finite_kernel, kernel
from selrate.support.vectors import add_multiple, assign, dot

_MOST_STRETCH = 10.0  # what one correction may multiply a diagonal entry of M by


@kernel
def append(matrix: Floats, v: Floats, curvature: float) -> None:
    """Add a last member. v is the direction in which it moves by 1 and the others make up for it,
    and `curvature` is v'Hv. This is the inverse of a bordered matrix."""
    last = len(v) - 1
    for a in range(len(v)):
        matrix[a, last] = matrix[last, a] = 0.0
    _add_square(matrix, v, 1 / curvature)


@kernel
def remove(matrix: Floats, a: int, spare: Floats) -> None:
    """Hold member a fixed, and give its place to the last member."""
    last = len(spare) - 1
    assign(spare, matrix[a])
    _add_square(matrix, spare, -1 / spare[a])
    assign(matrix[a, : len(spare)], matrix[last])
    for b in range(len(spare)):
        matrix[b, a] = matrix[b, last]


@kernel
def soften(matrix: Floats, a: int, amount: float, spare: Floats) -> float:
    """Take `amount` off member a's entry of the Hessian's diagonal, by Sherman and Morrison's
    formula. Returns how much was taken, which is less where convexity would be lost."""
    amount = min(amount, (1 - 1 / _MOST_STRETCH) / matrix[a, a])
    assign(spare, matrix[a])
    _add_square(matrix, spare, amount / (1 - amount * spare[a]))
    return amount


@finite_kernel
def learn(matrix: Floats, step: Floats, change: Floats, image: Floats) -> None:
    """The BFGS update, after which M·change = step. `change` is what the step did to the gradient,
    and `image` is M·change before the update (Nocedal and Wright 2006, eq. 6.17)."""
    along = dot(step, change)
    expected = dot(image, change)
    if not along > 0:
        return
    # With u as below, the update is step·u' + u·step'.
    u = image
    for a in range(len(step)):
        u[a] = ((1 + expected / along) / 2 * step[a] - image[a]) / along
    for a in range(len(step)):
        row = matrix[a]
        step_a = step[a]
        u_a = u[a]
        for b in range(len(step)):
            row[b] += step_a * u[b] + u_a * step[b]


@finite_kernel
def _add_square(matrix: Floats, v: Floats, scale: float) -> None:
    """Add scale·vv'."""
    for a in range(len(v)):
        add_multiple(matrix[a, : len(v)], scale * v[a], v)

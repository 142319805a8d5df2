"""Arithmetic on vectors for kernels, where numpy's would allocate a temporary array.

Each runs over the length of its first argument. The other vector may be longer.
"""

from numpy.typing import NDArray

from selrate.support.arrays import Floats
from selrate.support.jit import finite_kernel, inlined_kernel


@inlined_kernel
def fill(out: NDArray, value: float) -> None:
    for i in range(len(out)):
        out[i] = value


@inlined_kernel
def assign(out: NDArray, source: NDArray) -> None:
    for i in range(len(out)):
        out[i] = source[i]


@inlined_kernel
def add_multiple(out: Floats, factor: float, source: Floats) -> None:
    for i in range(len(out)):
        out[i] += factor * source[i]


@inlined_kernel
def multiply(out: Floats, factor: float) -> None:
    for i in range(len(out)):
        out[i] *= factor


@finite_kernel
def dot(a: Floats, b: Floats) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total

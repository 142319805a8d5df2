"""Named numbers that a kernel can change in place, since it cannot make objects of its own."""

from typing import Any, ClassVar, Self

import numpy as np


class Record:
    """A subclass annotates its fields as int, float or bool, and kernels read them as attributes.

    Its instances are really the entries of a structured array. They start at zero, and are passed
    by reference. A field cannot have the name of an array's attribute, such as `size`.
    """

    _dtype: ClassVar[np.dtype]

    def __init_subclass__(cls) -> None:
        cls._dtype = np.dtype((np.record, list(cls.__annotations__.items())))

    @classmethod
    def array(cls, length: int) -> Any:
        return np.zeros(length, cls._dtype)

    @classmethod
    def new(cls) -> Self:
        return cls.array(1)[0]

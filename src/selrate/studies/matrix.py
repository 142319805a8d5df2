"""A design matrix that the user supplies."""

import re
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
from pydantic import BeforeValidator, InstanceOf, PrivateAttr, StrictBool, model_validator
from pydantic.json_schema import SkipJsonSchema

from selrate.datasets.options import FileFormat
from selrate.support import rank
from selrate.support.arrays import Floats, Ints
from selrate.support.errors import InputError
from selrate.support.schema import Names, Whole


class DesignMatrix(FileFormat):
    """X from a file with a header, or in Python from an array with a row an observation.

    If `sheet` is not named, it is filled in with the sheet that was read.
    """

    file: Annotated[str, BeforeValidator(str)] | None = None
    """Every column is a predictor, and a column of text is a factor."""
    resample: StrictBool = False
    """Draw each data set's rows from it with replacement, in place of using them as they are."""
    exclude: Names = ()
    """This key and the next two name columns, as `select`'s options do."""
    factors: Names = ()
    numeric: Names = ()
    values: SkipJsonSchema[InstanceOf[np.ndarray] | None] = None
    predictors: SkipJsonSchema[tuple[Whole, ...] | None] = None
    """With `values`: each column's predictor, from 0, if a factor has several columns."""
    singular_fails: SkipJsonSchema[StrictBool] = True
    """If not, a column that a resample makes redundant competes as noise, as a pilot's do."""
    _read: list[Any] = PrivateAttr(default_factory=list)
    _regular: set[tuple] = PrivateAttr(default_factory=set)  # scenarios share one matrix

    @model_validator(mode="before")
    @classmethod
    def _spelled_out(cls, value: Any) -> Any:
        if isinstance(value, str | Path):
            return {"file": value}
        if hasattr(value, "__array__"):
            return {"values": np.asarray(value)}
        return value

    @model_validator(mode="after")
    def _loaded(self) -> Self:
        if self._read:
            return self
        if (self.file is None) == (self.values is None):
            raise InputError("give a `file`, as in x: {file: X.csv}")
        if self.values is None:
            values, predictors = self._from_file()
        else:
            values, predictors = _checked(self.values, self.predictors)
        self._read += [np.ascontiguousarray(values.T, float), predictors]
        return self

    def _from_file(self) -> tuple[Floats, Ints]:
        from selrate.datasets.variables import read_matrix  # pandas is slow to load

        roles = self.model_dump(include={"exclude", "factors", "numeric"})
        try:
            sheet, values, predictors = read_matrix(str(self.file), self, **roles)
        except InputError as error:  # here an option is a key
            raise InputError(re.sub(r"`(\w+)=`", r"`\1:`", str(error))) from None
        object.__setattr__(self, "sheet", sheet)  # for the report and the run's record to name
        return values, predictors

    @property
    def columns(self) -> Floats:
        """Columns × rows."""
        return self._read[0]

    @property
    def column_predictors(self) -> Ints:
        return self._read[1]

    @property
    def rows(self) -> int:
        return self.columns.shape[1]

    @property
    def p(self) -> int:
        return int(self.column_predictors[-1]) + 1

    def check_rank(self, columns: int, rows: int | None, *, centred: bool) -> None:
        """Refuse dependence among the first columns, on the first rows."""
        if (columns, rows, centred) in self._regular:
            return
        x = self.columns[:columns, :rows]
        root = np.linalg.qr((rank.centred(x) if centred else x).T, mode="r")
        regular = rank.independent(np.asarray(root), tolerance=rank.ALIASED**0.5)
        if not regular.all():
            others = "the intercept and the columns" if centred else "the columns"
            raise InputError(
                f"x: in its first {x.shape[1]:,} rows, column {regular.argmin() + 1} is "
                f"(nearly) a combination of {others} before it"
            )
        self._regular.add((columns, rows, centred))

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, DesignMatrix)
            and (self.resample, self.singular_fails) == (other.resample, other.singular_fails)
            and all(map(np.array_equal, self._read, other._read))
        )


def _checked(values: np.ndarray, predictors: tuple[int, ...] | None) -> tuple[Floats, Ints]:
    numbers = values.ndim == 2 and values.size and values.dtype.kind in "biuf"
    if not numbers or not np.isfinite(values).all():
        raise InputError("values: expected a matrix of finite numbers, with a row an observation")
    owners = np.array(predictors or range(values.shape[1]))
    if len(owners) != values.shape[1] or owners[0] or not set(np.diff(owners)) <= {0, 1}:
        raise InputError("predictors: number each column's predictor in order, from 0")
    return values, owners

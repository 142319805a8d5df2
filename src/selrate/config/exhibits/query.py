"""The numbers that an exhibit takes from one study or analysis."""

from dataclasses import dataclass
from typing import Any

from selrate.config.analyses import Sources, check_values, columns_of
from selrate.config.levels import Factor, factors, keys_of, narrowed
from selrate.studies.measures import CORRECT
from selrate.support.errors import InputError
from selrate.support.where import Where, require
from selrate.support.wording import close_to

RATES = ("rate", "overfit", "underfit")


@dataclass(frozen=True)
class Query:
    """Some `values` of the rows that `where` keeps, or their differences from the method `versus`.

    A value is a column of the source or a measure. The result has the key `measure`, and also
    `predictor` if its values are by predictor.
    """

    source: str
    where: Where
    values: tuple[str, ...] = ()
    versus: str | None = None

    def reads(self, sources: Sources) -> list[str]:
        if self.versus:
            return [self.source, f"differences/{self.source}"]
        if set(self.values).difference(columns_of(sources[self.source], sources)):
            return [self.source, f"measures/{self.source}"]
        return [self.source]

    def check(self, sources: Sources, *keys: str) -> list[Factor]:
        """Refuse what the source cannot give. Returns the factors of the rows that are left."""
        source = sources[self.source]
        columns = list(columns_of(source, sources))
        scored = getattr(source, "scored_measures", ())
        # `bias` stands for bias_1, bias_2, …, which the key `predictor` tells apart.
        each = [measure.name for measure in scored if measure.each]
        check_values(sources, self.source, self.values, *each)
        if self.versus:
            self._check_versus(source, self.versus)
        found = [*factors(source, sources), {"measure": [*self.values] or [""]}]
        if set(self.values).intersection(each):
            if set(self.values).difference(each):
                raise InputError("measures of each predictor cannot be shown with others")
            names = (name.rpartition("_") for name in source.measure_names())
            found.append({"predictor": [j for name, _, j in names if name == self.values[0]]})
        if len(self.reads(sources)) > 1:
            columns = keys_of(found)  # measures have none of the rates' other columns
        if "x_low" in columns:
            columns.append("x")
        if self.values:
            columns.append("measure")
        require(columns, [*self.where, *keys], repr(self.source))
        found = [narrowed(self.source, factor, self.where) for factor in found]
        if self.versus:
            # The method that the others are set against has no row of its own.
            methods = next(factor for factor in found if "method" in factor)
            others = [name for name in methods["method"] if name != self.versus]
            if not others:
                raise InputError(f"versus: `where` leaves no method to set against {self.versus}")
            methods.update(method=others, criterion=others)
        return found

    def _check_versus(self, source: Any, versus: str) -> None:
        if "differences" not in getattr(source, "tables", ()):
            raise InputError(
                f"versus: {self.source!r} must be a study with two methods and some `measures`, "
                f"if only [{CORRECT.name}]"
            )
        if versus not in (names := [method.name for method in source.methods]):
            raise InputError(f"versus: no method {versus!r}: {close_to(versus, names)}")
        paired = ["rate", *(m.name for m in source.scored_measures if m.is_single)]
        for name in self.values:
            if name not in paired:
                raise InputError(f"versus: no paired differences are kept for {name!r}")

"""An entry of a study's `measures`: a measure's name, or another way to summarise one."""

from dataclasses import replace
from typing import Annotated, Literal

from pydantic import Discriminator, Tag

from selrate.studies.measures import MEASURES, Measure
from selrate.support.schema import Labelled, Name, one_of

MeasureName = Annotated[str, one_of(MEASURES)]


class Summary(Labelled):
    """Such as `{name: mrme, measure: model_error, summary: median, relative_to: full}`."""

    name: Name
    measure: MeasureName
    summary: Literal["mean", "median"] = "mean"
    relative_to: str | None = None
    """A method of the study, by whose value in the same data set each value is divided."""
    label: str = ""
    """What figures and tables call it. By default, that is put together from the other keys."""

    def as_measure(self, method_labels: dict[str, str]) -> Measure:
        base = MEASURES[self.measure]
        what = base.label
        among = base.among
        if self.relative_to:
            divisor = method_labels[self.relative_to]
            what += f" relative to {divisor}"
            among = f"in which {divisor} has a value other than 0"
        is_median = self.summary == "median"
        paired = ", within each data set" * bool(self.relative_to)
        return replace(
            base,
            name=self.name,
            label=self.label or what + " (median)" * is_median,
            description=f"{what}{paired}: the {self.summary} over the data sets.",
            proportion=False,
            among=among,
            median=is_median,
            relative_to=self.relative_to,
        )


Entry = Annotated[
    Annotated[MeasureName, Tag("<name>")] | Annotated[Summary, Tag("<summary>")],
    Discriminator(lambda entry: "<summary>" if isinstance(entry, dict | Summary) else "<name>"),
]

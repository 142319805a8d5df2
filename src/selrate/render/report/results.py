"""What the report is made from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from selrate.config.analyses import AnalysisKind
from selrate.config.audit import Publication
from selrate.config.exhibits import ExhibitKind
from selrate.studies.study import Study

Record = dict[str, Any]


@dataclass(frozen=True)
class Results:
    """A finished run. The keys are the config's names, except in `scripts`."""

    sources: Mapping[str, Study | AnalysisKind]
    exhibits: Mapping[str, ExhibitKind]
    tables: Mapping[str, pd.DataFrame]
    layouts: Mapping[str, Record]
    pictures: Mapping[str, bytes]
    scripts: Mapping[str, str]
    """By job name."""
    provenance: Record
    printed_tables: Sequence[str] = ()
    audit: pd.DataFrame | None = None
    readings: pd.DataFrame | None = None
    summary: pd.DataFrame | None = None
    crosscheck: pd.DataFrame | None = None
    values: pd.DataFrame | None = None

    @cached_property
    def papers(self) -> dict[str, Publication]:
        """Those that the config describes, and any other that the audit names."""
        described = self.provenance["config"].get("publications", {})
        audited = () if self.audit is None else self.audit.paper.unique()
        return {
            name: Publication.parse(described.get(name, {})).completed(name)
            for name in (*described, *audited)
        }

    def replicates(self, names: list[str]) -> list[int]:
        """The replicate counts behind these studies and analyses, rising."""
        counts: set[int] = set()
        for name in names:
            source = self.sources[name]
            table = self.tables[name]
            if "replicates" in table:
                counts.update(table.replicates[table.replicates > 0].astype(int))
            elif isinstance(source, AnalysisKind) and source.reads_results:
                counts.update(self.replicates(source.sources()))
        return sorted(counts)


def records(table: pd.DataFrame) -> list[Record]:
    """Rows for a template, with None for what is missing."""
    return table.astype(object).where(table.notna(), None).to_dict("records")

"""The whole config, which is validated before any job is planned."""

from typing import Annotated, Self

from pydantic import Field, JsonValue, StrictBool, model_validator

from selrate.config.analyses import Analysis, AnalysisKind, Derived
from selrate.config.audit import Audit, Publication
from selrate.config.exhibits import Exhibit, ExhibitKind, TableExhibit
from selrate.config.scenarios import departures
from selrate.config.style import Style
from selrate.studies.sharding import SHARD_BYTES, divided, replicate_bytes
from selrate.studies.study import DEFAULT_SEED, Replicates, Study
from selrate.support.errors import InputError, under
from selrate.support.limits import MAX_SHARDS
from selrate.support.schema import Name, Names, Strict, Whole
from selrate.support.wording import close_to

ExhibitName = Annotated[
    str, Field(pattern=r"^[A-Za-z0-9][\w-]*(/[A-Za-z0-9][\w-]*)?$", max_length=100)
]


class Preamble(Strict):
    """The keys that are needed before the studies can be read."""

    replicates: Replicates = 100
    """For each study that names none of its own."""
    plugins: Names = ()
    """Python files that are run first, to register methods, measures and families."""


class Config(Preamble):
    papers: StrictBool = True
    """In an overlay, false leaves out all that config/config.yaml asks to be built."""
    title: str = "Model selection rates"
    """The report's."""
    seed: Whole = DEFAULT_SEED
    studies: dict[Name, Study] = {}
    analyses: dict[Name, Analysis] = {}
    exhibits: dict[ExhibitName, Exhibit] = {}
    style: Style = Style()
    publications: dict[Name, Publication] = {}
    """The papers. Each has the exhibits in the folder of its name; `papers` builds them all."""
    audit: Audit | None = None
    notebooks: tuple[Name, ...] = ()
    """Notebooks in scripts/notebooks/ to execute."""
    custom: dict[str, JsonValue] = {}
    """Anything, for your own rules in local.smk to read from `config`."""

    @model_validator(mode="after")
    def _references(self) -> Self:
        if not self.sources:
            raise InputError("studies: there is nothing to run")
        for names in ([*self.studies, *self.analyses], list(self.exhibits)):
            # Names become files, and some file systems ignore case.
            folded = [name.lower() for name in names]
            if twice := [name for name in names if folded.count(name.lower()) > 1]:
                raise InputError(f"the name {twice[0]!r} is used twice")
        for section in ("analyses", "exhibits"):
            for name, item in getattr(self, section).items():
                self._check(f"{section}.{name}", item)
        if self.audit:
            self._check("audit", self.audit)
        for name, study in self.studies.items():
            for part in study.parts.values():
                _check_size(f"studies.{name}", part)
        return self

    def _check(self, key: str, item: Derived | Audit) -> None:
        with under(key):
            for name in item.sources():
                if name not in self.sources:
                    raise InputError(
                        f"no study or analysis {name!r}: {close_to(name, self.sources)}"
                    )
            item.check(self.sources)
            if isinstance(item, ExhibitKind):
                departures(item, self.sources)  # which refuses a bad `scenario`

    @property
    def sources(self) -> dict[str, Study | AnalysisKind]:
        return {**self.studies, **self.analyses}

    @property
    def paper_names(self) -> list[str]:
        """Of the papers that it describes, and of any other with an audited table."""
        audited = (name.partition("/")[0] for name in (self.audit.tables if self.audit else ()))
        return list(dict.fromkeys([*self.publications, *audited]))

    @property
    def printed_tables(self) -> list[str]:
        """The exhibits that show the very values with which the audit compares a printed table."""
        return [
            name
            for name, printed in (self.audit.tables.items() if self.audit else ())
            if isinstance(exhibit := self.exhibits.get(name), TableExhibit)
            and exhibit.source == printed.source
            and not exhibit.versus
        ]


def _check_size(key: str, study: Study) -> None:
    if replicate_bytes(study) > 4 * SHARD_BYTES:
        raise InputError(f"{key}.n: one replicate of this grid would pass 1 GB")
    if study.replicates <= MAX_SHARDS:
        return  # a shard holds one at least, and every run would wait for its size
    most = MAX_SHARDS * min(size for _, size in divided(study))
    if study.replicates > most:
        raise InputError(
            f"{key}.replicates: at most {most:,} for this grid ({MAX_SHARDS:,} shards), "
            f"not {study.replicates:,}"
        )

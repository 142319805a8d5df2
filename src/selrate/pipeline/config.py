"""The whole config: read, overlaid and validated before any job is planned."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, JsonValue, StrictBool, model_validator

from selrate.model.plugins import load_plugins
from selrate.model.schema import Name, Strict, Whole, as_sequence, close_to
from selrate.model.sharding import SHARD_BYTES, replicate_bytes, shard_size
from selrate.model.study import DEFAULT_SEED, Replicates, Study
from selrate.pipeline.locations import PROJECT, config_folder, located, published_file
from selrate.pipeline.overlays import overlaid, read_config
from selrate.specs.analyses import Analysis, AnalysisKind, Derived
from selrate.specs.audit import Audit, Publication
from selrate.specs.exhibits import Exhibit
from selrate.specs.style import Style
from selrate.support.errors import InputError

_PAPERS = (
    "include",
    "studies",
    "analyses",
    "exhibits",
    "audit",
    "notebooks",
    "title",
    "publications",
)
MAX_SHARDS = 5_000
ExhibitName = Annotated[
    str, Field(pattern=r"^[A-Za-z0-9][\w-]*(/[A-Za-z0-9][\w-]*)?$", max_length=100)
]


class _First(Strict):
    """The keys that are needed before the studies can be read."""

    replicates: Replicates = 100
    """For each study that names none of its own."""
    plugins: Annotated[tuple[str, ...], BeforeValidator(as_sequence)] = ()
    """Python files that are run first, to register methods, measures and families."""


class Config(_First):
    papers: StrictBool = True
    """In an overlay, false leaves out all that config/config.yaml asks to be built."""
    title: str = "Model selection rates"
    """The report's."""
    seed: Whole = DEFAULT_SEED
    studies: dict[Name, Study] = Field(default={})
    analyses: dict[Name, Analysis] = Field(default={})
    exhibits: dict[ExhibitName, Exhibit] = Field(default={})
    style: Style = Style()
    publications: dict[Name, Publication] = Field(default={})
    """The papers. Each has the exhibits in the folder of its name; `papers` builds them all."""
    audit: Audit | None = None
    notebooks: tuple[Name, ...] = ()
    """Notebooks in scripts/notebooks/ to execute."""
    custom: dict[str, JsonValue] = Field(default={})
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
            for path in map(published_file, self.audit.files):
                if not path.is_file():
                    raise InputError(f"audit: it needs the file {path}, which does not exist")
        known = [path.stem for path in (PROJECT / "scripts" / "notebooks").glob("*.py")]
        for name in sorted(set(self.notebooks) - set(known)):
            raise InputError(f"notebooks: no notebook {name!r}: {close_to(name, known)}")
        for name, study in self.studies.items():
            for part in study.parts.values():
                _check_size(f"studies.{name}", part)
        return self

    def _check(self, key: str, item: Derived | Audit) -> None:
        try:
            for name in item.sources():
                if name not in self.sources:
                    raise InputError(
                        f"no study or analysis {name!r}: {close_to(name, self.sources)}"
                    )
            item.check(self.sources)
        except InputError as error:
            raise InputError(f"{key}: {error}") from None

    @property
    def sources(self) -> dict[str, Study | AnalysisKind]:
        return {**self.studies, **self.analyses}


def _check_size(key: str, study: Study) -> None:
    if replicate_bytes(study) > 4 * SHARD_BYTES:
        raise InputError(f"{key}.n: one replicate of this grid would pass 1 GB")
    if study.replicates > (most := shard_size(study) * MAX_SHARDS):
        raise InputError(
            f"{key}.replicates: at most {most:,} for this grid ({MAX_SHARDS:,} shards), "
            f"not {study.replicates:,}"
        )


def load_config(overlay: Mapping[str, Any] | str | Path | None = None) -> Config:
    """config/config.yaml and the files that it includes, under an overlay or an overlay's file."""
    changes = read_config(located(overlay)) if isinstance(overlay, str | Path) else overlay or {}
    folder = config_folder()
    base = read_config(folder / "config.yaml")
    if base.get("papers") is False:
        raise InputError(f"papers: false belongs in an overlay, not in {folder / 'config.yaml'}")
    if changes.get("papers") is False:
        base = {key: value for key, value in base.items() if key not in _PAPERS}
    for name in as_sequence(overlaid(base, changes).get("include") or []):
        base = overlaid(base, read_config(folder / str(name)))
    return Config.parse(_completed(overlaid(base, changes) | {"include": None}))


def _completed(settings: dict[str, Any]) -> dict[str, Any]:
    """Drop what is null, load the plugins, and give each study the default number of replicates."""
    settings = _without_nulls(settings)
    first = _First.parse({k: v for k, v in settings.items() if k in _First.model_fields})
    load_plugins(first.plugins)
    studies = settings.get("studies")
    for study in studies.values() if isinstance(studies, dict) else ():
        if isinstance(study, dict):
            study.setdefault("replicates", first.replicates)
    return settings


def _without_nulls(value: Any) -> Any:
    if not isinstance(value, Mapping):
        return value
    return {key: _without_nulls(item) for key, item in value.items() if item is not None}

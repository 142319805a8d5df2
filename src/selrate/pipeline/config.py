"""The whole config: read, overlaid and validated before any job is planned."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, StrictBool, model_validator

from selrate.model.schema import Name, Strict, Whole, as_sequence, close_to
from selrate.model.study import DEFAULT_SEED, Replicates, Study
from selrate.pipeline.locations import config_folder, located
from selrate.pipeline.overlays import overlaid, read_yaml
from selrate.specs.analyses import Analysis, AnalysisKind, Derived
from selrate.specs.audit import Audit
from selrate.specs.exhibits import Exhibit
from selrate.specs.style import Style
from selrate.support.errors import InputError

_PAPERS = ("include", "studies", "analyses", "exhibits", "audit", "notebooks", "title")
ExhibitName = Annotated[
    str, Field(pattern=r"^[A-Za-z0-9][\w-]*(/[A-Za-z0-9][\w-]*)?$", max_length=100)
]


class _Defaults(Strict):
    replicates: Replicates = 100
    """For each study that names none of its own."""


class Config(_Defaults):
    papers: StrictBool = True
    """In an overlay, false leaves out all that config/config.yaml asks to be built."""
    title: str = "Model selection rates"
    """The report's."""
    seed: Whole = DEFAULT_SEED
    studies: dict[Name, Study] = Field(default={})
    analyses: dict[Name, Analysis] = Field(default={})
    exhibits: dict[ExhibitName, Exhibit] = Field(default={})
    style: Style = Style()
    audit: Audit | None = None
    notebooks: tuple[Name, ...] = ()
    """Notebooks in scripts/notebooks/ to execute."""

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
        return self

    def _check(self, key: str, item: Derived | Audit) -> None:
        try:
            for name in item.sources():
                if name not in self.sources:
                    raise InputError(
                        f"no study or analysis {name!r}: {close_to(name, self.sources)}"
                    )
            if isinstance(item, Derived):
                item.check(self.sources)
        except InputError as error:
            raise InputError(f"{key}: {error}") from None

    @property
    def sources(self) -> dict[str, Study | AnalysisKind]:
        return {**self.studies, **self.analyses}


def load_config(overlay: Mapping[str, Any] | str | Path | None = None) -> Config:
    """config/config.yaml and the files that it includes, under an overlay or an overlay's file."""
    changes = read_yaml(located(overlay)) if isinstance(overlay, str | Path) else overlay or {}
    folder = config_folder()
    base = read_yaml(folder / "config.yaml")
    if base.get("papers") is False:
        raise InputError(f"papers: false belongs in an overlay, not in {folder / 'config.yaml'}")
    if changes.get("papers") is False:
        base = {key: value for key, value in base.items() if key not in _PAPERS}
    for name in as_sequence(overlaid(base, changes).get("include") or []):
        base = overlaid(base, read_yaml(folder / str(name)))
    return Config.parse(_completed(overlaid(base, changes) | {"include": None}))


def _completed(settings: dict[str, Any]) -> dict[str, Any]:
    """Drop what is null, and give each study the default number of replicates."""
    settings = _without_nulls(settings)
    default = _Defaults.parse({k: v for k, v in settings.items() if k == "replicates"}).replicates
    studies = settings.get("studies")
    for study in studies.values() if isinstance(studies, dict) else ():
        if isinstance(study, dict):
            study.setdefault("replicates", default)
    return settings


def _without_nulls(value: Any) -> Any:
    if not isinstance(value, Mapping):
        return value
    return {key: _without_nulls(item) for key, item in value.items() if item is not None}

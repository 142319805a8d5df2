"""Reads config/config.yaml, the files that it includes, and an overlay."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from selrate.config.config import Config, Preamble
from selrate.pipeline.locations import PROJECT, config_folder, located, published_file
from selrate.pipeline.overlays import holds_values, overlaid, read_config
from selrate.studies.plugins import load_plugins
from selrate.support.errors import InputError
from selrate.support.schema import as_sequence
from selrate.support.wording import close_to

_PAPERS = "include studies analyses exhibits audit notebooks title publications".split()  # noqa: SIM905


def load_config(overlay: Mapping[str, Any] | str | Path | None = None) -> Config:
    """The validated config that the workflow would run in this folder.

    Parameters
    ----------
    overlay
        Keys to lay over config/config.yaml, or a YAML file of them. Its `plugins` are run.

    Returns
    -------
    Config
        With `studies`, `analyses` and `exhibits` by name, and every default filled in.

    Examples
    --------
    >>> import selrate
    >>> selrate.load_config({"replicates": 500}).studies["chaurasia_t5"].replicates
    500
    """
    changes = read_config(located(overlay)) if isinstance(overlay, str | Path) else overlay or {}
    folder = config_folder()
    base = read_config(folder / "config.yaml")
    if base.get("papers") is False:
        raise InputError(f"papers: false belongs in an overlay, not in {folder / 'config.yaml'}")
    if changes.get("papers") is False:
        base = {key: value for key, value in base.items() if key not in _PAPERS}
    for name in as_sequence(overlaid(base, changes).get("include") or []):
        base = overlaid(base, read_config(folder / str(name)))
    config = Config.parse(_completed(overlaid(base, changes) | {"include": None}))
    for path in map(published_file, config.audit.files if config.audit else ()):
        if not path.is_file():
            raise InputError(f"audit: it needs the file {path}, which does not exist")
    known = [path.stem for path in (PROJECT / "scripts" / "notebooks").glob("*.py")]
    for name in sorted(set(config.notebooks) - set(known)):
        raise InputError(f"notebooks: no notebook {name!r}: {close_to(name, known)}")
    return config


def _completed(settings: dict[str, Any]) -> dict[str, Any]:
    """Drop what is null, load the plugins, and give each study the default number of replicates."""
    settings = _without_nulls(settings)
    first = Preamble.parse({k: v for k, v in settings.items() if k in Preamble.model_fields})
    load_plugins(first.plugins)
    studies = settings.get("studies")
    for study in studies.values() if isinstance(studies, dict) else ():
        if isinstance(study, dict):
            study.setdefault("replicates", first.replicates)
    return settings


def _without_nulls(value: Any, path: tuple[Any, ...] = ()) -> Any:
    if not isinstance(value, Mapping):
        return value
    return {
        key: _without_nulls(item, (*path, key))
        for key, item in value.items()
        if item is not None or holds_values(path)
    }

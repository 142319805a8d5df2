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

# The keys of config.yaml that `papers: false` leaves out.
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
    if isinstance(overlay, str | Path):
        overlay = read_config(located(overlay))
    changes = overlay or {}
    settings = overlaid(_base_under(changes), changes) | {"include": None}
    config = Config.parse(_completed(settings))
    _check_files(config)
    return config


def _base_under(changes: Mapping[str, Any]) -> dict[str, Any]:
    """config.yaml and the files that it includes. An overlay can change which those are."""
    folder = config_folder()
    base = read_config(folder / "config.yaml")
    if base.get("papers") is False:
        raise InputError(f"papers: false belongs in an overlay, not in {folder / 'config.yaml'}")
    if changes.get("papers") is False:
        base = {key: value for key, value in base.items() if key not in _PAPERS}
    for name in as_sequence(overlaid(base, changes).get("include") or []):
        base = overlaid(base, read_config(folder / str(name)))
    return base


def _check_files(config: Config) -> None:
    if config.audit:
        for path in map(published_file, config.audit.files):
            if not path.is_file():
                raise InputError(f"audit: it needs the file {path}, which does not exist")
    known = [path.stem for path in (PROJECT / "scripts" / "notebooks").glob("*.py")]
    for name in config.notebooks:
        if name not in known:
            raise InputError(f"notebooks: no notebook {name!r}: {close_to(name, known)}")


def _completed(settings: dict[str, Any]) -> dict[str, Any]:
    """Drop what is null, load the plugins, and give each study the default number of replicates."""
    settings = _without_nulls(settings)
    preamble = Preamble.parse({k: v for k, v in settings.items() if k in Preamble.model_fields})
    load_plugins(preamble.plugins)
    # Studies of the wrong shape are left for `Config` to refuse.
    if isinstance(studies := settings.get("studies"), dict):
        for study in studies.values():
            if isinstance(study, dict):
                study.setdefault("replicates", preamble.replicates)
    return settings


def _without_nulls(value: Any, path: tuple[Any, ...] = ()) -> Any:
    if not isinstance(value, Mapping):
        return value
    return {
        key: _without_nulls(item, (*path, key))
        for key, item in value.items()
        if item is not None or holds_values(path)
    }

"""The report's trail from a number to its config, seed and code."""

from pathlib import PurePath

import yaml

from selrate.config.analyses import AnalysisKind
from selrate.render.report.results import Record, Results


def describe_run(results: Results) -> Record:
    """The provenance record, with what was laid over the default config."""
    record = results.provenance
    invocation = record["invocation"]
    # A path that leaves the folder would say more about the machine than about the run.
    files = [PurePath(f).name if f.startswith("..") else f for f in invocation["configfiles"]]
    files = [name for name in files if name != "config/config.yaml"]
    settings = [f"{key}={_yaml(value, inline=True)}" for key, value in invocation["config"].items()]
    shown = [name for exhibit in results.exhibits.values() for name in exhibit.sources()]
    computed = [name for name in results.sources if name in results.tables]
    return record | {
        "overlays": [*files, *settings],
        "replicates": results.replicates(shown or computed),
    }


def describe_sources(results: Results) -> dict[str, Record]:
    """Each study and analysis that was run: its resolved config, its jobs and what it reads."""
    config = results.provenance["config"]
    settings = config["studies"] | config["analyses"]
    # Exhibits and notebooks may share a name with a study.
    jobs = [job for job in outputs_by_job(results) if not job.startswith(("render_", "notebook/"))]
    return {
        name: {
            "kind": source.kind if isinstance(source, AnalysisKind) else "study",
            "reads": source.sources() if isinstance(source, AnalysisKind) else [],
            "replicates": results.replicates([name]),
            "config": _yaml(_given(settings[name]), inline=None),
            "jobs": [job for job in jobs if job.partition("/")[2] == name],
        }
        for name, source in results.sources.items()
        if name in results.tables
    }


def outputs_by_job(results: Results) -> dict[str, Record]:
    """Each job's script and fingerprint, and the SHA-256 of each of its files."""
    jobs: dict[str, Record] = {}
    for path, output in results.provenance["outputs"].items():
        job = {"script": results.scripts[output["job"]], "fingerprint": output["fingerprint"]}
        jobs.setdefault(output["job"], job | {"files": {}})["files"][path] = output["sha256"]
    return jobs


def _given(keys: Record) -> Record:
    return {key: value for key, value in keys.items() if value not in (None, "", [], {})}


def _yaml(value: object, *, inline: bool | None) -> str:
    """On one line, or with None only the innermost lists and mappings."""
    text = yaml.safe_dump(value, default_flow_style=inline, sort_keys=False, allow_unicode=True)
    return text.removesuffix("...\n").strip()

"""From a config to every job, with its inputs, outputs and fingerprint."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from selrate.model.schema import close_to
from selrate.model.sharding import SHARD_BYTES, points, shard_size, stored_bytes
from selrate.model.study import Study
from selrate.pipeline.config import Config
from selrate.pipeline.freshness import Job, fingerprint
from selrate.pipeline.invocation import PLAIN, Invocation
from selrate.pipeline.locations import PROJECT, PROVENANCE, SHARDS, WORK, config_folder
from selrate.pipeline.tiling import tile
from selrate.specs.analyses import Confirmation
from selrate.specs.exhibits import Curves, ExhibitKind, Table
from selrate.specs.labels import labels_of
from selrate.support.errors import InputError

SCRIPTS = PROJECT / "scripts"
TEMPLATES = PROJECT / "workflow" / "templates"
MAX_SHARDS = 5_000


class Plan:
    """`jobs` by name, and `default`: the ones whose outputs the default target asks for."""

    def __init__(self, config: Config, invocation: Invocation = PLAIN) -> None:
        self.config = config
        self.jobs: dict[str, Job] = {}
        self.sources = {name: self._study(name, study) for name, study in config.studies.items()}
        for name in config.analyses:
            self._analysis(name)
        self.exhibits = {name: self._exhibit(name, item) for name, item in config.exhibits.items()}
        optional = [
            name for name, item in config.analyses.items() if isinstance(item, Confirmation)
        ]
        self.confirmations = [self.sources[name] for name in optional]
        self.audit = self._audit()
        self.notebooks = [self._notebook(name) for name in config.notebooks]
        computed = [job for name, job in self.sources.items() if name not in optional]
        self.default = [*computed, *self.exhibits.values(), *self.audit, *self.notebooks]
        self._record(invocation)

    def _add(
        self,
        name: str,
        script: str,
        spec: dict[str, Any],
        outputs: Mapping[str, str | Path],
        needs: Iterable[Job] = (),
        files: dict[str, Path] | None = None,
        *,
        digest: str | None = None,
    ) -> Job:
        needs, files, path = (
            tuple({job.name: job for job in needs}.values()),
            files or {},
            SCRIPTS / script,
        )
        for file in files.values():
            if not file.is_file():
                raise InputError(f"{name} needs the file {file}, which does not exist")
        digest = digest or fingerprint(path, spec, [job.fingerprint for job in needs], files)
        paths = {label: str(output) for label, output in outputs.items()}
        self.jobs[name] = Job(name, path, spec, digest, needs, files, paths)
        return self.jobs[name]

    def _study(self, name: str, study: Study) -> Job:
        size = shard_size(study)
        if sum(stored_bytes(study, n) for _, n in points(study)) > 4 * SHARD_BYTES:
            raise InputError(f"studies.{name}.n: one replicate of this grid would pass 1 GB")
        if study.replicates > size * MAX_SHARDS:
            raise InputError(
                f"studies.{name}.replicates: at most {size * MAX_SHARDS:,} for this grid "
                f"({MAX_SHARDS:,} shards), not {study.replicates:,}"
            )
        # A shard does not know how many replicates the study has, nor what figures call things.
        drawn = _unlabelled(study.model_dump(mode="json", exclude={"replicates"}))
        spec = {"study": drawn, "seed": self.config.seed}
        generated = fingerprint(SCRIPTS / "generate.py", spec, [], {})
        digest = fingerprint(SCRIPTS / "estimate.py", spec, [generated], {})
        shards = []
        for part in tile(study.replicates, size, SHARDS / name / digest):
            shard = f"{name}/{digest}/{part.start}-{part.stop}"
            order = spec | {"replicates": [part.start, part.stop]}
            outputs: dict[str, str | Path] = {"data": SHARDS / f"{shard}.data"}
            data = self._add(f"generate/{shard}", "generate.py", order, outputs, digest=digest)
            outputs = {"counts": SHARDS / f"{shard}.npz"}
            shards.append(
                self._add(f"estimate/{shard}", "estimate.py", order, outputs, [data], digest=digest)
            )
        spec = {"study": drawn | {"replicates": study.replicates}}
        outputs = {"table": f"results/rates/{name}.csv", "counts": WORK / "counts" / f"{name}.npz"}
        merged = fingerprint(SCRIPTS / "merge.py", spec, [digest], {})
        return self._add(f"merge/{name}", "merge.py", spec, outputs, shards, digest=merged)

    def _analysis(self, name: str) -> Job:
        if name not in self.sources:
            analysis = self.config.analyses[name]
            spec = {
                "analysis": analysis.model_dump(mode="json"),
                "sources": self._described(analysis.sources()),
            }
            self.sources[name] = self._add(
                f"{'fit' if analysis.folder == 'fits' else 'analyse'}/{name}",
                f"analyses/{analysis.script or analysis.kind.replace('-', '_')}.py",
                spec | ({"seed": self.config.seed} if analysis.simulates else {}),
                {"table": f"results/{analysis.folder}/{name}.csv"},
                map(self._analysis, analysis.sources() if analysis.reads_results else []),
            )
        return self.sources[name]

    def _exhibit(self, name: str, exhibit: ExhibitKind) -> Job:
        style, names = self.config.style, exhibit.sources()
        spec = {
            "exhibit": exhibit.model_dump(mode="json", exclude={"caption"}),
            "labels": labels_of(self._ancestry(names).values()),
        }
        if isinstance(exhibit, Table):
            outputs = {kind: f"results/tables/{name}.{kind}" for kind in ("csv", "tex")}
            outputs["layout"] = str(WORK / "layouts" / f"{name}.json")
            files = {"template": TEMPLATES / "table.tex.j2"}
            needs = [self.sources[exhibit.source]]
            return self._add(f"render_table/{name}", "render_table.py", spec, outputs, needs, files)
        if isinstance(exhibit, Curves) and exhibit.draws_published(self.config.sources, style):
            names = [exhibit.source]
        # The report shows a PNG, whether or not one is asked for.
        outputs = {"png": str(WORK / "previews" / f"{name}.png")}
        outputs |= {kind: f"figures/{name}.{kind}" for kind in style.formats}
        spec["style"] = style.model_dump(mode="json")
        needs = [self.sources[source] for source in names]
        return self._add(f"render_figure/{name}", "render_figure.py", spec, outputs, needs)

    def _audit(self) -> list[Job]:
        if (audit := self.config.audit) is None:
            return []
        spec = {
            "audit": audit.model_dump(mode="json"),
            "sources": self._described(audit.sources()),
            "seed": self.config.seed,
        }
        verdicts = self._add(
            "audit",
            "audit.py",
            spec,
            {name: f"results/audit/{name}.csv" for name in ("audit", "readings")},
            [self.sources[name] for name in audit.sources()],
            {name: config_folder() / "published" / name for name in audit.files},
        )
        outputs = {"tex": "results/manuscript/numbers.tex"}
        return [verdicts, self._add("numbers", "write_numbers.py", {}, outputs, [verdicts])]

    def _notebook(self, name: str) -> Job:
        known = [path.stem for path in (SCRIPTS / "notebooks").glob("*.py")]
        if name not in known:
            raise InputError(f"notebooks: no notebook {name!r}: {close_to(name, known)}")
        source = SCRIPTS / "notebooks" / f"{name}.py"
        outputs = {"notebook": f"results/notebooks/{name}.ipynb"}
        spec = {"seed": self.config.seed}
        return self._add(f"notebook/{name}", "notebook.py", spec, outputs, files={"source": source})

    def _record(self, invocation: Invocation) -> None:
        """The report describes all that came before it, and the provenance the report too."""
        spec = {"config": self.config.model_dump(mode="json"), "invocation": invocation}
        files = {path.name: path for path in sorted(TEMPLATES.glob("report*"))}
        page = {"html": "results/report.html"}
        self.default.append(self._add("report", "report.py", spec, page, self.default, files))
        record = {"json": PROVENANCE}
        self.default.append(self._add("provenance", "provenance.py", spec, record, self.default))

    def _ancestry(self, names: list[str]) -> dict[str, Any]:
        """These studies and analyses, and all that they are made from."""
        found = {}
        for name in names:
            found[name] = self.config.sources[name]
            if name in self.config.analyses:
                found |= self._ancestry(self.config.analyses[name].sources())
        return found

    def _described(self, names: list[str]) -> dict[str, Any]:
        return {
            name: _unlabelled(item.model_dump(mode="json"))
            for name, item in self._ancestry(names).items()
        }


def _unlabelled(value: Any) -> Any:
    if isinstance(value, list):
        return [_unlabelled(item) for item in value]
    if isinstance(value, dict):
        kept = {
            key: item for key, item in value.items() if key != "label" or isinstance(item, dict)
        }
        return {key: _unlabelled(item) for key, item in kept.items()}
    return value

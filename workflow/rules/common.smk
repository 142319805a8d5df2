# The functions that the rules use to find their inputs and params in the config.

import re
from contextlib import suppress
from os.path import basename, dirname

from selrate.audit import plain
from selrate.studies.sharding import divided, stores_data
from selrate.pipeline.backstop import python
from selrate.pipeline.folder import public
from selrate.pipeline.freshness import digest
from selrate.pipeline.locations import LOGS, PROJECT, SHARDS, WORK, kept_folder, published_file
from selrate.pipeline.shards import replicates_of, shard_names
from selrate.config.analyses import Confirmation
from selrate.config.context import context_of
from selrate.support.schema import WITHOUT_LABELS

# With few cores, two jobs beat two threads.
THREADS = 2 if (workflow.resource_settings.cores or 4) >= 4 else 1

MEASURED = [name for name, study in CONFIG.studies.items() if "measures" in study.tables]
REPLICATED = [name for name in MEASURED if CONFIG.studies[name].per_replicate]
FITS = [name for name, item in CONFIG.analyses.items() if item.folder == "fits"]
ANALYSES = [name for name in CONFIG.analyses if name not in FITS]
CONFIRMATIONS = [name for name in ANALYSES if isinstance(CONFIG.analyses[name], Confirmation)]
COMPUTED = [name for name in CONFIG.sources if name not in CONFIRMATIONS]
TABLES = [name for name, exhibit in CONFIG.exhibits.items() if exhibit.tabular]
FIGURES = [name for name in CONFIG.exhibits if name not in TABLES]
PAPERS = CONFIG.paper_names
CROSSCHECKED = [name for name, own in plain.SOURCES.items() if CONFIG.sources.keys() & own]
FOLDERS = list(dict.fromkeys(filter(None, map(dirname, CONFIG.exhibits))))


class Inert(dict):
    """A rule's param that may hold a user's text.

    `snakemake --report` prints params into a script, where `</script>` would end it.
    """

    def __repr__(self):
        return super().__repr__().replace("<", r"\x3c")


def one_of(names):
    """A wildcard constraint. Other names stay free for your own rules."""
    return "|".join(map(re.escape, names)) or "(?!)"


def tracked(paths):
    """Files that no rule makes. Their contents decide what reruns, and their dates do not."""
    for path in map(Path, paths):
        if path.is_relative_to(Path.cwd()):
            path = path.relative_to(Path.cwd())
        if "{" in str(path.parent):
            # Snakemake would take it for a wildcard, and has no way to escape it.
            link = Path(".snakemake", digest(str(path.parent.absolute())))
            link.parent.mkdir(exist_ok=True)
            with suppress(FileExistsError):
                link.symlink_to(path.parent.absolute())
            path = link / path.name
        yield ancient(str(path))


def plugins(wildcards):
    return tracked(CONFIG.plugins)


def templates(pattern):
    return lambda wildcards: tracked(sorted((PROJECT / "workflow" / "templates").glob(pattern)))


def settings_of(item, exclude=()):
    """A study's or an analysis's settings without its labels and aims, which change no number."""
    return item.model_dump(mode="json", exclude={"aims", *exclude}, context=WITHOUT_LABELS)


def settings_behind(names):
    """Of these studies and analyses, and of all that they are made from."""
    found = {}
    for name in names:
        found[name] = settings_of(CONFIG.sources[name])
        if name in CONFIG.analyses:
            found |= settings_behind(CONFIG.analyses[name].sources())
    return found


def shard_settings(part):
    """A shard does not know how many replicates its study has, nor which keys it names as empty."""
    optional = ("criteria", "listed_methods", "measures", "per_replicate")
    unused = [key for key in optional if not getattr(part, key, None)]
    return settings_of(part, unused) | {"replicates": 1}


def folders_of(study):
    """The folders of its shards, each with the study that is run there and the size of a shard.

    They are named by their settings, so going back to an earlier config finds its shards.
    """
    return [
        (f"{name}.{digest([shard_settings(piece), CONFIG.seed])[:12]}", piece, size)
        for name, part in study.parts.items()
        for piece, size in divided(part)
    ]


SHARD_FOLDERS = {name: folders_of(study) for name, study in CONFIG.studies.items()}
PARTS = {(name, key): part for name in SHARD_FOLDERS for key, part, _ in SHARD_FOLDERS[name]}


def part_settings(wildcards):
    return shard_settings(PARTS[wildcards.study, wildcards.part])


def part_threads(wildcards):
    """A user's function is called on one data set at a time, so a second core would stand idle."""
    return 1 if PARTS[wildcards.study, wildcards.part].methods[0].python else THREADS


def part_minutes(wildcards):
    """An hour, or three times what `seconds` promises."""
    part = PARTS[wildcards.study, wildcards.part]
    if not part.methods[0].seconds:
        return 60
    fits = len(part.cells) * len(replicates_of(wildcards.replicates))
    return max(60, round(3 * fits * part.methods[0].seconds / 60))


def study_settings(wildcards):
    return settings_of(CONFIG.studies[wildcards.study])


def part_files(wildcards):
    """A fixed design, and a method of your own."""
    return tracked(PARTS[wildcards.study, wildcards.part].files)


def leads_its_family(wildcards):
    """One shard of each family goes first, so that their kernels compile side by side."""
    kinds = {name: (type(study), study.family) for name, study in CONFIG.studies.items()}
    first = next(name for name in kinds if kinds[name] == kinds[wildcards.study])
    return int(wildcards.study == first and wildcards.replicates.startswith("0-"))


def stored_data(wildcards):
    """Without them, a shard draws its data sets as it goes."""
    stored = stores_data(PARTS[wildcards.study, wildcards.part])
    return rules.generate.output.data.format(**wildcards) if stored else []


def counted_shards(wildcards):
    study = wildcards.study
    return [
        rules.estimate.output.counts.format(study=study, part=key, replicates=replicates)
        for key, part, size in SHARD_FOLDERS[study]
        for replicates in shard_names(part.replicates, size, SHARDS / study / key)
    ]


def table_of(name):
    """The CSV of a study or an analysis, or of `measures/STUDY` or `differences/STUDY`."""
    kind, _, name = name.rpartition("/")
    if kind:
        return rules.measure.output[kind].format(study=name)
    if name in CONFIG.studies:
        return rules.merge.output.rates.format(study=name)
    return (rules.fit if name in FITS else rules.analyse).output.table.format(name=name)


def tables_of(names, *kinds):
    """Their CSVs, with these further kinds for the studies that have measures."""
    further = [f"{kind}/{name}" for name in names if name in MEASURED for kind in kinds]
    return [table_of(name) for name in (*names, *further)]


def analysis_reads(wildcards):
    analysis = CONFIG.analyses[wildcards.name]
    return analysis.sources() if analysis.reads_results else []


def analysis_script(wildcards):
    analysis = CONFIG.analyses[wildcards.name]
    return analysis.script or analysis.kind.replace("-", "_")


def exhibit_tables(wildcards):
    return tables_of(CONFIG.exhibits[wildcards.name].reads(CONFIG.sources, CONFIG.style))


def exhibit_settings(wildcards):
    return Inert(CONFIG.exhibits[wildcards.name].model_dump(mode="json", exclude={"caption"}))


def exhibit_context(wildcards):
    return Inert(context_of(CONFIG.exhibits[wildcards.name], CONFIG.sources))


def reported(path):
    """An exhibit's file, marked for `snakemake --report`."""
    return report(
        path,
        caption="../report/exhibit.rst",
        category=lambda wildcards: dirname(wildcards.name).capitalize() or "Exhibits",
        labels=lambda wildcards: {"exhibit": basename(wildcards.name)},
    )


def exhibit_files(names=CONFIG.exhibits, folders=None):
    """The public files of these exhibits, or of those in these folders."""
    return public(
        path.format(name=name)
        for name in names
        if folders is None or dirname(name) in folders
        for path in (rules.render_table if name in TABLES else rules.render_figure).output
    )


def notebook_file(name):
    return PROJECT / f"scripts/notebooks/{name}.py"


def plain_sources(*notebooks):
    """The settings of the studies and tables that these notebooks replicate, if any."""
    names = [name for notebook in notebooks for name in plain.SOURCES.get(notebook, ())]
    return Inert(settings_behind(name for name in names if name in CONFIG.sources))


def results():
    """All that the report describes."""
    return [
        *tables_of(COMPUTED, "measures", "differences"),
        *expand(rules.replicates.output, study=REPLICATED),
        *exhibit_files(),
        *([*rules.audit.output, *rules.numbers.output] if CONFIG.audit else []),
        *expand(rules.compare_table.output, name=CONFIG.printed_tables),
        *(rules.crosscheck.output if CROSSCHECKED else []),
        *expand(rules.notebook.output, name=CONFIG.notebooks),
    ]


def say_where_results_are():
    page = rules.report.output.html
    start = f" Start with {page}." if Path(page).exists() else ""
    logger.warning(f"Done. The results are in results/ and figures/.{start}")
    if kept_folder().exists():
        logger.warning(f"Files of yours that were in the way are now in {kept_folder()}.")

import os
import re

from selrate.pipeline.locations import LOGS, SHARDS, WORK

# A job spends its first second loading, on one thread. With few cores, two jobs beat two threads.
THREADS = 2 if (workflow.resource_settings.cores or 4) >= 4 else 1
# Kernels take the job's threads themselves, so BLAS gets one.
JOB = "OPENBLAS_NUM_THREADS=1 MKL_NUM_THREADS=1 {params.command:q} {threads} > {log:q} 2>&1"


def exhibits(*folders, rule=""):
    """The public files of the exhibits in these folders (or in all), from this rule (or any)."""
    return outputs(
        job
        for name, job in RUN.plan.exhibits.items()
        if job.name.startswith(rule) and (not folders or name.partition("/")[0] in folders)
    )


def reported(path):
    """An exhibit's file, marked for `snakemake --report`."""
    return report(
        path,
        caption="../report/exhibit.rst",
        category=lambda wildcards: os.path.dirname(wildcards.name).capitalize() or "Exhibits",
        labels=lambda wildcards: {"exhibit": os.path.basename(wildcards.name)},
    )


def caption(wildcards):
    """Every mark is escaped, since Snakemake reads captions as reStructuredText."""
    words = RUN.config.exhibits[wildcards.name].caption.split() or [wildcards.name]
    return re.sub(r"([^\w\s]|_)", r"\\\1", " ".join(words))


def figure_files():
    """The report shows a PNG, so one is kept aside if the style asks for none."""
    files = {kind: f"figures/{{name}}.{kind}" for kind in RUN.config.style.formats}
    return files | {"png": reported(files.get("png", f"{WORK}/previews/{{name}}.png"))}

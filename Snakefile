# Every table and figure of Joo et al. (2006) and Chaurasia and Harel (2013), from config.
#
# selrate.pipeline turns config/config.yaml, under any --configfile, into jobs with fingerprints.
# The rules say what each stage writes and what it needs to run.

from snakemake.utils import min_version

from selrate.pipeline.locations import RUN_VARIABLE
from selrate.pipeline.run import Run, outputs

min_version("9.27")

RUN = Run(workflow)


envvars:
    RUN_VARIABLE,


report: "workflow/report/workflow.rst"


onstart:
    RUN.start()


rule all:
    default_target: True
    input:
        outputs(RUN.plan.default),


include: "workflow/rules/common.smk"
include: "workflow/rules/shortcuts.smk"
include: "workflow/rules/simulate.smk"
include: "workflow/rules/analyse.smk"
include: "workflow/rules/render.smk"
include: "workflow/rules/audit.smk"

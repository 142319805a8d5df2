"""Every table and figure of Joo et al. (2006) and Chaurasia and Harel (2013), from config.

selrate.pipeline turns config/config.yaml, under any --configfile, into jobs with fingerprints.
The rules say what each stage writes and what it needs to run.
"""

from snakemake.utils import min_version

from selrate.pipeline.run import Run, outputs

min_version("9.27")

RUN = Run(config, workflow.configfiles, workflow.config_settings.config)


report: "workflow/report/workflow.rst"


onstart:
    RUN.start()


rule all:
    input:
        outputs(RUN.plan.default),
    default_target: True


include: "workflow/rules/common.smk"
include: "workflow/rules/shortcuts.smk"
include: "workflow/rules/simulate.smk"
include: "workflow/rules/analyse.smk"
include: "workflow/rules/render.smk"
include: "workflow/rules/audit.smk"

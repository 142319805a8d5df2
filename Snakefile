# Every table and figure of Joo et al. (2006) and Chaurasia and Harel (2013), from config.
#
# Each rule runs one script, which gets the rule's input, output and params by name.
# docs/reference/architecture.md draws the rules; docs/reference/workflow.md says what reruns.

import sys
from pathlib import Path

from snakemake.utils import min_version

from selrate.pipeline import backstop
from selrate.pipeline.config import load_config
from selrate.pipeline.job import stopping
from selrate.pipeline.locations import RUN_VARIABLE
from selrate.pipeline.overlays import invoked, overlay_of
from selrate.render.precheck import check_figures

min_version("9.27")

# config/config.yaml, under any --configfile and --config. It is read here, not by `configfile:`,
# which would take 20:50 for 1250. CONFIG is the validated object, and `config` its plain form.
with stopping():
    backstop.install(workflow)
    INVOCATION = invoked(workflow.config_settings, sys.argv if workflow.is_main_process else [])
    CONFIG = load_config(overlay_of(INVOCATION))
    check_figures(CONFIG.exhibits, CONFIG.sources, CONFIG.style)
config.clear()
config.update(CONFIG.model_dump(mode="json"))


envvars:
    RUN_VARIABLE,


report: "workflow/report/workflow.rst"


include: "workflow/rules/common.smk"
include: "workflow/rules/simulate.smk"
include: "workflow/rules/analyse.smk"
include: "workflow/rules/render.smk"
include: "workflow/rules/audit.smk"
include: "workflow/rules/record.smk"
include: "workflow/rules/targets.smk"


rule all:
    default_target: True
    input:
        results(),
        rules.report.output.html,
        rules.provenance.output.json,


onsuccess:
    say_where_results_are()


# Your own rules.
if Path("local.smk").exists():

    include: Path("local.smk").absolute()

"""The report: one HTML page that needs no other file and no network."""

from collections.abc import Mapping
from typing import Any

import jinja2

from selrate.audit.rows import figure
from selrate.render.report.audit import describe_audit
from selrate.render.report.crosscheck import describe_crosscheck
from selrate.render.report.exhibits import exhibit_groups
from selrate.render.report.fits import fitted_constants, fitting_troubles
from selrate.render.report.leaders import describe_leaders
from selrate.render.report.provenance import describe_run, describe_sources, outputs_by_job
from selrate.render.report.results import Results
from selrate.render.report.studies import describe_studies
from selrate.render.wording import span


def render_report(results: Results, templates: Mapping[str, str]) -> str:
    """`templates` holds the text of report.html.j2, and of all that it includes, by file name."""
    environment = jinja2.Environment(
        loader=jinja2.DictLoader(templates),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"number": _number, "span": span}
    environment.globals["papers"] = results.papers
    return environment.get_template("report.html.j2").render(
        run=describe_run(results),
        audit=describe_audit(results),
        crosscheck=describe_crosscheck(results.crosscheck),
        studies=describe_studies(results),
        leaders=describe_leaders(results),
        groups=exhibit_groups(results),
        fits=fitted_constants(results),
        troubles=fitting_troubles(results),
        sources=describe_sources(results),
        jobs=outputs_by_job(results),
    )


def _number(value: Any, figures: int = 4) -> str:
    """Whole numbers in full, the rest to so many figures, and text as it stands."""
    try:
        return figure(float(value), figures)
    except (TypeError, ValueError):
        return "" if value is None else str(value)

"""The report's tables and figures, with the audit's rows set into the tables' cells."""

import re
from collections import Counter

from selrate.config.analyses import CorrectedSampleSizes
from selrate.config.scenarios import departures
from selrate.render.report.images import embedded
from selrate.render.report.results import Record, Results
from selrate.render.tables.printed import with_checks
from selrate.render.wording import capitalised


def exhibit_groups(results: Results) -> dict[str, list[Record]]:
    """Each paper's exhibits, then the user's (under ""), then selrate's extensions."""
    groups: dict[str, list[Record]] = {folder: [] for folder in (*results.papers, "", "extensions")}
    own = Counter[str]()
    for name in results.exhibits:
        folder, _, stem = name.rpartition("/")
        if not folder or folder not in groups or not results.papers:
            # A user's name is a path, and seldom reads as words. So theirs are numbered.
            folder = ""
            kind = "figure" if name in results.pictures else "table"
            own[kind] += 1
            stem = f"{kind}{own[kind]}"
        title = re.sub(r"(table|figure)(?=\d)", r"\1 ", stem).replace("_", " ")
        groups[folder].append(_exhibit(results, name) | {"title": capitalised(title)})
    return {folder: exhibits for folder, exhibits in groups.items() if exhibits}


def _exhibit(results: Results, name: str) -> Record:
    exhibit = results.exhibits[name]
    sources = list(dict.fromkeys(exhibit.sources()))
    described = {
        "name": name,
        "caption": exhibit.caption,
        "departures": departures(exhibit, results.sources),
        "sources": sources,
        "replicates": results.replicates(sources),
    }
    if name in results.pictures:
        image = embedded(results.pictures[name])
        return described | {"job": f"render_figure/{name}", "image": image}
    layout = results.layouts[name]
    if name in results.printed_tables:
        layout = with_checks(layout, results.audit, name)
    return described | {
        "job": f"render_table/{name}",
        "layout": layout,
        "checks": [cell["check"] for line in layout["body"] for cell in line if "check" in cell],
        "corrected": _corrections(results, sources),
    }


def _corrections(results: Results, sources: list[str]) -> list[str]:
    """The tables of sample sizes that deliver what those of these sources promise."""
    corrections = {
        name
        for name, analysis in results.sources.items()
        if isinstance(analysis, CorrectedSampleSizes) and analysis.source in sources
    }
    return [name for name in results.layouts if corrections & {*results.exhibits[name].sources()}]

"""The report's tables and figures, with the audit's rows set into the tables' cells."""

import re

from selrate.config.scenarios import departures
from selrate.render.report.images import embedded
from selrate.render.report.results import Record, Results, records


def exhibit_groups(results: Results) -> dict[str, list[Record]]:
    """Each paper's exhibits, then the user's (under ""), then selrate's extensions."""
    groups: dict[str, list[Record]] = {folder: [] for folder in (*results.papers, "", "extensions")}
    for name in results.exhibits:
        folder, _, stem = name.rpartition("/")
        if folder not in groups or not results.papers:
            folder, stem = "", name
        groups[folder].append(_exhibit(results, name) | {"title": _title(stem)})
    return {folder: exhibits for folder, exhibits in groups.items() if exhibits}


def _title(stem: str) -> str:
    words = re.sub(r"(table|figure)(?=\d)", r"\1 ", stem).replace("_", " ")
    return words[0].upper() + words[1:]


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
        return described | {
            "job": f"render_figure/{name}",
            "image": embedded(results.pictures[name]),
        }
    table = {"layout": results.layouts[name], "checks": _checks(results, name)}
    return described | table | {"job": f"render_table/{name}"}


def _checks(results: Results, name: str) -> dict[tuple[str, int], Record]:
    """The audit's verdict on each printed cell, by the value and row of the exhibit's source."""
    if (audit := results.audit) is None:
        return {}
    config = results.provenance["config"]
    shown, printed = config["exhibits"][name], config["audit"]["tables"].get(name, {})
    if shown["source"] != printed.get("source") or shown.get("versus"):
        return {}
    cells = audit[(audit.kind == "cell") & (audit.exhibit == name) & audit.row.notna()]
    checks = {(cell["value"], int(cell["row"])): cell for cell in records(cells)}
    body = results.layouts[name]["body"]
    present = ((cell.get("value"), cell.get("row")) for line in body for cell in line)
    return {key: checks[key] for key in present if key in checks}

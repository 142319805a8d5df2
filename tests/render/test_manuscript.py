"""What an author takes from a run: the example manuscript, the notebooks, and stable bytes."""

import json
import re

import numpy as np
import pandas as pd
from programs import compile_latex, output
from scipy import stats
from throwaway import QUICK, ROOT, Folder

import selrate

MATPLOTLIBRC = """
backend: svg
font.family: monospace
font.size: 30
text.usetex: True
axes.facecolor: red
figure.dpi: 30
savefig.bbox: tight
savefig.transparent: True
pdf.fonttype: 3
svg.fonttype: none
"""


def test_the_example_compiles_with_every_exhibit_and_nothing_overfull(quick, tmp_path):
    for name in ("results", "figures"):
        (tmp_path / name).symlink_to(quick / name)
    source = tmp_path / "examples/manuscript/manuscript.tex"
    source.parent.mkdir(parents=True)
    source.write_bytes((ROOT / source.relative_to(tmp_path)).read_bytes())
    compile_latex(source)
    log = compile_latex(source)
    assert not re.findall(r".*(?:Overfull|Warning).*", log)
    read = re.findall(
        r"(?:tables|figures|manuscript)/(\w+/\w+)\.(?:tex|pdf)", log.replace("\n", "")
    )
    assert set(read) == set(selrate.load_config().exhibits)

    fonts = output("pdffonts", source.with_suffix(".pdf"))
    assert "STIX" in fonts and "Type 3" not in fonts
    audit = pd.read_csv(quick / "results/audit/audit.csv")
    text = " ".join(output("pdftotext", source.with_suffix(".pdf"), "-").split())
    assert f"checked {len(audit):,} items" in text
    for name in ("joo/table1", "joo/table2"):
        table = (quick / f"results/manuscript/{name}.tex").read_text(encoding="utf-8")
        pairs = re.findall(r"([\d.]+)\\\\ {\\srAside {\[}([\d.]+)]}", table)
        cells = audit[audit.exhibit == name]
        wanted = zip(cells.computed, cells.published, strict=True)
        assert sorted(pairs) == sorted((f"{ours:.3f}", f"{its:.3f}") for ours, its in wanted)
        assert all(f"[{its}]" in text for _, its in pairs)


def test_the_articles_least_size_is_the_first_that_the_bound_allows(quick):
    values = pd.read_csv(quick / "results/audit/values.csv", index_col="id").computed
    assert values["chaurasia-example-size"] == 21_727  # Table 1 at p = 10 and R = 0.99
    least = values["chaurasia-example-least-size"]
    # A noise predictor stays out if its F statistic is below BIC's threshold. There are eight.
    n = np.arange(12, least + 1)
    bound = stats.f.cdf((n - 3) * np.expm1(np.log(n) / n), 1, n - 3) ** 8
    assert bound[:-1].max() < 0.99 <= bound[-1]


def test_notebooks_show_tables_and_a_figure_and_name_no_file_of_this_machine(quick):
    for name in selrate.load_config().notebooks:
        cells = json.loads((quick / f"results/notebooks/{name}.ipynb").read_bytes())["cells"]
        outputs = [shown for cell in cells for shown in cell.get("outputs", [])]
        assert {"image/png", "text/html"} <= {kind for o in outputs for kind in o.get("data", ())}
        assert not re.search(rf"{re.escape(str(ROOT))}/|site-packages|{quick}", str(cells))


def test_a_notebook_takes_the_configs_seed(quick, tmp_path):
    target = "results/notebooks/joo.ipynb"
    Folder.new(tmp_path).run(target, "--config", "seed=7")
    ours, default = (json.loads((p / target).read_bytes())["cells"] for p in (tmp_path, quick))
    assert ["seed = 7"] in [cell["source"] for cell in ours]
    assert [cell.get("outputs") for cell in ours] != [cell.get("outputs") for cell in default]


def test_personal_matplotlib_and_jupyter_settings_change_no_byte(quick, tmp_path):
    folder, settings = Folder(quick).copy(tmp_path / "run"), tmp_path / "settings"
    (folder / "matplotlibrc").write_text(MATPLOTLIBRC)
    for name, text in {
        "profile_default/ipython_config.py": "raise SystemExit(1)",
        "profile_default/startup/first.py": "print('personal')",
        "kernels/python3/kernel.json": '{"argv": ["false"], "language": "python"}',
    }.items():
        (settings / name).parent.mkdir(parents=True, exist_ok=True)
        (settings / name).write_text(text)
    redone = [
        *(f"figures/chaurasia/figure3.{kind}" for kind in ("pdf", "png", "svg")),
        "results/notebooks/chaurasia.ipynb",
        "results/report.html",
    ]
    for name in redone:
        (folder / name).unlink()
    folder.run(*redone, *QUICK, IPYTHONDIR=str(settings), JUPYTER_PATH=str(settings))
    assert [n for n in redone if (folder / n).read_bytes() != (quick / n).read_bytes()] == []

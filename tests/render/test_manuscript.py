"""What an author takes from a run: the example manuscript, the notebooks, and stable bytes."""

import json
import re

import pandas as pd
from programs import compile_latex, output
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
    read = re.findall(r"(?:tables|figures)/([\w/]+)\.(?:tex|pdf)", log.replace("\n", ""))
    assert set(read) == set(selrate.load_config().exhibits)

    fonts = output("pdffonts", source.with_suffix(".pdf"))
    assert "STIX" in fonts and "Type 3" not in fonts
    rows = len(pd.read_csv(quick / "results/audit/audit.csv"))
    text = " ".join(output("pdftotext", source.with_suffix(".pdf"), "-").split())
    assert f"checked {rows:,} items" in text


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

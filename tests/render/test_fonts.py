import warnings

import matplotlib as mpl
import pandas as pd
import pytest
from fontTools.ttLib import TTFont
from matplotlib import font_manager
from programs import output

import selrate
from selrate.render.precheck import check_figures

RATES = pd.DataFrame({"n": [20, 40], "p": 3, "criterion": "aic", "rate": [0.4, 0.6]})
UNASSIGNED = "\u0378"  # no character of Unicode, so that no real font has it


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Puts a renamed copy of a font where matplotlib has not yet looked."""
    monkeypatch.setattr(font_manager.fontManager, "ttflist", [*font_manager.fontManager.ttflist])
    monkeypatch.setattr(
        font_manager, "findSystemFonts", lambda: list(map(str, tmp_path.glob("*.ttf")))
    )

    def installed(family, extra=""):
        font = TTFont(f"{mpl.get_data_path()}/fonts/ttf/STIXGeneralItalic.ttf")
        for record in font["name"].names:
            if record.nameID in (1, 4, 6):
                record.string = family
        for table in font["cmap"].tables:
            if table.isUnicode():
                table.cmap |= dict.fromkeys(map(ord, extra), table.cmap[ord("Q")])
        font.save(tmp_path / f"{family}.ttf")

    return installed


def test_a_font_is_refused_until_it_is_installed(install):
    style = selrate.Style(font="Newcomer")
    with pytest.raises(selrate.InputError, match=r"style\.font: no font 'Newcomer'"):
        check_figures({}, {}, style)
    install("Newcomer")
    check_figures({}, {}, style)
    assert selrate.figure(RATES, style=style).axes[0].xaxis.label.get_fontname() == "Newcomer"


@pytest.mark.slow
def test_a_character_that_the_font_lacks_comes_from_another_even_beside_a_symbol(tmp_path, caplog):
    hebrew = RATES.assign(criterion="א")  # in DejaVu Sans, and not in STIX
    with warnings.catch_warnings(action="error"):
        selrate.figure(hebrew, title="ש", save_as=tmp_path / "figure.pdf")
    assert "dummy symbol" not in caplog.text
    assert {"א", "ש"} <= set(output("pdftotext", tmp_path / "figure.pdf", "-"))
    fonts = output("pdffonts", tmp_path / "figure.pdf")
    assert "DejaVuSans" in fonts and "LastResort" not in fonts


def test_a_character_that_no_font_has_is_refused_before_simulating(install):
    study = {"n": 30, "p": 3, "beta": 1, "criteria": [{"name": "own", "a": 2, "label": "\u0379"}]}
    exhibits = {"mine": {"kind": "curves", "source": "s"}}
    config = selrate.load_config({"papers": False, "studies": {"s": study}, "exhibits": exhibits})
    with pytest.raises(selrate.InputError, match=r"exhibits\.mine: no installed font .*U\+0379"):
        check_figures(config.exhibits, config.sources, config.style)

    with pytest.raises(selrate.InputError, match=r"U\+0378"):
        selrate.figure(RATES, x_label=UNASSIGNED)
    install("Wide", extra=UNASSIGNED)
    label = selrate.figure(RATES, x_label=UNASSIGNED).axes[0].xaxis.label
    assert label.get_fontfamily() == ["STIXGeneral", "Wide"]

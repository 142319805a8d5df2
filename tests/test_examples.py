"""Each example runs as its first lines say, and makes every exhibit that it names."""

import pandas as pd
import pytest
import yaml
from throwaway import ROOT, Folder


@pytest.mark.slow
@pytest.mark.parametrize("example", sorted(ROOT.glob("examples/*.yaml")), ids=lambda p: p.stem)
def test_an_example_runs(example, tmp_path):
    config = yaml.safe_load(example.read_text(encoding="utf-8"))
    small = {"studies": {name: {"replicates": 20} for name in config["studies"]}}
    small["style"] = {"formats": ["pdf"], "dpi": 50}
    (tmp_path / "small.yaml").write_text(yaml.safe_dump(small))
    Folder(tmp_path).run("--configfile", str(example), "small.yaml")
    for name, exhibit in config["exhibits"].items():
        path = f"results/tables/{name}.tex" if exhibit["kind"] == "table" else f"figures/{name}.pdf"
        assert (tmp_path / path).stat().st_size > 100
    for name in config["studies"]:
        rates = pd.read_csv(tmp_path / f"results/rates/{name}.csv")
        assert (rates.replicates == 20).all()
        assert rates.rate.max() > 0.3

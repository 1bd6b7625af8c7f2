import json
from pathlib import Path

import matplotlib
import pytest

ROOT = Path(__file__).parents[1]


def test_the_notebook_runs_and_its_loop_matches_pretrain(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    matplotlib.use("agg")
    names = {}
    for cell in json.loads((ROOT / "notebooks" / "tour.ipynb").read_bytes())["cells"]:
        if cell["cell_type"] == "code" and not cell["source"][0].startswith("%pip"):
            exec("".join(cell["source"]), names)
    own, stock, changed = (names["score"](names[name]) for name in ("own", "stock", "changed"))
    assert own == pytest.approx(stock, abs=0.04)
    assert own != changed > 0.25

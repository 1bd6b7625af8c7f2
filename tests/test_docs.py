import json
import re
from pathlib import Path

import matplotlib
import pytest

ROOT = Path(__file__).parents[1]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


def test_the_python_page_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    exec("\n".join(blocks("docs/python.md", "python")), names)
    assert names["model"].dim == 32
    assert names["gradient"].inputs.any()
    assert (tmp_path / "models" / "mine" / "model.json").exists()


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

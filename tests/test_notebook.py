import json
import sys
from importlib import metadata
from pathlib import Path

import matplotlib
import pytest

NOTEBOOK = json.loads((Path(__file__).parents[1] / "notebooks" / "tour.ipynb").read_bytes())
SETTINGS, INSTALL, *CELLS = (
    "".join(cell["source"]) for cell in NOTEBOOK["cells"] if cell["cell_type"] == "code"
)


def test_the_notebook_runs_and_its_loop_matches_pretrain(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    matplotlib.use("agg")
    names = {}
    exec("\n".join(CELLS), names)
    own, stock, changed = (names["score"](names[name]) for name in ("own", "stock", "changed"))
    assert own == pytest.approx(stock, abs=0.04)
    assert own != changed > 0.25
    assert names["changed"].history[0].settings["loss"] == "margin_loss"
    assert "soviet union" in names["with_phrases"]
    assert {change.word for change in names["changes"]} == {"economy", "security"}
    assert names["jax"].devices()[0].device_kind in capsys.readouterr().out.splitlines()[0]


@pytest.mark.parametrize(
    ("given", "installed"),
    [
        ("./jaxemb-source", "./jaxemb-source"),
        ("/content/drive/My Drive/jaxemb", "/content/drive/My Drive/jaxemb"),
        ("https://example.org/a/jaxemb", "git+https://example.org/a/jaxemb"),
        ("git+https://example.org/a/jaxemb.git@main", "git+https://example.org/a/jaxemb.git@main"),
        ("git@example.org:a/jaxemb.git", "git+ssh://git@example.org/a/jaxemb.git"),
        ("file:///srv/jaxemb.git", "git+file:///srv/jaxemb.git"),
    ],
)
def test_the_install_takes_a_url_or_a_folder_and_holds_colabs_versions(
    given, installed, monkeypatch
):
    monkeypatch.setitem(sys.modules, "google.colab", None)
    names = {}
    exec(SETTINGS.replace("./jaxemb-source", given), names)
    assert f'--constraint "{names["pins"]}" "{installed}"' in INSTALL.format(**names)
    assert f"jax=={metadata.version('jax')}" in names["pins"].read_text().splitlines()

import re
from pathlib import Path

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

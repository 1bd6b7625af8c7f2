import re
from pathlib import Path


def test_the_python_page_runs(tmp_path, monkeypatch):
    page = (Path(__file__).parents[1] / "docs" / "python.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    names = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), names)
    assert names["model"].dim == 32
    assert names["gradient"].inputs.any()
    assert (tmp_path / "models" / "mine" / "model.json").exists()

import re
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_each_place_that_the_contributors_page_names_exists():
    page = (ROOT / "docs" / "internals.md").read_text("utf-8")
    places = re.findall(r"`([\w/]+\.py):(\w+)`", page)
    assert len(places) > 10
    for path, name in places:
        source = (ROOT / "jaxemb" / path).read_text("utf-8")
        assert re.search(rf"(def|class) {name}\b", source), f"{path} has no {name}"

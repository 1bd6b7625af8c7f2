import shutil
from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

import eval.report
import jaxemb
from jaxemb.evaluation.report import word_map

HOSTILE = "</script><img/src=x/onerror=alert(1)>"


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on the PATH")
def test_the_page_in_a_browser(sense_model, words, tmp_path):
    renamed = {words[1, 0]: HOSTILE, words[1, 1]: "=1+1"}
    spelt = tuple(renamed.get(word, word) for word in sense_model.words)
    model = replace(sense_model, vocabulary=replace(sense_model.vocabulary, words=spelt))
    jaxemb.save(model, tmp_path / "model")
    pairs = [f"{words[2, i]},{words[2 + j, i + 1]},{1 - j}" for i in range(20) for j in (0, 1)]
    (data := tmp_path / "pairs.csv").write_text("\n".join(pairs))
    eval.report.main((tmp_path / "model",), tmp_path / "report.html", (str(data),))
    [score] = jaxemb.score_similarity([model], jaxemb.read_pairs(data))

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        events = []
        for name in ("pageerror", "dialog", "request"):
            page.on(name, lambda event: events.append(event))
        page.goto((tmp_path / "report.html").as_uri())
        expect(page.locator("#scores")).to_contain_text(f"{score.all_pairs.spearman:.3f}")
        expect(page.locator("#losses polyline")).to_have_count(1)  # Senses retrain nothing.
        expect(page.locator("#map circle")).to_have_count(len(model))

        page.fill("#query", "BANK")
        expect(page.locator("#found h3")).to_contain_text(["bank", "bank#0", "bank#1"])
        page.locator("#found > div").nth(1).locator("button").first.click()
        assert page.input_value("#query") in words[0]
        page.fill("#query", HOSTILE)
        expect(page.locator("#found h3")).to_have_text([HOSTILE])
        page.fill("#query", "constructor")
        expect(page.locator("#hint")).to_contain_text("is not among")
        assert (page.locator("img").count(), len(events)) == (0, 1)


def test_the_map_keeps_topics_together(model, words):
    places = word_map(jaxemb.embed(model, words.ravel()))
    distances = np.linalg.norm(places[:, None] - places, axis=2) + np.eye(len(places))
    assert np.mean(distances.argmin(axis=1) // 25 == np.arange(len(places)) // 25) > 0.95

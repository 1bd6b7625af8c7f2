import json

import jaxemb


def test_listing_tagging_and_scoring_senses(run, sense_model, words, tmp_path):
    jaxemb.save(sense_model, tmp_path / "models" / "senses")
    [word, sense] = json.loads(
        run("eval.neighbors bank bank#1 --model models/senses --json").stdout
    )
    assert [each["word"] for each in word["senses"]] == ["bank#0", "bank#1"]
    assert word["senses"][1].items() <= sense.items()
    shown = run("jaxemb neighbors bank --model models/senses").stdout
    assert f"bank#1 ({sense['share']:.0%} of uses)" in shown
    assert run("jaxemb tag", f"{words[1, 0]}: Bank!").stdout == f"{words[1, 0]}: Bank#1!"

    rows = [f"bank,{topic},{other} bank" for topic in (0, 1) for other in words[topic, :5]]
    (tmp_path / "mine.csv").write_text("\n".join(["word,sense,sentence", *rows]))
    assert json.loads(run("eval.senses --data mine.csv --json").stdout)[0]["scores"]["senses"] == 1
    assert "random split" in run("jaxemb score-senses --data mine.csv").stdout

import json

import jaxemb


def test_from_a_vector_file_through_a_reviewed_sheet_and_back(run, model, tmp_path):
    jaxemb.export(model, tmp_path / "vectors.txt.gz")
    assert "32 to 24" in run("train.autoencoder --model vectors.txt.gz").stdout
    run("jaxemb export --model models/compressed --format sheet --out review.csv")
    header, *rows = (tmp_path / "review.csv").read_text("utf-8").splitlines()
    edited = [header, rows[0].replace(",yes,", ",no,"), *rows[1:]]
    (tmp_path / "review.csv").write_text("\n".join(edited), "utf-8")
    run("jaxemb export --reviewed review.csv --format solr --out synonyms.txt")
    rules = (tmp_path / "synonyms.txt").read_text().splitlines()
    assert rules == [", ".join(row.split(",")[:2]) for row in rows[1:]]
    done = run("train.finetune --model models/compressed --lexicon synonyms.txt --folds 2 --json")
    result = json.loads(done.stdout)
    assert (result["synonyms"], len(result["folds"])) == (len(rules), 2)

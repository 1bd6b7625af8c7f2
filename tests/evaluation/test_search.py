"""BM25 with synonyms, against the formulas written out."""

import math

import numpy as np
import pytest
from sklearn.metrics import ndcg_score

from jaxemb import JaxembError
from jaxemb.data.benchmarks.search import Collection, read_collection, read_log
from jaxemb.data.lexicon.solr import engine_tokens, parse_rules
from jaxemb.evaluation.search import Engine, ndcg, score_search

WORDS = ["sofa", "couch", "red", "blue", "work", "bench", "lamp", "desk"]
GENERATOR = np.random.default_rng(0)
DOCUMENTS = [
    GENERATOR.choice(WORDS, size, p=np.arange(1, 9) / 36).tolist()
    for size in GENERATOR.integers(1, 30, 60)
]


def bm25(*words):
    """Of words that count as one, as in Lucene's SynonymQuery."""
    holders = max(sum(word in document for document in DOCUMENTS) for word in words)
    idf = math.log(1 + (len(DOCUMENTS) - holders + 0.5) / (holders + 0.5))
    counts = np.array([sum(map(document.count, words)) for document in DOCUMENTS])
    lengths = np.array(list(map(len, DOCUMENTS)))
    return idf * counts / (counts + 1.2 * (0.25 + 0.75 * lengths / lengths.mean()))


def test_words_are_scored_as_one_and_phrases_need_all_their_words():
    engine = Engine(list(map(" ".join, DOCUMENTS)))
    both = (bm25("red") > 0) & (bm25("sofa") > 0)
    for clauses, scores in (
        ([[("red", "sofa")]], bm25("red") + bm25("sofa")),
        ([[("red",)], [("sofa",), ("couch",)]], bm25("red") + bm25("sofa", "couch")),
        ([[("red", "sofa"), ("couch",)]], both * (bm25("red") + bm25("sofa")) + bm25("couch")),
    ):
        assert scores[engine.search(clauses)] == pytest.approx(np.sort(scores)[:-11:-1], rel=1e-5)


def test_ndcg_is_scikit_learns():
    gains, scores = GENERATOR.integers(3, size=30), GENERATOR.random(30)
    found = ndcg(np.argsort(-scores)[:10].tolist(), dict(enumerate(gains)))
    assert found == pytest.approx(ndcg_score([gains], [scores], k=10))


def test_the_rules_that_help_and_hurt_are_named():
    documents = ["red couches", "dehumidifier", "large humidifier"]
    collection = Collection(documents, ["sofas", "humidifier", "red"], [{0: 1}, {2: 1}, {0: 1}])
    rules = parse_rules("humidifier, dehumidifier\nsofa => couch\nthe, of\nqol, quality of life")
    score = score_search(collection, rules)
    assert [effect.rule for effect in score.effects] == ["sofa => couch", str(rules[0])]
    assert [e.change * 3 for e in score.effects] == pytest.approx([1, 1 / math.log2(3) - 1])
    assert score.interval[0] < score.after - score.before < score.interval[1]
    assert (score.better, score.worse, len(score.refused)) == (1, 1, 2)


def test_tokens_are_lucenes():
    tokens = ["usb", "c", "3.5mm", "1,000", "u.s", "ann", "a", "b"]
    assert engine_tokens("USB-C 3.5mm 1,000 U.S. Ann's a/b") == tokens


@pytest.mark.parametrize(
    "judgements", ["q1\td2\t2\nq1\td1\t0\n", "q1 0 d2 2\n", "query-id,corpus-id,score\nq1,d2,2\n"]
)
def test_judgements_in_the_usual_forms(tmp_path, judgements):
    texts = {"d.csv": "id,text\nd1,a\nd2,b\n", "q.csv": "id,text\nq1,b\nq2,c\n", "j": judgements}
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    paths = [tmp_path / name for name in texts]
    assert read_collection(*paths) == (["a", "b"], ["b"], [{1: 2.0}])
    with pytest.raises(JaxembError, match="no row has"):
        read_collection(paths[1], paths[0], paths[2])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("log.txt", "sofa, red\nlamp\n\nsofa, red\n"),
        ("log.tsv", "id\ttext\n1\tsofa, red\n2\tlamp\n3\tsofa, red\n"),
        ("log.csv", 'Report\nSearch term,Total searches\n"sofa, red",2\nlamp,1\n'),
        ("log.jsonl", '{"text": "sofa, red"}\n{"text": "lamp"}\n{"text": "sofa, red"}\n'),
    ],
)
def test_logs_in_the_usual_forms(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    assert read_log(tmp_path / name) == {"sofa, red": 2, "lamp": 1}

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr

import jaxemb
from jaxemb import JaxembError, read_sense_task, score_senses
from jaxemb.data.benchmarks.pairs import Pairs
from jaxemb.evaluation.senses import best_threshold


@given(st.lists(st.tuples(st.integers(0, 5), st.booleans()), min_size=1, max_size=30))
def test_no_threshold_beats_the_best(items):
    cosines, same = map(np.array, zip(*items, strict=True))
    best = max(np.sum((cosines >= each) == same) for each in cosines)
    assert np.sum((cosines >= best_threshold(cosines, same)) == same) == best


def test_max_and_average_similarity(sense_model, ambiguous_model, words):
    first, second = ["bank", "crane"] * 6, list(words[:, 0])
    pairs = Pairs(first, second, np.random.default_rng(0).random(12))
    cosines = [
        [
            dict(jaxemb.neighbors(sense_model, sense.name, 1000))[other]
            for sense in jaxemb.list_senses(sense_model, word)
        ]
        for word, other in zip(first, second, strict=True)
    ]
    score, plain = jaxemb.score_similarity([sense_model, ambiguous_model], pairs)
    assert score.max_sim.spearman == pytest.approx(
        spearmanr(pairs.scores, list(map(max, cosines)))[0]
    )
    assert score.avg_sim.spearman == pytest.approx(
        spearmanr(pairs.scores, list(map(np.mean, cosines)))[0]
    )
    assert plain.max_sim is None


@pytest.fixture
def write(tmp_path):
    def write(name, lines):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("".join(f"{line}\n" for line in lines))
        return tmp_path / name

    return write


@pytest.fixture
def uses(words):
    """A topic, and a word of it for each side of `bank`."""
    return [(topic, *words[topic, index : index + 2]) for index in range(20) for topic in (0, 1)]


def assert_senses_win(figure, chance):
    assert figure.scores["senses"] > 0.85
    assert figure.scores["plus context"] > 0.8
    assert figure.scores["one vector"] == chance
    assert figure.scores["random split"] < 0.7


def test_coarsewsd(sense_model, write, uses, tmp_path):
    write("bank/test.data.txt", (f"2\t, {a} bank {b}" for _, a, b in uses))
    write("bank/test.gold.txt", (topic for topic, _, _ in uses))
    mean, bank = score_senses(sense_model, read_sense_task(tmp_path))
    assert (mean.items, bank.subset) == (40, "bank")
    assert_senses_win(mean, 0)

    write("bank/test.gold.txt", [0])
    with pytest.raises(JaxembError, match="published layout"):
        read_sense_task(tmp_path)


def test_semeval(sense_model, write, uses, tmp_path):
    write("dataset.txt", ["bank.n 40", *(f"{a}\t{b}" for _, a, b in uses)])
    write("key.txt", sorted(f"bank.n bank.n.{i} bank.n.{use[0]}" for i, use in enumerate(uses, 1)))
    assert_senses_win(score_senses(sense_model, read_sense_task(tmp_path))[0], 0)


def test_wic_takes_its_threshold_from_the_training_split(sense_model, write, uses, tmp_path):
    pairs = [(a, b) for a in uses[:6] for b in uses[6:12]]
    for split, flipped in (("train", False), ("dev", True)):
        write(
            f"{split}/{split}.data.txt",
            (f"bank\tN\t1-0\t{a[1]} banks\tBank {b[2]}" for a, b in pairs),
        )
        write(f"{split}/{split}.gold.txt", ("FT"[(a[0] == b[0]) != flipped] for a, b in pairs))
    dev, train = score_senses(sense_model, read_sense_task(tmp_path))
    assert_senses_win(train, 0.5)
    assert dev.scores["senses"] == pytest.approx(1 - train.scores["senses"])


def test_scws_shows_same_word_pairs_apart(sense_model, write, uses):
    rows = [
        f'1\tBank\tn\t{word}\tn\t" {a[1]} <b> bank </b>\t<b> {word} </b> {b[2]}\t{a[0] == b[0]:d}'
        for a in uses[:6]
        for b in uses[6:12]
        for word in ("bank", b[1])
    ]
    whole, same, different = score_senses(sense_model, read_sense_task(write("scws.txt", rows)))
    assert (whole.items, same.items, different.items) == (72, 36, 36)
    assert_senses_win(same, None)


TABLES = [
    'word,sense,sentence\nbank,River,"By the Bank, we sat"\nBANK,money,Two <b>banks</b> failed\n',
    "My labels\n\nText\tLabel\tLemma\nBy the Bank, we sat\triver\tbank\n\t\t\n"
    "Two <b>banks</b> failed\tmoney\tBANK",
    "\ufeffid;Word;Sense;Sentence\r\n1;bank;river;By the Bank, we sat\r\n"
    "2;BANK;money;Two <b>banks</b> failed\r\n",
]


@pytest.mark.parametrize("table", TABLES)
def test_a_users_table(write, table):
    items = [(("By the ", "bank", ", we sat"), "river"), (("Two ", "BANK", " failed"), "money")]
    assert read_sense_task(write("mine.csv", [table])) == {"bank": items}


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("bank,a,two banks failed", "line 2 does not hold"),
        ("bank,,a bank", "line 2 lacks"),
        ("bank,a,a bank, too", "too many cells"),
    ],
)
def test_a_doubtful_table_is_refused(write, row, message):
    with pytest.raises(JaxembError, match=message):
        read_sense_task(write("mine.csv", ["word,sense,sentence", row]))

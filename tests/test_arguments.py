"""No wrong argument to a public function escapes as anything but our own error."""

import inspect
import math
from contextlib import suppress
from dataclasses import fields

import jax
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import jaxemb
from jaxemb import JaxembError
from jaxemb.algorithms import skipgram
from jaxemb.checks import Range, Settings, hints_of
from jaxemb.data.benchmarks.contexts import Occurrence

JUNK = [None, -1, 10**30, 0.5, math.nan, "", "no such thing", b"x", object(), len]
JUNK += [[], [None], [[0.5]], [b"x"], [1.5, "a"], {}, {"a": None}, {1: 2}]
JUNK += [np.zeros((2, 2, 2)), np.array(0.5), "a\0b", "x" * 300]
# Holders of other functions' results, and errors.
NOT_CALLED = {
    "Corpus",
    "Model",
    "Pair",
    "JaxembError",
    "UnknownWordError",
    "TextVectorizer",
    "builtin_corpus",
}
SLOW = {"train_thesaurus", "train_senses", "mine_synonyms", "score_synonyms", "finetune_synonyms"}
NAMES = sorted(set(jaxemb.__all__) - NOT_CALLED)
CONFIGS = [getattr(jaxemb, name) for name in NAMES if name.endswith("Config")]


@pytest.fixture(scope="module")
def usual(sense_model, ambiguous_model, ambiguous_corpus, tmp_path_factory):
    """A sound value for each argument that has no default."""
    folder, (a, b, c) = tmp_path_factory.mktemp("arguments"), sense_model.words[:3]
    (folder / "pairs.csv").write_text(f"{a},{b},1\n{a},{c},2\n")
    plan = jaxemb.make_plan(ambiguous_corpus, config := jaxemb.SkipgramConfig(dim=32, epochs=1))
    return {
        **dict.fromkeys(["model", "before", "after", "to"], sense_model),
        **dict.fromkeys(["word", "term", "a", "text"], a),
        **dict.fromkeys(["words", "first", "second", "texts"], [a, b]),
        **dict.fromkeys(["path", "folder"], "written"),
        "b": b,
        "c": c,
        "key": 0,
        "corpus": ambiguous_corpus,
        "config": config,
        "plan": plan,
        "params": skipgram.init(jax.random.key(0), plan.layout, config).params,
        "losses": [],
        "models": [sense_model],
        "source": [f"{a} {b}"] * 9,
        "groups": {"one": [f"{a} {b}"] * 9, "two": [f"{a} {c}"] * 9},
        "token_lists": [[a, b]],
        "positions": [0],
        "name_or_path": folder / "pairs.csv",
        "pairs": jaxemb.read_pairs(folder / "pairs.csv"),
        "questions": {"all": [[a, b, c, a]]},
        "task": {a: [(Occurrence(b, a, c), "x")]},
        "synonyms": jaxemb.Lexicon([(a, b)]),
        "format": "solr",
        "vectors": np.eye(2),
    }


class Started(Exception):  # noqa: N818
    """The arguments were accepted, and training began."""


def call_with(function, usual, name, value):
    parameters = inspect.signature(function).parameters
    needed = {n: usual[n] for n, each in parameters.items() if each.default is each.empty}
    with suppress(JaxembError, Started):
        result = function(**needed | {name: value})
        if inspect.isgenerator(result):
            next(result)


@pytest.fixture
def no_training(tmp_path, monkeypatch):
    def start(*_, **__):
        raise Started

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("tqdm.tqdm.__init__", start)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("public", [*NAMES, "from_vectors"])
def test_junk_for_each_argument(usual, no_training, public):
    function, escaped = getattr(jaxemb, public, None) or jaxemb.Model.from_vectors, []
    for name, parameter in inspect.signature(function).parameters.items():
        is_optional = parameter.default is None or repr(parameter.default) == "()"
        for value in JUNK:
            if is_optional and repr(value) in ("None", "[]", "{}") and public in SLOW:
                continue
            try:
                call_with(function, usual, name, value)
            except Exception as error:
                escaped.append(f"{name}={value!r:.20}: {error!r:.90}")
    assert not escaped, "\n".join(escaped)


ATOM = st.none() | st.booleans() | st.integers() | st.floats() | st.text("ab #1\0", max_size=4)
ANYTHING = st.recursive(
    ATOM,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(ATOM, inner, max_size=2),
    max_leaves=4,
)
QUERIES = ["embed", "embed_texts", "embedding_table", "neighbors", "similarity", "analogy", "tag"]
QUERIES += ["similarity_matrix", "disambiguate", "list_senses", "Lexicon", "read_lexicon"]


@settings(max_examples=1000, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from([getattr(jaxemb, name) for name in QUERIES] + CONFIGS), st.data(), ANYTHING)
def test_any_value_for_any_argument(usual, no_training, function, data, value):
    name = data.draw(st.sampled_from(list(inspect.signature(function).parameters)))
    call_with(function, usual, name, value)


@pytest.mark.parametrize("config", CONFIGS)
def test_every_number_has_a_range_and_may_be_numpys(config):
    assert issubclass(config, Settings)
    for field in fields(config):
        hint = hints_of(config)[field.name]
        if any(
            kind in repr(hint)
            for kind in ("[int", "[float", "'int'", "'float'", "int |", "float |")
        ):
            assert Range.__name__ in repr(hint), field.name
        if type(field.default) in (int, float):
            made = config(**{field.name: np.array(field.default)[()]})
            assert type(getattr(made, field.name)) in (int, float)
            assert made == config()

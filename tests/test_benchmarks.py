from benchmarks.training import race
from benchmarks.training.trainers import Settings
from tests import planted


def test_the_race_gives_peers_our_tokens_and_scores_everyone(tmp_path, words, capsys):
    lines = [" ".join(line) for line in planted.topic_lines(words, count=3000)]
    (tmp_path / "text.txt").write_text(".\n\n".join(lines).upper())
    pairs = [f"{words[0, i]},{words[j, i + 1]},{1 - j}" for i in range(20) for j in (0, 1)]
    (tmp_path / "pairs.csv").write_text("\n".join(pairs))
    race.main(
        [tmp_path / "text.txt"],
        trainers=("jaxemb", "jaxemb-python"),
        data=(str(tmp_path / "pairs.csv"),),
        analogies=None,
        runs=1,
        work=tmp_path / "runs",
        settings=Settings(dim=16, subsample=0),
    )
    assert next(tmp_path.glob("runs/*/tokens.txt")).read_text().splitlines() == lines
    rows = [line.split() for line in capsys.readouterr().out.splitlines()[2:]]
    assert [row[0] for row in rows] == ["jaxemb", "jaxemb-python"]
    assert float(rows[0][-1]) == float(rows[1][-1]) > 0.8

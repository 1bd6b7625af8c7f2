import pytest

from jaxemb import JaxembError, read_analogies, read_pairs

LAYOUTS = {
    "csv": "Word 1,Word 2,Human (mean)\r\ncup,mug,8.5\r\ncup,007,1\r\nsun,moon,4.25\r\n",
    "tabs": "Word 1\tWord 2\tHuman (mean)\ncup\tmug\t8.5\ncup\t007\t1\nsun\tmoon\t4.25\n",
    "bare": "cup\tmug\t8.5\ncup\t007\t1\nsun\tmoon\t4.25",
    "spaces": "cup  mug 8.500\ncup 007\t1\n sun moon 4.25 \n",
    "tagged": "cup-n mug-n 8.5\ncup-n 007-j 1\nsun-n moon-v 4.25\n",
    "colons": "#WORD1:WORD2:Value:POS1\ncup:mug:8.5:n\ncup:007:1:n\nsun:moon:4.25:n\n",
    "ratings after": "cup\tmug\t8.5\t8\t9\ncup\t007\t1\t1\t1\t1\nsun\tmoon\t4.25\t4\t5\n",
    "mean last": "W1,W2,1,2,Average Score\ncup,mug,8,9,8.5\ncup,007,1,1,1\nsun,moon,4,5,4.25\n",
    "part of speech": "cup\tmug\tN\t8.5\tSYN\ncup\t007\tN\t1\tNONE\nsun\tmoon\tN\t4.25\tNONE\n",
    "simlex": "word1\tword2\tPOS\tSimLex999\tSimAssoc333\tSD(SimLex)\n"
    "cup\tmug\tN\t8.5\t1\t0.4\ncup\t007\tN\t1\t0\t0.3\nsun\tmoon\tN\t4.25\t1\t1.2\n",
    "spreadsheet": '\ufeffMy pairs, 2024;;\n;;\nWort A;Wort B;Note\n"cup";mug;8,5\n;;\n'
    "cup; 007 ;1\nsun;moon;4,25;;\n",
    "quoted decimals": 'a,b,score\ncup,mug,"8,5"\ncup,007,1\nsun,moon,"4,25"\n',
    "index column": ",word1,word2,y\n0,cup,mug,8.5\n1,cup,007,1\n2,sun,moon,4.25\n",
    "reordered": "score,pos,word1,word2\n8.5,n,cup,mug\n1,n,cup,007\n4.25,n,sun,moon\n",
}


def write(tmp_path, text):
    (tmp_path / "file.csv").write_bytes(text.encode())
    return tmp_path / "file.csv"


@pytest.mark.parametrize("text", LAYOUTS.values(), ids=LAYOUTS)
def test_layouts(tmp_path, text):
    first, second, scores = read_pairs(write(tmp_path, text))
    assert (first, second) == (["cup", "cup", "sun"], ["mug", "007", "moon"])
    assert scores.tolist() == [8.5, 1, 4.25]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no rows"),
        ("just some prose\nwith no scores\n", "no rows"),
        ("a,b,N/A\nc,d,2\ne,f,3\n", "line 1"),
        ("w1,w2,score\na,b,\nc,d,2\ne,f,3\n", "line 2"),
        ("w1,w2,score\na,b,high\nc,d,2\ne,f,3\n", "line 2"),
        ("a,b,1\nc,d,high\ne,f,3\n", "line 2"),
        ("a,b,1\nc,d,2\ne\n", "line 3"),
        ('a\tb\t1\n"c\td\t2\ne\tf\t3\n', "line 2"),
        ("w1,w2,score\na,b,8,5\nc,d,2\n", "line 2 has too many cells"),
        ('w1,w2,score\n"two\nlines",b,1\nc,d,2\n', "line 2 opens a quotation"),
        ("a,b,1.5,2.5\nc,d,2.5,3.5\n", "columns 3, 4"),
    ],
)
def test_doubtful_files_are_refused(tmp_path, text, message):
    with pytest.raises(JaxembError, match=message):
        read_pairs(write(tmp_path, text))


def test_ws353_ships():
    first, second, scores = read_pairs("WS353")
    assert (len(scores), first[0], second[0], scores[0]) == (353, "love", "sex", 6.77)


@pytest.mark.parametrize("separator", " \t,")
def test_analogies(tmp_path, separator):
    text = ": one\r\n{0}\r\n\r\n: gram two\r\n{0}\r\n".format(separator.join("abcd"))
    question = [list("abcd")]
    assert read_analogies(write(tmp_path, text)) == {"one": question, "gram two": question}


def test_a_short_analogy_is_refused(tmp_path):
    with pytest.raises(JaxembError, match="line 2"):
        read_analogies(write(tmp_path, "a b c d\na b c\n"))

import pytest
from notation_samples import kern

from stilema.errors import InputError
from stilema.formats.romantext.reader import with_analysis

TRIADS = {"I": "c e g", "ii": "d f a", "IV": "f a cc", "V": "g b dd", "vi": "a cc ee"}
ROOTS = {"I": 0, "ii": 2, "IV": 5, "V": 7, "vi": 9}


def chords(text):
    """A score from words such as ``4:IV``, among kern's own barlines and metres."""
    words = (word.partition(":") for word in text.split())
    return kern(*(" ".join(a + p for p in TRIADS[b].split()) if b else a for a, _, b in words))


@pytest.fixture
def laid_over(tmp_path):
    def given(score, analysis):
        (path := tmp_path / "mine.rntxt").write_text(analysis)
        found = with_analysis(score, path).given_chords
        return dict(zip(found.onset_quarters.round(2).tolist(), found.root.tolist(), strict=True))

    return given


@pytest.mark.parametrize(
    ("metre", "stated", "line", "onsets"),
    [
        ("3/8", "3/8", "I b2 IV b3 V", (0.5, 1)),
        ("3/8", "3/8", "I b1.33 IV b1.67 V", (0.5, 1)),
        ("3/8", "fast 3/8", "I b1.33 IV b1.66 V", (0.5, 1)),
        ("3/8", "", "I b2 IV b3 V", (0.5, 1)),
        ("3/16", "3/16", "I b2 IV b3 V", (0.25, 0.5)),
        ("6/8", "6/8", "I b1.67 IV b2 V", (1, 1.5)),
        ("6/8", "6/8", "I b3 IV b4 V", (1, 1.5)),
        ("6/8", "Slow 6/8", "I b2 IV b2.5 V", (0.5, 0.75)),
        ("9/8", "9/8", "I b2 IV b3 V", (1.5, 3)),
        ("6/4", "6/4", "I b4 IV b6 V", (3, 5)),
        ("2/2", "4/4", "I b3 IV b4 V", (2, 3)),
        ("3/2", "3/4", "I b2 IV b3 V", (2, 4)),
    ],
)
def test_beats_are_counted_as_the_analyst_counts_them(laid_over, metre, stated, line, onsets):
    header = f"Time Signature: {stated}\n" if stated else ""
    found = laid_over(chords(f"*M{metre} =1 0:I"), f"{header}m1 C: {line}\n")
    assert found == {0: 0, onsets[0]: 5, onsets[1]: 7}


@pytest.mark.parametrize("numbers", ["2a 3a 2b 3b 4 5", "2 3 4 5 6 7", "2 3 - - 4 5"])
def test_lettered_bars_find_their_endings_however_the_score_numbers_them(laid_over, numbers):
    numerals = ["I", "ii", "V", "IV", "vi", "I", "vi"]
    bars = zip(["1", *numbers.split()], numerals, strict=True)
    score = chords("*M4/4 " + " ".join(f"={number} 1:{numeral}" for number, numeral in bars))
    analysis = "m1 C: I\nm2a ii\nm3a V\nm3avar1 I\nm2b IV\nm3b vi\nm4 I\nm5 = m3b\n"
    assert laid_over(score, analysis) == {4 * bar: ROOTS[n] for bar, n in enumerate(numerals)}
    with pytest.raises(InputError, match="the score has no bar 6;"):
        laid_over(score, f"{analysis}m6 V\n")


def test_lettered_halves_of_one_bar(laid_over):
    score = chords("*M4/4 =1 1:I =2a 2.:V =2b 4:vi =3 1:IV")
    assert laid_over(score, "m1 C: I\nm2a V\nm2b b4 vi\nm3 IV\n") == {0: 0, 4: 7, 7: 9, 8: 5}


def test_an_analysis_that_misses_the_notes_is_refused_from_where_it_does(laid_over):
    def analysis(numerals, key="C"):
        return f"m1 {key}: " + "".join(f"{n}\nm{bar} " for bar, n in enumerate(numerals, 2))[:-4]

    played = ["I", "IV", "ii", "V", "vi", "ii", "V", "I"] * 2
    score = chords("*M4/4 " + " ".join(f"={bar} 1:{n}" for bar, n in enumerate(played, 1)))
    assert len(laid_over(score, analysis(["vi", "ii", "IV", *played[3:]]))) == 16
    with pytest.raises(InputError, match=r"mine\.rntxt: 7 of its 16 chords .* from bar 9 on"):
        laid_over(score, analysis(played[:8] + played[1:9]))
    with pytest.raises(InputError, match="do not fit the score's notes, from bar 1 on"):
        laid_over(score, analysis(played, key="D"))

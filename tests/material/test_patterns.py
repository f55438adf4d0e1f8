import json
from dataclasses import replace

import numpy as np
import pytest
from made_up_chorales import chorale_text

import stilema
from stilema.corpus.listing import music21_folder
from stilema.formats.midi.writer import write_midi
from stilema.material import occurrences
from stilema.material.occurrences import find_pattern
from stilema.material.pattern import Pattern
from stilema.material.typed import read_typed

SUBJECT = "C2 G2 E C A2 G3 F E2 D2"
CADENCE = "c4 B2 c4 & E2 D4 C4"


def typed(text):
    return read_typed(text)[0]


def found(pattern, music, **options):
    return find_pattern(Pattern(typed(pattern), **options), [typed(music)])


@pytest.mark.parametrize(
    "text",
    [
        "G2 A B ^c4",
        "G2AB^c4|",
        "K:D G2 A B c4",
        "[K:Bm] L:1/4 G A/B/ c2",
        "X:1\nT:A subject\nM:4/4\nL:1/8\nK:D\nG2 AB c4|]\n",
        "L:1/8\\nK:D\\nG2 AB c4",
        '"G" (G2 A) B !trill!^c2- c2',
        "4g 8a 8b 2cc#",
        " 4g, 8a, b, 2cc♯ ",
        "(4g/ 8aL 8bJ) =2 [4cc# 4cc#]",
        "**kern\r\n*M4/4\r\n4g\r\n8a\r\n8b\r\n2cc#\r\n*-\r\n",
        "4g\n8a\n8b\n2cc#",
    ],
)
def test_notes_are_read_however_they_are_typed(text):
    score, has_rhythm = read_typed(text)
    assert has_rhythm
    assert score.pitch.tolist() == [67, 69, 71, 73]
    assert score.duration_quarters.tolist() == [1, 0.5, 0.5, 2]


@pytest.mark.parametrize("text", ["CD_EF", "C D Eb F", "c d e- f", "c, d, e♭, f", "K:Cm CDEF"])
def test_notes_without_lengths_have_no_rhythm(text):
    score, has_rhythm = read_typed(text)
    assert (np.diff(score.pitch).tolist(), has_rhythm) == ([2, 1, 2], False)


@pytest.mark.parametrize(
    "text",
    [
        CADENCE,
        "[V:1] c4 B2 c4 [V:2] E2 D4 C4",
        "2cc 4b 2cc & 4e 2d 2c",
        "4e\t2cc\n2d\t.\n.\t4b\n2c\t2cc",
    ],
)
def test_two_voices_are_typed(text):
    score = typed(text)
    assert [score.pitch[score.voice == v].tolist() for v in (0, 1)] == [[72, 71, 72], [64, 62, 60]]
    assert score.onset_quarters.tolist() == [0, 0, 1, 2, 3, 3]


@pytest.mark.parametrize(
    ("pattern", "options", "words"),
    [
        ("do re mi", [], "'o' cannot be read"),
        ("", [], "no notes"),
        ("C4 Eb4 G4", [], "not an octave"),
        ("G4 A4 B4 C5", [], "not an octave"),
        ("C4 B3 A3 G3", [], "not an octave"),
        ("C D", [], "has 2 notes"),
        ("CDEF" * 300, [], "has 1,200 notes"),
        ("[CEG][DFA][EGB]", [], "more than two voices"),
        ("C2 D2 z4 & z4 E2 F2", [], "never sound together"),
        ("C D E", ["--distance", "99"], "not from 0 to"),
        ("missing.krn", [], "missing.krn: No such file"),
    ],
)
def test_a_bad_pattern_gets_one_line(pattern, options, words, stilema_command):
    status, _, errors = stilema_command("search", "music21:bach/bwv66", pattern, *options)
    assert (status, errors.count("\n")) == (2, 1) and words in errors


@pytest.mark.parametrize(
    ("music", "distance", "transposition", "note_values"),
    [
        ("B,2 C2 G2 E C A2 G3 F E2 D2 C8", 0, 0, 1),
        ("K:E E4 B4 G2 E2 c4 B6 A2 G4 F4", 0, 4, 2),
        ("_D2 ^G2 F ^C ^A2|_A3 ^F|F2 _E2", 0, 1, 1),
        ("K:Cm C2 G2 E C A2 G3 F E2 D2", 0.25, 0, 1),
        ("C2 G G E C A2 G3 F E2 D2", 0.25, 0, 1),
        ("C4 G2 E C A2 G3 F E2 D2", 0.5, 0, 1),
        ("C2 G2 E C c2 G3 F E2 D2", 1, 0, 1),
        ("F2 G2 E C A2 G3 F E2 D2", 1, 0, 1),
        ("C2 G F E C A2 G3 F E2 D2", 1, 0, 1),
        ("C D G2 E C A2 G3 F E2 D2", 1, 0, 1),
        ("C2 G2 E C A2 G4 E2 D2", 1, 0, 1),
        ("G2 c2 A F d2 c3 _B A2 G2", 1, 5, 1),
        ("G2 d2 B F d2 c3 _B A2 G2", 1, 5, 1),
        ("C2 G2 D C c2 G3 F E2 D2", None, None, None),
        ("C G3 E2 C A G F3 E D", None, None, None),
        ("C2 G2 E C z32 A2 G3 F E2 D2", None, None, None),
    ],
)
def test_variants_have_their_distances(music, distance, transposition, note_values):
    hits = found(SUBJECT, music)
    expected = [] if distance is None else [(distance, transposition, note_values)]
    assert list(zip(hits.distance, hits.transposition, hits.note_values, strict=True)) == expected


def test_a_changed_note_is_known_and_rhythm_can_be_ignored():
    hits = found(SUBJECT, "C G3 E2 C c G F3 E D", rhythm=False)
    assert hits.rows[hits.changed].tolist() == [4]


def test_mirrored_forms_are_found_on_request():
    music = "c2 F2 A c E2 F3 G A2 B2 z8 D2 E2 F G3 A2 C E G2 C2"
    assert not len(found(SUBJECT, music).piece)
    hits = found(SUBJECT, music, inversion=True, retrograde=True)
    assert dict(zip(hits.form, hits.rows[:, 0], strict=True)) == {"inversion": 0, "retrograde": 9}


@pytest.mark.parametrize(
    ("music", "options", "inverted"),
    [
        ("K:G z2 g8 f4 g8 & z2 B4 A8 G8", {}, [False]),
        ("e2 d4 c4 & C4 B,2 C4", {}, [True]),
        ("c4 B2 c4 & G2 F4 E4", {}, []),
        ("c4 B2 c4 & z2 E2 D4 C4", {}, []),
        ("c3 B c4 & E2 D2 C4", {}, []),
        ("c3 B c4 & E2 D2 C4", {"rhythm": False}, [False]),
        ("c2 B2 c4 & E2 D2 C4", {"rhythm": False}, []),
    ],
)
def test_a_module_needs_its_interval_and_its_timing(music, options, inverted):
    assert found(CADENCE, music, **options).inverted_at_octave.tolist() == inverted


def random_score(rng, notes):
    """Two voices, of so few intervals and lengths that short patterns recur."""
    lengths = rng.choice([1.0, 2.0], (2, notes))
    return replace(
        typed("CDE"),
        onset_quarters=(lengths.cumsum(axis=1) - lengths).ravel(),
        duration_quarters=lengths.ravel(),
        pitch=(pitch := 60 + rng.choice([-2, 0, 1, 2], (2, notes)).cumsum(axis=1).ravel() % 24),
        spelling=(pitch * 7 + 5) % 12 - 5,
        voice=np.repeat([0, 1], notes),
        staff=np.repeat([0, 1], notes),
        fermata=np.zeros(2 * notes),
    )


@pytest.mark.parametrize("rhythm", [False, True])
def test_exact_searches_agree_with_a_plain_scan(rhythm, monkeypatch):
    monkeypatch.setattr(occurrences, "BLOCK_NOTES", 300)
    rng = np.random.default_rng(0)
    scores = [random_score(rng, notes) for notes in (1, 2, 3, 80, 80, 80, 80)]

    def shape(score, rows):
        gaps = np.diff(score.onset_quarters[rows])
        return np.diff(score.pitch[rows]).tolist(), rhythm and (gaps / gaps[0]).tolist()

    for count in rng.integers(3, 10, 12):
        rows = np.flatnonzero(scores[3].voice == 0)[rng.integers(70) :][:count]
        expected = {
            (piece, *line[start : start + count])
            for piece, score in enumerate(scores)
            for line in (np.flatnonzero(score.voice == voice) for voice in (0, 1))
            for start in range(len(line) - count + 1)
            if shape(score, line[start : start + count]) == shape(scores[3], rows)
        }
        for distance in (0, None):
            hits = find_pattern(Pattern(scores[3].select(rows), rhythm, distance), scores)
            exact = np.c_[hits.piece, hits.rows][hits.distance == 0].tolist()
            assert sorted(map(tuple, exact)) == sorted(expected)


def test_the_entries_of_a_real_subject_are_found_from_its_bars(stilema_command):
    fugue = music21_folder() / "palestrina" / "Benedictus_02.krn"
    arguments = "--bars", "1-3", "--pattern-voices", "top", "--json"
    hits = json.loads(stilema_command("search", fugue, fugue, *arguments)[1])
    assert (hits[0]["distance"], hits[0]["transposition"]) == (0, 0)
    assert len({hit["voices"][0] for hit in hits}) > 1


def test_hits_are_placed_counted_by_style_and_engraved(tmp_path, stilema_command):
    for style in ("with", "without"):
        (tmp_path / "corpus" / style).mkdir(parents=True)
        (tmp_path / "corpus" / style / "a.krn").write_text(chorale_text("plain"))
    tune = "X:1\nT:<b>Tune\nM:4/4\nL:1/8\nK:D\nV:1\nd8|d8|d8|d8|]\n"
    tune += "V:2\nz8|z2 D2 A2 FD|d2 A3 G F2|E8|]\n"
    (tmp_path / "corpus/with/b.abc").write_text(tune)
    page = tmp_path / "hits.html"
    _, out, _ = stilema_command("search", tmp_path / "corpus", SUBJECT, "--json", "-o", page)
    (hit,) = json.loads(out)
    assert hit["file"].endswith("b.abc")
    names = "voices", "bar", "beat", "end_bar", "transposition", "distance"
    assert [hit[name] for name in names] == [[1], 2, 2, 4, 2, 1]
    assert "&lt;b&gt;Tune" in page.read_text() and "data-notes" in page.read_text()
    rates = stilema.search(tmp_path / "corpus", SUBJECT).rates
    assert [(r["style"], r["pieces_with_hits"], r["pieces"]) for r in rates] == [
        ("with", 1, 2),
        ("without", 0, 1),
    ]


def test_midi_files_are_searched_as_scores(tmp_path):
    (tmp_path / "a.mid").write_bytes(write_midi(typed(SUBJECT).transposed(3)))
    assert [hit["transposition"] for hit in stilema.search(tmp_path, SUBJECT).hits] == [3]

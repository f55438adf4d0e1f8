import numpy as np
import pytest

from stilema.errors import InputError
from stilema.formats.extensions import is_music_file, without_sources
from stilema.formats.files import read_performance, read_streams
from stilema.formats.stream import header_line, sample_line
from stilema.music.stream import Stream

CLEAN = "time_seconds,x,größe\n0,1.5,-2\n0.25,2.5,1000\n"


def saved(tmp_path, text, encoding="utf-8", name="take.csv"):
    (path := tmp_path / name).write_bytes(text.encode(encoding))
    return path


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN, "utf-8-sig"),
        ("time_seconds;remark;x;größe\n0;;1,5;-2\n0,25;take 2. Good;2,5;1000", "utf-8"),
        (CLEAN.replace("\n", "\r"), "cp1252"),
        (CLEAN.replace(",", "\t"), "utf-16"),
        (CLEAN.replace(",", ";").replace(".", ","), "utf-8"),
        ('My take,,\n\n"Time (s)", x ,größe,\n0,"1,5",−2,\n,,,\n"0,25","2,5",1E3,', "utf-8"),
        (",x,time_seconds,größe\n0,1.5,1700000000,-2\n1,2.5,1700000000.25,1000\n", "utf-8"),
    ],
)
def test_a_table_is_read_as_spreadsheets_save_it(tmp_path, text, encoding):
    path = saved(tmp_path, text, encoding)
    assert is_music_file(path)
    (stream,) = read_streams(path)
    assert stream.channels == ("x", "größe")
    assert stream.time_seconds.tolist() == [0, 0.25]
    assert stream.samples.tolist() == [[1.5, -2], [2.5, 1000]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN + "1,,3", "row 4: there is a gap in x"),
        (CLEAN + "1,3", "row 4: there is a gap in größe"),
        (CLEAN + "1,2,3,4", "row 4 has a cell under no name"),
        (CLEAN + "1,nan,3", "row 4: x is nan; write a finite number"),
        (CLEAN + "1,2,-inf", "row 4: größe is -inf"),
        (CLEAN + "1,2,#N/A", "row 4: größe is '#N/A'"),
        (CLEAN + "\n0.1,2,3", "row 5: time goes backwards, from 0.25 to 0.1 s"),
        (CLEAN + '1,2,"1,023"', "decimals or thousands"),
        (CLEAN + "90000,2,3", "over 24 hours"),
        ("time_seconds,x,x\n0,1,2", "'x' appears twice"),
        ("time_seconds,x\n", "no sample"),
        ("time,x\n0,1", "no header row names time_seconds"),
        ("path,style,time_seconds\na.mid,calm,3", "a manifest, not a stream"),
    ],
)
def test_a_fault_is_named_with_its_row(tmp_path, text, message):
    with pytest.raises(InputError, match=f"take.csv: .*{message}"):
        read_streams(saved(tmp_path, text))


def test_a_gap_in_time_is_read_with_a_warning(tmp_path, caplog):
    assert len(read_streams(saved(tmp_path, CLEAN + "9.25,1,1"))[0]) == 3
    assert "a gap of 9 s after row 3" in caplog.text


def test_streams_are_told_from_other_files(tmp_path):
    assert not is_music_file(saved(tmp_path, "File path;style;time_seconds\na.mid;calm;3"))
    stream = saved(tmp_path, CLEAN)
    sound = stream.with_suffix(".wav")
    assert without_sources([stream, sound]) == [sound]
    with pytest.raises(InputError, match="a table, but notes are needed"):
        read_performance(stream)


def test_written_lines_keep_every_osc_float(tmp_path):
    sample = np.float32([1 / 3, -1e-7, 123456.789])
    (stream,) = read_streams(saved(tmp_path, header_line("abc") + sample_line(0.5, sample)))
    assert (np.float32(stream.samples) == sample).all()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([1, 0], [[1], [2]]), "goes backwards"),
        (([0, 1], [[1], [np.nan]]), r"input_1\[1\] is nan"),
        (([0, 1], [[1], [2, 3]]), "rows of one length"),
        (([0, 1], [[1, 2, 3]]), "a row for each time"),
        (([0], [[1, 2]], ["x", "x"]), "2 different names"),
    ],
)
def test_a_stream_made_by_hand_is_checked(arguments, message):
    with pytest.raises(InputError, match=message):
        Stream(*arguments)

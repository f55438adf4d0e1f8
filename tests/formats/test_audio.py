import pickle

import numpy as np
import pytest
from sound_samples import CODECS, RATE, phrase, tone, write

from stilema.errors import InputError
from stilema.formats.audio import Resampler, read_audio


def samples_of(path):
    return np.concatenate(list(read_audio(path).blocks()))


def strongest_hertz(samples, rate):
    return np.abs(np.fft.rfft(samples)).argmax() * rate / len(samples)


@pytest.mark.parametrize("suffix", CODECS)
def test_every_format_gives_the_tone_at_its_level_and_length(tmp_path, suffix):
    played = tone(69, 2, rate=48_000)
    path = write(tmp_path / f"é: a take{suffix}", np.column_stack((played, played)), 48_000)
    heard = samples_of(path)
    assert read_audio(path).rate == 48_000
    assert len(heard) == pytest.approx(len(played), abs=2048)
    assert strongest_hertz(heard, 48_000) == pytest.approx(440, abs=1)
    assert heard.std() == pytest.approx(played.std(), rel=0.06)


@pytest.mark.parametrize("codec", ["pcm_u8", "pcm_s24le", "pcm_s32le", "pcm_f32le", "pcm_f64le"])
def test_every_sample_format_has_a_full_scale_of_one(tmp_path, codec):
    played = tone(60, 0.5)
    heard = samples_of(write(tmp_path / "take.wav", played, codec=codec))
    assert heard == pytest.approx(played, abs=0.01 if codec == "pcm_u8" else 1e-6)


@pytest.mark.parametrize("channels", [2, 6, 8])
@pytest.mark.parametrize("suffix", [".wav", ".m4a"])
def test_a_sound_in_any_one_channel_is_heard(tmp_path, channels, suffix):
    table = np.zeros((RATE, channels))
    table[:, -1] = tone(69, 1)
    heard = samples_of(write(tmp_path / f"take{suffix}", table))
    assert heard.std() == pytest.approx(table[:, -1].std() / channels, rel=0.1)


@pytest.mark.parametrize("share", [0.002, 0.5, 0.9])
@pytest.mark.parametrize("suffix", CODECS)
def test_a_cut_off_file_is_refused(tmp_path, suffix, share):
    played = phrase("bright", 0, 4, 48_000)
    path = write(tmp_path / f"take{suffix}", np.column_stack((played, played)), 48_000)
    path.write_bytes(path.read_bytes()[: round(share * path.stat().st_size)])
    with pytest.raises(InputError, match=r"cut off|no sound"):
        samples_of(path)


def test_a_cut_off_m4a_is_refused_though_its_index_comes_first(tmp_path):
    path = write(tmp_path / "take.m4a", phrase("dark", 0), movflags="faststart")
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(InputError, match="cut off"):
        samples_of(path)


@pytest.mark.parametrize("size", [0, 0x7FFF_F024, 0xFFFF_FFFF])
def test_a_wav_whose_writer_never_knew_its_length_is_read_whole(tmp_path, size):
    path = write(tmp_path / "piped.wav", tone(60, 1))
    content = bytearray(path.read_bytes())
    for at in (4, content.index(b"data") + 4):
        content[at : at + 4] = size.to_bytes(4, "little")
    path.write_bytes(content)
    assert len(samples_of(path)) == RATE


def test_an_mp3_without_a_stated_length_is_read_whole(tmp_path):
    path = write(tmp_path / "old.mp3", phrase("dark", 0), write_xing="0")
    assert len(samples_of(path)) >= 6 * RATE


def test_a_tag_in_any_encoding_is_passed_over(tmp_path):
    path = write(tmp_path / "take.wav", tone(60, 1))
    path.write_bytes(path.read_bytes().replace(b"Lavf", b"caf\xe9"))
    assert len(samples_of(path)) == RATE


def test_a_playlist_named_as_audio_is_not_followed(tmp_path):
    write(tmp_path / "other.wav", tone(60, 1))
    (path := tmp_path / "list.wav").write_text("ffconcat version 1.0\nfile other.wav\n")
    with pytest.raises(InputError, match="not audio"):
        samples_of(path)


def test_samples_that_are_not_numbers_are_refused(tmp_path):
    path = write(tmp_path / "take.wav", np.append(tone(60, 1), np.nan), codec="pcm_f32le")
    with pytest.raises(InputError, match="not a finite number"):
        samples_of(path)


def test_a_recording_goes_to_a_worker_without_its_samples(tmp_path):
    sent = pickle.dumps(read_audio(write(tmp_path / "take.wav", tone(60, 2))))
    assert len(sent) < 1000
    assert sum(map(len, pickle.loads(sent).blocks())) == 2 * RATE


def test_resampling_keeps_the_pitch_and_lets_no_alias_through():
    time = np.arange(44_100, dtype=np.float32) / 44_100
    low, high = (Resampler(44_100, RATE)(np.sin(2 * np.pi * hz * time)) for hz in (1000, 12_000))
    assert strongest_hertz(low, RATE) == pytest.approx(1000, abs=1)
    assert high[100:].std() < 0.01

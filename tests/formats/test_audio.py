import io
import pickle
import struct

import av
import numpy as np
import pytest
from sound_samples import CODECS, RATE, phrase, tone, write

from stilema.errors import InputError
from stilema.formats.audio.reader import Resampler, read_audio
from stilema.formats.files import read_recordings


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


UNCOMPRESSED = [
    (".wav", {}),
    (".wav", {"rf64": "always"}),
    (".w64", {}),
    (".caf", {}),
    (".aiff", {}),
]
PICTURE = np.random.default_rng(0).bytes(60_000)
ID3V1 = b"TAG" + bytes(125)
ID3V2 = b"ID3\3\0\0" + bytes([0, 3, 84, 96]) + PICTURE
APE = b"APETAGEX" + bytes(24) + PICTURE + b"APETAGEX" + bytes(24)
LYRICS = b"LYRICSBEGIN" + b"la " * 900 + b"002711LYRICS200" + ID3V1


@pytest.mark.parametrize(("suffix", "options"), UNCOMPRESSED)
def test_uncompressed_sound_is_refused_wherever_it_is_cut(tmp_path, suffix, options):
    whole = write(path := tmp_path / f"take{suffix}", tone(60, 2), **options).read_bytes()
    header = len(whole) - 4 * RATE
    for size in (header + 8192, header + 8193, header + 40_000):
        path.write_bytes(whole[:size])
        with pytest.raises(InputError, match="cut off"):
            read_audio(path)


@pytest.mark.parametrize(("suffix", "options"), UNCOMPRESSED)
def test_sound_after_a_stale_length_is_never_dropped(tmp_path, suffix, options):
    played = tone(60, 2)
    whole = write(tmp_path / f"whole{suffix}", played, **options).read_bytes()
    early = write(path := tmp_path / f"take{suffix}", played[: RATE // 2], **options).read_bytes()
    path.write_bytes(early + whole[len(early) :] + b"\1")
    if suffix == ".wav":
        assert samples_of(path) == pytest.approx(played, abs=1e-4)
        assert len(read_audio(path)) == pytest.approx(len(played), abs=1)
    else:
        with pytest.raises(InputError, match=r"leaves out the last 1\.5 s"):
            read_audio(path)


@pytest.mark.parametrize("tail", [b"JUNK\x60\xea\0\0" + PICTURE, ID3V2, bytes(60_000)], ids=len)
@pytest.mark.parametrize(("suffix", "options"), UNCOMPRESSED[:3])
def test_a_chunk_or_tag_after_the_samples_is_no_sound(tmp_path, suffix, options, tail):
    path = write(tmp_path / f"take{suffix}", tone(60, 1), **options)
    path.write_bytes(path.read_bytes() + tail)
    assert len(samples_of(path)) == RATE


@pytest.mark.parametrize(("suffix", "options"), UNCOMPRESSED)
def test_the_second_of_two_joined_files_is_never_dropped(tmp_path, suffix, options):
    content = write(path := tmp_path / f"take{suffix}", tone(60, 1), **options).read_bytes()
    path.write_bytes(content * 2)
    with pytest.raises(InputError, match="joined"):
        read_audio(path)


def test_a_big_endian_wav_is_refused_and_not_heard_as_noise(tmp_path):
    samples = (tone(60, 1) * 2**15).astype(">i2").tobytes()
    form = struct.pack(">IHHIIHH", 16, 1, 1, RATE, 2 * RATE, 2, 16)
    body = b"WAVEfmt " + form + b"data" + len(samples).to_bytes(4) + samples
    (path := tmp_path / "take.wav").write_bytes(b"RIFX" + len(body).to_bytes(4) + body)
    with pytest.raises(InputError, match="big-endian"):
        read_audio(path)


def test_a_wav_whose_outer_size_alone_is_wrong_is_read_whole(tmp_path):
    content = write(path := tmp_path / "take.wav", tone(60, 1)).read_bytes()
    path.write_bytes(b"RIFF" + (3 * len(content)).to_bytes(4, "little") + content[8:])
    assert len(samples_of(path)) == RATE


@pytest.mark.parametrize("suffix", [".wav", ".caf", ".flac", ".mp3", ".webm"])
def test_a_file_written_to_a_pipe_is_read_whole(tmp_path, suffix):
    class Pipe(io.BytesIO):
        name = f"take{suffix}"

        def seekable(self):
            return False

    with av.open(pipe := Pipe(), "w") as file:
        stream = file.add_stream(CODECS[suffix], 48_000, layout="mono")
        played = tone(60, 1, rate=48_000).astype(np.float32)
        frame = av.AudioFrame.from_ndarray(played[None], format="flt", layout="mono")
        frame.sample_rate, frame.pts = 48_000, 0
        file.mux([*stream.encode(frame), *stream.encode(None)])
    (path := tmp_path / pipe.name).write_bytes(pipe.getvalue())
    assert len(samples_of(path)) == pytest.approx(48_000, abs=2400)


@pytest.mark.parametrize("tail", [b"\n", bytes(5000), ID3V1, ID3V2, APE, LYRICS], ids=len)
@pytest.mark.parametrize("suffix", [".mp3", ".flac", ".ogg", ".m4a", ".aac"])
def test_bytes_after_the_last_frame_are_no_damage(tmp_path, suffix, tail):
    played = np.column_stack([tone(60, 2)] * 2)
    path = write(tmp_path / f"take{suffix}", played, codec=CODECS.get(suffix, "aac"))
    clean = samples_of(path)
    path.write_bytes(path.read_bytes() + tail)
    assert samples_of(path)[: len(clean)] == pytest.approx(clean, abs=1e-6)
    assert len(samples_of(path)) < len(clean) + RATE / 5


@pytest.mark.parametrize("between", [b"", b"\n", ID3V1, ID3V1 + ID3V2, APE], ids=len)
@pytest.mark.parametrize(("rate", "channels"), [(44_100, 1), (48_000, 2)])
def test_joined_mp3_files_play_through(tmp_path, between, rate, channels):
    first = write(tmp_path / "a.mp3", tone(69, 1, rate=44_100), 44_100)
    second = write(tmp_path / "b.mp3", np.column_stack([tone(76, 1, rate=rate)] * channels), rate)
    first.write_bytes(first.read_bytes() + between + second.read_bytes())
    heard, rate = samples_of(first), read_audio(first).rate
    assert len(heard) / rate == pytest.approx(2, abs=0.15)
    assert strongest_hertz(heard[:rate], rate) == pytest.approx(440, abs=1)
    assert strongest_hertz(heard[-rate:], rate) == pytest.approx(659, abs=1)


@pytest.mark.parametrize("suffix", [".ogg", ".opus"])
def test_joined_ogg_files_play_through(tmp_path, suffix):
    path = write(tmp_path / f"a{suffix}", np.column_stack([tone(69, 1, rate=48_000)] * 2), 48_000)
    path.write_bytes(path.read_bytes() * 2)
    assert len(samples_of(path)) == pytest.approx(96_000, abs=4000)


@pytest.mark.parametrize("junk", [PICTURE, bytes(60_000)], ids=["noise", "zeros"])
@pytest.mark.parametrize("suffix", [".mp3", ".flac", ".m4a"])
def test_damage_in_the_middle_is_refused(tmp_path, suffix, junk):
    content = bytearray(write(path := tmp_path / f"a{suffix}", phrase("dark", 0)).read_bytes())
    third = len(content) // 3
    content[third : 2 * third] = junk[:third]
    path.write_bytes(content)
    with pytest.raises(InputError, match=r"damaged|cut off"):
        samples_of(path)


@pytest.mark.parametrize("suffix", [".mp4", ".mov", ".mkv"])
def test_a_video_that_outlasts_its_sound_gives_the_sound(tmp_path, suffix):
    with av.open(str(path := tmp_path / f"take{suffix}"), "w") as file:
        video = file.add_stream("mpeg4", 5, width=16, height=16)
        audio = file.add_stream("aac", RATE, layout="mono")
        for _ in range(15):
            file.mux(video.encode(av.VideoFrame(16, 16, "yuv420p")))
        frame = av.AudioFrame.from_ndarray(tone(69, 1).astype("f")[None], "flt", "mono")
        frame.sample_rate, frame.pts = RATE, 0
        file.mux([*video.encode(None), *audio.encode(frame), *audio.encode(None)])
    (recording,) = read_recordings(path)
    assert strongest_hertz(np.concatenate(list(recording.blocks())), RATE) == pytest.approx(
        440, 0.01
    )


@pytest.mark.parametrize("gains", [(1, -1), (1, -0.6), (0, 0, 1, -1, 1, 0)])
def test_a_channel_wired_in_reverse_does_not_cancel(tmp_path, gains):
    played = phrase("dark", 0, 7)
    heard = samples_of(write(tmp_path / "take.wav", np.outer(played, gains)))
    assert heard == pytest.approx(played * np.abs(gains).mean(), abs=1e-4)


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

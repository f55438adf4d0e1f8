import io
import json
import socket
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import stilema
from stilema.corpus import registry
from stilema.corpus.listing import list_corpus
from stilema.corpus.manifest import read_manifest
from stilema.corpus.registry import COLLECTIONS, PublicCollection, Repository, checksum, known_files

EARLY, LATE = "/owner/early/archive/c1.tar.gz", "/owner/late/archive/c2.tar.gz"


def tune(*notes):
    return "\n".join(["**kern", *(f"4{note}" for note in notes), "*-\n"]).encode()


MUSIC = {
    "toy/early/a.krn": tune(*"cde"),
    "toy/early/b.krn": tune(*"cdf"),
    "toy/questioned/q.krn": tune(*"cdg"),
    "toy/late/c.krn": tune(*"gec"),
}
A, B, Q, C = MUSIC.values()


def archive(*contents):
    """Under names that are not ours, one of which would climb out of the folder."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as tar:
        members = {f"repo/any where/{n}.txt": content for n, content in enumerate(contents)}
        for name, content in (members | {"../README": b"read me"}).items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


class Archives(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        if (content := self.server.archives.get(self.path)) is None:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content[:40] if self.path in self.server.dropped else content)

    def do_HEAD(self):
        self.send_response(200)
        if size := self.server.sizes.get(self.path):
            self.send_header("Content-Length", str(size))
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    """A mirror on loopback of the collection "toy"."""
    facts = {
        "toy/early": {
            "a.krn": [checksum(A), 1, {"toy": 0, "pair": 1}],
            "b.krn": [checksum(B), 1, {"toy": 0}],
        },
        "toy/questioned": {"q.krn": [checksum(Q), 0, {}]},
        "toy/late": {"c.krn": [checksum(C), 2, {"toy": 1, "pair": 0}]},
    }
    (tmp_path / "registry.json").write_text(json.dumps(facts))
    sources = (
        Repository(("toy/early", "toy/questioned"), "owner/early", "c1", "the tests", "CC0"),
        Repository(("toy/late",), "owner/late", "c2", "the tests", "CC BY 4.0"),
    )
    monkeypatch.setattr(registry, "REGISTRY_PATH", tmp_path / "registry.json")
    monkeypatch.setitem(COLLECTIONS, "toy", PublicCollection("Toys", sources))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Archives) as server:
        server.archives = {EARLY: archive(Q, B, A), LATE: archive(C)}
        server.asked, server.dropped, server.sizes = [], set(), {}
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "corpora"


@pytest.fixture
def get(stilema_command, server, folder):
    return lambda: stilema_command("corpus", "get", "Toy", "-o", folder, "--mirror", server.url)


def music_in(folder):
    return {f.relative_to(folder).as_posix(): f.read_bytes() for f in folder.rglob("*.krn")}


def rows(entries):
    return [(entry.path.name, entry.style, entry.group, entry.fold) for entry in entries]


def test_a_collection_is_laid_out_with_its_tasks_and_credit(get, folder):
    status, output, errors = get()
    assert status == 0
    assert "CC BY 4.0" in output and "the tests" in output
    assert str(folder / "pair.csv") in errors and "SHA" not in errors
    assert music_in(folder) == MUSIC
    assert not list(folder.parent.rglob("README"))
    toy = [("a.krn", "early", "1", "0"), ("b.krn", "early", "1", "0"), ("c.krn", "late", "2", "1")]
    assert rows(list_corpus(folder / "toy.csv")) == rows(list_corpus(folder / "toy")) == toy
    pair = stilema.load_corpus(folder / "pair.csv").pieces
    assert [piece.entry.fold for piece in pair] == ["1", "0"]
    assert "owner/late @ c2" in (folder / "toy/credits.csv").read_text()


@pytest.mark.parametrize(
    ("sizes", "told"),
    [
        ({EARLY: 200 * 10**6, LATE: 38 * 10**6}, "will download 2 archives, 238 MB in all"),
        ({LATE: 38 * 10**6}, "over 38 MB in all; the server gives no size for 1"),
        ({}, "2 archives; the server gives no size for 2"),
    ],
)
def test_the_size_is_told_before_the_download(get, server, sizes, told):
    server.sizes, server.archives = sizes, {}
    status, _, errors = get()
    assert status == 2 and told in " ".join(errors.partition("404")[0].split())


def test_a_second_run_downloads_only_what_is_gone(get, server, folder):
    get()
    (folder / "toy/late/c.krn").unlink()
    assert get()[0] == get()[0] == 0
    assert server.asked == [EARLY, LATE, LATE]
    assert music_in(folder) == MUSIC


FAULTS = {
    "corrupt file": (archive(C + b"!"), "1 file missing or altered, first toy/late/c.krn"),
    "missing file": (archive(), "1 file missing or altered, first toy/late/c.krn"),
    "missing archive": (None, "404"),
    "a page instead": (b"<html>Sign in</html>", "not a whole archive"),
    "cut-off archive": (archive(C)[:60], "not a whole archive"),
    "dropped connection": (archive(C), "the download failed"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_failure_is_one_line_and_the_next_run_resumes(get, server, folder, fault):
    server.archives[LATE], cause = FAULTS[fault]
    server.dropped = {LATE} if fault == "dropped connection" else set()
    status, _, errors = get()
    assert status == 2
    assert f"stilema: {server.url}{LATE}: " in errors and cause in errors.splitlines()[-1]
    assert "toy/late/c.krn" not in music_in(folder)
    assert not list(folder.rglob("*.csv"))
    server.archives[LATE], server.dropped = archive(C), set()
    assert get()[0] == 0
    assert server.asked == [EARLY, LATE, LATE]
    assert music_in(folder) == MUSIC


def test_an_interrupted_run_resumes(server, folder):
    def interrupt(_label, done, _total):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), stilema.watching(interrupt):
        stilema.get_corpus("toy", folder=folder, mirror=server.url)
    assert not (folder / "toy.csv").exists()
    manifests = stilema.get_corpus("toy", folder=folder, mirror=server.url)
    assert manifests == [folder / "toy.csv", folder / "pair.csv"]
    assert (server.asked, music_in(folder)) == ([EARLY, LATE], MUSIC)


def test_a_refused_connection(server, folder):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        mirror = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(stilema.InputError, match="check the connection"):
            stilema.get_corpus("toy", folder=folder, mirror=mirror)


@pytest.mark.parametrize("name", ["toy/late/c.krn", "toy.csv", "toy/manifest.csv"])
def test_the_users_file_of_the_same_name_stops_everything(get, server, folder, name):
    (folder / name).parent.mkdir(parents=True)
    (folder / name).write_text("mine")
    status, _, errors = get()
    assert status == 2 and f"{folder / name}: another file has this name" in errors
    assert ((folder / name).read_text(), server.asked) == ("mine", [])


def test_the_users_other_files_stay_and_are_in_no_task(get, folder):
    (folder / "toy/late").mkdir(parents=True)
    (folder / "toy/late/mine.krn").write_bytes(b"mine")
    assert get()[0] == 0
    assert music_in(folder) == MUSIC | {"toy/late/mine.krn": b"mine"}
    assert len(list_corpus(folder / "toy.csv")) == 3


def test_an_unknown_name_is_refused_before_any_download(stilema_command, server, folder):
    arguments = ("corpus", "get", "toy", "fugues", "-o", folder, "--mirror", server.url)
    status, _, errors = stilema_command(*arguments)
    assert (status, server.asked) == (2, [])
    assert "choose from chorales" in errors


def test_the_list_gives_tasks_licences_and_credit(stilema_command):
    listed = {
        item["name"]: item for item in json.loads(stilema_command("corpus", "list", "--json")[1])
    }
    assert listed["chorales"]["tasks"] == ["chorales", "bach-praetorius"]
    assert listed["sonatas"]["sources"][0]["licence"] == "CC BY-NC-SA 4.0"
    assert "Fryderyk Chopin Institute" in stilema_command("corpus", "list")[1]


def test_the_registry_describes_the_real_corpora(data):
    sources = [source for each in COLLECTIONS.values() for source in each.sources]
    files = [file for source in sources for file in known_files(source)]
    assert all(checksum((data / file.path).read_bytes()) == file.checksum for file in files)
    for task in {task for file in files for task in file.folds}:
        ours = [file for file in files if task in file.folds]
        given = read_manifest(data / f"{task}.csv")
        assert [(data / f.path, f.path.parent.name, str(f.folds[task])) for f in ours] == [
            (entry.path, entry.style, entry.fold) for entry in given
        ]
        pairs = {(file.group, entry.group) for file, entry in zip(ours, given, strict=True)}
        assert len(pairs) == len({f.group for f in ours}) == len({e.group for e in given})

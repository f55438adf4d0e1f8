import pytest
from starlette.testclient import TestClient
from starlette.websockets import WebSocketDisconnect

from stilema.workspace.folder import MAX_FILE_BYTES

OWN = "http://127.0.0.1:8743"
EVENTS = "ws://127.0.0.1:8743/api/events"
STRANGERS = [
    {"host": "elsewhere.example:8743"},
    {"host": "localhost.elsewhere.example", "origin": "http://localhost.elsewhere.example"},
    {"origin": "http://elsewhere.example"},
    {"origin": "http://127.0.0.1:9999"},
    {"origin": "null"},
    {"sec-fetch-site": "cross-site"},
]


@pytest.mark.parametrize("headers", STRANGERS)
def test_another_sites_page_can_neither_read_nor_act_nor_listen(studio, headers):
    assert studio.get("/api/workspace", headers=headers).status_code == 403
    assert studio.post("/api/collections", json={"name": "x"}, headers=headers).status_code == 403
    assert not any(studio.workspace.corpora.iterdir())
    with pytest.raises(WebSocketDisconnect), studio.websocket_connect(EVENTS, headers=headers):
        pass


def test_its_own_page_is_answered_and_cannot_be_framed(studio):
    with studio.websocket_connect(EVENTS, headers={"origin": OWN}) as socket:
        assert socket.receive_json() == {"kind": "lead", "leads": True}
    front = studio.get("/", headers={"sec-fetch-site": "cross-site"})
    assert "Stilema" in front.text
    assert "frame-ancestors 'none'" in front.headers["content-security-policy"]


def test_an_upload_must_state_a_length_within_the_limit(studio):
    too_long = {"content-length": str(MAX_FILE_BYTES + 1)}
    refusal = studio.post("/api/uploads", content=b"a", headers=too_long)
    assert (refusal.status_code, "100 MB" in refusal.text) == (413, True)
    assert studio.post("/api/uploads", content=iter([b"a"])).status_code == 411


def test_only_the_workspace_is_served_and_its_pages_are_sandboxed(studio):
    (studio.workspace.root.parent / "private.txt").write_text("private")
    assert studio.get("/files/%2E%2E/private.txt").status_code == 400
    (studio.workspace.reports / "page.html").write_text("<p>")
    for address in ("/files/reports/page.html", "/paper/page.html"):
        policy = studio.get(address).headers["content-security-policy"]
        assert policy.startswith("sandbox allow-scripts allow-downloads;")


@pytest.fixture
def stranger(studio):
    """Another account on this computer."""
    return TestClient(studio.app, base_url=OWN)


@pytest.mark.parametrize(
    "headers",
    [{}, {"authorization": "token"}, {"cookie": "stilema-8743="}, {"cookie": b"stilema-8743=\xe9"}],
)
def test_without_the_token_everything_is_refused_with_the_cure(studio, stranger, headers):
    for path in ("/", "/?token=", "/?token=é", "/js/main.js", "/api/jobs", "/files/.cookie"):
        refusal = stranger.get(path, headers=headers)
        assert (refusal.status_code, "?token=" in refusal.text) == (403, True)
        assert not refusal.cookies
    assert stranger.post("/api/collections", json={"name": "x"}).status_code == 403
    with pytest.raises(WebSocketDisconnect) as denial, stranger.websocket_connect(EVENTS):
        pass
    assert (denial.value.status_code, "?token=" in denial.value.text) == (403, True)


def test_a_script_gives_the_token_in_the_query_or_a_header(studio, stranger):
    with stranger.websocket_connect(f"{EVENTS}?token={studio.token}") as socket:
        assert socket.receive_json()["kind"] == "lead"
    answer = stranger.get("/api/jobs", headers={"authorization": f"token {studio.token}"})
    assert answer.json() == {}
    cookie = answer.headers["set-cookie"]
    assert cookie.startswith("stilema-8743=") and "; HttpOnly; SameSite=" in cookie
    assert stranger.get("/api/jobs").status_code == 200
    assert stranger.get("/api/jobs", headers={"host": "127.0.0.1:8744"}).status_code == 403

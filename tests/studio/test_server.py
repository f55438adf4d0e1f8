import re
import socket
import stat
from queue import Queue

from playwright.sync_api import expect
from studio import rig


def test_a_busy_port_gives_one_line(stilema_command, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        status, _, complaint = stilema_command("studio", "--port", port, "--workspace", tmp_path)
    assert status == 2
    assert complaint.count("\n") == 1
    assert f"port {port} cannot be used" in complaint
    assert "--port" in complaint


def test_the_browser_is_given_a_private_file_and_never_the_token(window, server, tmp_path):
    doorway = server.workspace / ".open.html"
    assert stat.S_IMODE(doorway.stat().st_mode) == 0o600
    page = window.new_page()
    assert page.goto(server.root).status == 403
    page.goto(doorway.as_uri())
    expect(rig.link(page, "Play live")).to_be_visible()
    assert (page.url, page.evaluate("document.cookie")) == (server.root, "")

    first_address = server.address
    server.kill()
    expect(page.locator("#offline")).to_contain_text("has stopped")
    server.start()
    expect(page.locator("#offline")).to_be_hidden()
    assert server.address != first_address

    server.kill()
    server.workspace = tmp_path / "another"
    server.start()
    expect(page.locator("#offline")).to_contain_text("needs its token")
    window.new_page().goto(server.address)
    expect(page.locator("#offline")).to_be_hidden()


def test_the_command_opens_the_file_and_prints_the_address(stilema_command, monkeypatch, tmp_path):
    opened = Queue()
    monkeypatch.setattr("webbrowser.open", opened.put)
    monkeypatch.setattr("uvicorn.Server.run", lambda *_: None)
    monkeypatch.setattr("sys.setswitchinterval", lambda _: None)
    _, _, greeting = stilema_command("studio", "--port", 0, "--workspace", tmp_path)
    assert opened.get(timeout=30) == (tmp_path / ".open.html").as_uri()
    assert re.search(r"http\S+token=\w{48}", greeting)[0] in (tmp_path / ".open.html").read_text()

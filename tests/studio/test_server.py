import socket


def test_a_busy_port_gives_one_line(stilema_command, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        status, _, complaint = stilema_command("studio", "--port", port, "--workspace", tmp_path)
    assert status == 2
    assert complaint.count("\n") == 1
    assert f"port {port} cannot be used" in complaint
    assert "--port" in complaint

"""The console can move a machine and write files, so it refuses whatever it was not meant to be asked."""

import dataclasses
import json
import os
import shutil
import signal
import socket
from pathlib import Path

import psutil
import pytest

from maps_bringup.cli import main
from maps_console.api import REQUESTS
from maps_runs.run import open_run

DIG = json.dumps({"run": "survey", "x": 0.1, "y": 0.1, "found": "mine"})
UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}


def every_request(console, headers, query=""):
    """The statuses of the page, a script, an unknown path, the socket and each request of the API."""
    paths = ["/", "/main.js", "/absent", *(f"/api/{name}" for name in REQUESTS["GET"])]
    responses = [console.request(path + query, None, headers) for path in paths]
    responses += [console.request(f"/api/{name}{query}", DIG, headers) for name in REQUESTS["POST"]]
    return {each.status for each in [*responses, console.request(f"/feed{query}", None, UPGRADE | headers)]}


def test_with_no_address_it_listens_only_on_loopback(console):
    sockets = psutil.Process(console.process.pid).net_connections()
    assert [tuple(each.laddr) for each in sockets if each.status == "LISTEN"] == [("127.0.0.1", console.port)]
    assert console.request("/feed", None, UPGRADE).status == 101
    assert console.request("/", None, {"Host": f"localhost:{console.port}"}).status == 200


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Host": "127.0.0.1.other.example:{port}"},
        {"Host": "other.example:{port}", "Origin": "http://other.example:{port}"},
        {"Origin": "http://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
    ids=str,
)
def test_other_host_names_and_other_sites_are_refused_on_loopback_too(console, headers):
    assert every_request(console, {k: v.format(port=console.port) for k, v in headers.items()}) == {403}
    assert not (console.folder / "survey/digs.json").exists()


def test_only_a_post_of_json_changes_anything(console):
    assert console.request("/api/dig", DIG, {"Content-Type": "text/plain"}).status == 403
    assert console.get("dig", **json.loads(DIG)).status == 404
    assert not (console.folder / "survey/digs.json").exists()
    assert console.request("/api/dig", DIG, {"Origin": f"http://127.0.0.1:{console.port}"}).status == 200


def test_with_an_address_every_request_needs_the_secret(start_console, tmp_path):
    console = start_console(tmp_path, "--address", "127.0.0.1")
    secret, cookie = console.url.partition("?secret=")[2], f"maps-console-{console.port}"
    assert len(secret) >= 22
    assert every_request(console, {}) == every_request(console, {}, "?secret=") == {403}
    assert every_request(console, {"Cookie": f"{cookie}=x"}, f"?secret={secret[:-1]}") == {403}
    assert every_request(console, {"Origin": "http://other.example"}, f"?secret={secret}") == {403}
    opened = console.request(f"/?secret={secret}")
    assert opened.status == 200 and secret.encode() not in opened.body
    assert {f"{cookie}={secret}", "HttpOnly", "SameSite=Strict"} <= set(
        opened.getheader("Set-Cookie").split("; ")
    )
    assert console.request("/api/runs", None, {"Cookie": f"{cookie}={secret}"}).status == 200

    console.process.send_signal(signal.SIGINT)
    assert console.process.wait() == 130
    console.start("--new-secret")
    assert console.request(f"/?secret={secret}").status == 403


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--address", "0.0.0.0"], "every network"),
        (["--port", "{taken}"], "already in use"),
        (["--new-secret"], "--address"),
    ],
)
def test_a_console_that_cannot_listen_as_asked_says_why(tmp_path, capsys, options, words):
    with socket.create_server(("127.0.0.1", 0)) as other:
        given = [option.format(taken=other.getsockname()[1]) for option in options]
        assert main(["console", str(tmp_path), *given]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert words in line


def test_an_address_of_another_machine_is_refused(maps, network, tmp_path):
    console = maps.start(
        "console", tmp_path, "--address", network.addresses["radar"], prefix=network.on("base")
    )
    console.end(2)
    assert "not an address of this machine" in console.said


def test_a_survey_whose_console_cannot_listen_is_refused_before_it_begins(tmp_path, paper, capsys):
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = f"--console-port={other.getsockname()[1]}"
        assert main(["scan", f"--ground={paper}", f"--out={tmp_path}/run", "--console", port]) == 2
    assert "already in use" in capsys.readouterr().err
    assert not (tmp_path / "run").exists()


def test_the_policy_allows_only_the_consoles_own_files_and_no_report_is_shown_as_a_page(console):
    policy = console.request("/").getheader("Content-Security-Policy")
    assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
    assert "unsafe" not in policy and "http" not in policy and "*" not in policy
    report = console.get("download", run="survey", file="report.html")
    assert report.getheader("Content-Disposition").startswith("attachment")
    assert report.getheader("Content-Type") == "application/octet-stream"


def test_no_name_reaches_outside_the_folder(console, surveyed, tmp_path):
    outside = shutil.copytree(surveyed, tmp_path / "outside")
    (console.folder / "linked").symlink_to(outside)
    (console.folder / "around").symlink_to(tmp_path)
    for name in (str(outside), os.path.relpath(outside, console.folder), "linked", "around/outside"):
        assert b"outside the runs folder" in console.get("run", run=name).body
        assert console.get("download", run=name, file="map.csv").status == 400
        assert console.post("dig", **json.loads(DIG) | {"run": name}).status == 400
    assert console.post("results", run="a\0").status == 400
    assert [run["name"] for run in json.loads(console.get("runs").body)["runs"]] == ["survey"]
    for name in ("../survey/rig.yaml", "model.json", str(outside / "map.csv")):
        assert console.get("download", run="survey", file=name).status == 400
    for name in ("../survey/model", str(outside / "model"), ".hidden"):
        assert console.get("download", model=name).status == 400
        assert console.post("model", run="survey", name=name, with_known=True).status == 400
        assert console.post("model", run="survey", name="new", start=name, with_known=True).status == 400
    assert console.request("/../server.py").status == console.request("/%2e%2e/server.py").status == 404
    assert not (outside / "digs.json").exists()


@pytest.mark.parametrize(
    "link",
    ["report.html", "truth.csv", ".digs.json.part", "bag", "bag/bag_1.mcap", "earlier-truth", "run.json"],
)
def test_a_run_with_a_link_that_leads_outside_is_neither_read_nor_written(console, tmp_path, link):
    private, path = tmp_path / "private", console.folder / "survey" / link
    private.write_text("private")
    shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
    path.symlink_to(tmp_path if link in ("bag", "earlier-truth") else private)
    responses = [
        console.get("download", run="survey", file="report.html"),
        console.get("evidence", run="survey", row=0, column=0),
        console.request("/api/dig", DIG),
        console.post("truth", run="survey", mines=[]),
        console.post("results", run="survey"),
    ]
    assert all(each.status == 400 and b"inside the runs folder" in each.body for each in responses)
    assert "inside the runs folder" in json.loads(console.get("runs").body)["runs"][0]["problem"]
    assert list(tmp_path.iterdir()) == [private] and private.read_text() == "private"


def test_no_model_is_written_through_a_link_and_no_pipe_is_read(console, tmp_path):
    (console.folder / "models").symlink_to(tmp_path)
    assert b"outside the runs folder" in console.post("model", run="survey", name="a", with_known=True).body
    assert not list(tmp_path.iterdir())
    os.mkfifo(console.folder / "survey/digs.json")
    assert console.get("records", run="survey").status == 400


def test_no_code_that_a_run_or_a_request_names_is_run(console, rerecord, tmp_path):
    folder, marker = console.folder / "foreign", tmp_path / "ran"
    rig, code = open_run(console.folder / "survey").rig, folder / "drivers/thermal/own.py"
    agents = [
        dataclasses.replace(a, driver=Path(f"{code}:Own")) if a.name == "thermal" else a for a in rig.agents
    ]
    rig = dataclasses.replace(rig, agents=tuple(agents))
    rerecord(folder, 100, rig=rig, plan=str(code), ground=str(code))
    code.parent.mkdir(parents=True)
    for path in (code, folder / "sitecustomize.py", folder / "numpy.py"):
        path.write_text(f"open({str(marker)!r}, 'w').close()")
    asked = {"run": "foreign", "row": 5, "column": 11, "agent": "gpr", "line": 0, "threshold": 0.2}
    assert console.post("results", **asked).status == 200
    for request in ("run", "cell", "evidence", "opinions", "readings", "radargram", "threshold", "records"):
        assert console.get(request, **asked).status == 200, request
    assert console.post("dig", run="foreign", x=0.55, y=0.25, found="mine").status == 200
    assert console.post("model", run="foreign", name="new").status == 200
    episode = console.get("episode", strategy=code, liars=0, liar_kind=code, scenario="", seed=0)
    assert episode.status == 400 and b"is not built in" in episode.body
    settings = json.loads((folder / "run.json").read_text())
    settings["rig"]["agents"][0]["sensor"] = str(code)
    (folder / "run.json").write_text(json.dumps(settings))
    assert b"is unknown" in console.get("run", run="foreign").body
    assert not marker.exists()


@pytest.mark.parametrize(
    ("request_name", "values", "words"),
    [
        ("dig", {"x": 9, "y": 0, "found": "mine"}, "off the plot"),
        ("dig", {"x": "nan", "y": 0, "found": "mine"}, "give a number"),
        ("dig", {"x": 0, "y": 0, "found": "perhaps"}, "is unknown"),
        ("dig", {"x": 0, "y": 0, "found": "mine", "note": "a" * 501}, "limit of 500"),
        ("truth", {"mines": [{"x": 550, "y": 250}]}, "off the plot"),
        ("truth", {"mines": [{"x": 0, "y": 0, "diameter": 120}]}, "outside"),
        ("truth", {"mines": "all"}, "give a list"),
        ("truth", {"mines": [], "version": "older"}, "changed while you edited"),
        ("restore", {"number": 1}, "no version 1"),
    ],
)
def test_a_mistake_gets_one_line_and_changes_nothing(console, request_name, values, words):
    run = console.folder / "survey"
    before = {path: path.stat().st_mtime_ns for path in run.iterdir()}
    refused = console.post(request_name, run="survey", **values)
    assert refused.status == 400 and words in refused.body.decode() and b"\n" not in refused.body
    assert {path: path.stat().st_mtime_ns for path in run.iterdir()} == before

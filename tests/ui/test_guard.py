"""What the server refuses."""

import http.client
import json
import socket
from contextlib import closing
from urllib.parse import urlsplit

import psutil
import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from pcagent.ui.guard import MAX_BYTES
from tests.support.bench import eventually, pcagent
from tests.support.samples import recorded


@pytest.fixture
def ask(server):
    address = urlsplit(server.url)

    def send(method, path, token=address.query, body=None, **headers):
        connection = http.client.HTTPConnection(address.netloc, timeout=60)
        target = f"{path}{'&' if '?' in path else '?'}{token}"
        connection.request(method, target, body and json.dumps(body), {"Content-Type": "application/json"} | headers)
        response = connection.getresponse()
        response.body = response.read()
        connection.close()
        return response

    return send


def test_it_listens_on_loopback_alone(server):
    listening = [c.laddr.ip for c in psutil.Process(server.pid).net_connections() if c.status == psutil.CONN_LISTEN]
    assert listening == ["127.0.0.1"] * 2  # The page, and the sample site.


@pytest.mark.parametrize("token", ["", "token=", "token=wrong", "token=%E4%BD%A0"])
def test_nothing_is_served_or_done_without_the_token(ask, library, token):
    episode = recorded(library, "Secret", "click (1, 1)")
    at = f"/api/episodes/{episode.id}"
    requests = [("GET", path) for path in ("/", "/main.js", "/api/episodes", f"{at}/frames/000001.webp")]
    requests += [("GET", path) for path in ("/api/workflows/", "/api/results/", "/api/machine")]
    for method, path in [*requests, ("POST", "/api/work/run"), ("PUT", "/api/tables/a"), ("DELETE", at)]:
        response = ask(method, path, token)
        assert (response.status, response.getheader("Set-Cookie")) == (401, None)
        assert b"pcagent ui" in response.body
    assert episode.folder.exists()
    assert [ask(*request).status for request in requests] == [200] * len(requests)


def test_the_cookie_which_other_ports_get_too_opens_only_the_page_itself(ask):
    cookie, *attributes = ask("GET", "/").getheader("Set-Cookie").split("; ")
    assert {"HttpOnly", "SameSite=Strict"} <= set(attributes)
    assert ask("GET", "/api/episodes", "", Cookie=cookie).status == 401
    assert ask("GET", "/api/episodes", f"token={cookie.partition('=')[2]}").status == 401
    response = ask("GET", "/main.js", "", Cookie=cookie)
    assert (response.status, response.getheader("Cache-Control")) == (200, "no-store")


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "elsewhere.example"},
        {"Host": "127.0.0.1.example"},
        {"Origin": "http://elsewhere.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
)
def test_another_host_or_origin_is_refused_even_with_the_token(ask, library, headers):
    episode = recorded(library, "Task", "wait")
    assert ask("DELETE", f"/api/episodes/{episode.id}", **headers).status == 403
    assert episode.folder.exists()


def test_no_path_leads_out_of_the_library(ask, library, tmp_path):
    episode, moved = recorded(library, "Inside", "wait"), recorded(library, "Outside", "wait")
    (library.folder / "link").symlink_to(outside := moved.folder.rename(tmp_path / "outside"))
    (episode.folder / "frames" / "000009.webp").symlink_to(outside / "episode.json")
    far = str(outside).replace("/", "%2F")
    names = "link", "..", "%2E%2E", far, f"..%2F..%2F..%2F..%2F..{far}", "latest", "%00", "x" * 300
    paths = [f"/api/episodes/{name}" for name in names] + [f"/api/episodes/outside?evaluation={far}"]
    paths += [
        f"/api/episodes/{episode.id}/{rest}" for rest in ("frames/000009.webp", "frames/..%2Fepisode.json", "page")
    ]
    for path in [*paths, "/../guard.py", "/%2E%2E/guard.py"]:
        assert ask("GET", path).status == 404, path
    assert ask("DELETE", "/api/episodes/link").status == 404
    assert ask("POST", "/api/work/run", body={"task": "Outside", "like": str(outside)}).status == 404
    assert ask("POST", "/api/work/run", body={"task": "Outside", "place": {"open": [str(outside)]}}).status == 400
    assert ask("POST", "/api/work/record", body={"place": {"open": ["xterm -e id"]}}).status == 400
    assert b"Outside" not in ask("GET", "/api/episodes").body
    assert (outside / "episode.json").exists()


@pytest.mark.parametrize(
    ("step", "change", "problem"),
    [
        (9, {"dropped": True}, "no step 9"),
        (1, {"targets": ["a", "b"]}, "Step 1"),
        (1, {"targets": ["x" * 1001]}, "1,000"),
        (1, {"thought": " "}, "text is empty"),
        (1, {"thought": "\ud800"}, "not valid"),
        (2, {"targets": ["A to element: B", "C"]}, "something else"),
    ],
)
def test_a_bad_correction_is_explained_and_changes_nothing(ask, library, step, change, problem):
    episode = recorded(library, "Task", "click (1, 1)", "drag from (1, 1) to (9, 9)")
    response = ask("PATCH", f"/api/episodes/{episode.id}/steps/{step}", body=change | {"revision": 0})
    assert response.status == 400
    assert problem in json.loads(response.body)["problem"]
    assert not library.find(episode.id).edits


def test_an_overlong_request_is_refused_before_it_is_read(ask):
    for path in "/api/task-list?name=a.txt", "/api/tables/a?name=a.csv":
        assert ask("PUT", path, **{"Content-Length": str(MAX_BYTES + 1)}).status == 413


def test_the_desktop_s_stream_is_behind_the_same_guards_and_opens_no_port(ask, server):
    address = urlsplit(server.url)
    work = json.loads(ask("POST", "/api/work/record", body={"place": {"private": True}}).body)
    eventually(lambda: json.loads(ask("GET", "/api/work").body)["record"]["stream"])
    stream, own = f"ws://{address.netloc}/api/work/{work}/desktop?", f"http://{address.netloc}"
    with connect(stream + address.query, origin=own, proxy=None) as accepted:
        assert accepted.recv(60).startswith(b"RFB ")
    for token, origin in ("token=wrong", own), ("", own), (address.query, "http://127.0.0.1:1"), (address.query, None):
        with pytest.raises(InvalidStatus, match="403"):
            connect(stream + token, origin=origin, proxy=None)
    [vnc] = (child for child in psutil.Process(server.pid).children(True) if "vnc" in child.name())
    assert not vnc.net_connections("inet")
    ask("POST", f"/api/work/{work}/commands", body={"name": "discard"})
    eventually(lambda: not json.loads(ask("GET", "/api/work").body)["record"]["active"])


def test_the_sample_site_has_a_token_of_its_own_which_opens_nothing_else(ask, server):
    sample = urlsplit(json.loads(ask("GET", "/api/machine").body)["samples"]["sample"])
    assert ask("GET", "/api/episodes", sample.query).status == 401
    for query, status in (sample.query, 303), (urlsplit(server.url).query, 401), ("", 401):
        with closing(http.client.HTTPConnection(sample.netloc, timeout=60)) as connection:
            connection.request("GET", f"{sample.path}?{query}")
            assert connection.getresponse().status == status


def test_a_port_that_is_taken_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = pcagent("ui", "--port", port := taken.getsockname()[1])
    assert result.returncode == 2
    assert f"port {port}" in result.stderr

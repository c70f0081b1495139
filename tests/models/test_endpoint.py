import socket

import pytest
from PIL import Image

from pcagent.core.errors import ModelError
from pcagent.core.steps import Usage
from pcagent.models.endpoint import Endpoint
from pcagent.models.protocol import Message
from tests.support.servers import completion

QUESTION = [Message("user", (Image.new("RGB", (8, 8)), "Well?"))]


def connect(url, name="stand-in", key=None):
    return Endpoint(url, name, key, 10, "PCAGENT_API_KEY")


@pytest.mark.parametrize("ending", ["/v1", "/v1/", "", "/", "/v1/chat/completions"])
def test_an_address_works_however_it_ends(model, ending):
    model.replies.append("Fine.")
    reply = connect(model.url.removesuffix("/v1") + ending).ask(QUESTION)
    assert (reply.text, reply.usage) == ("Fine.", Usage(100, 10))
    assert model.requests[0]["messages"][0]["content"][0]["image_url"]["url"].startswith("data:image/png;base64,")


def test_an_unknown_model_is_refused_with_the_known_ones(model):
    with pytest.raises(ModelError, match="It serves: stand-in"):
        connect(model.url, "other")


def test_a_closed_port_is_refused_at_once():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        with pytest.raises(ModelError, match="Cannot reach"):
            connect(f"http://127.0.0.1:{reserved.getsockname()[1]}/v1")


@pytest.mark.parametrize("url", ["localhost:8000", "http://", "http://[", "http://localhost:port"])
def test_a_malformed_address_is_refused(url):
    with pytest.raises(ModelError, match="not a server's address"):
        connect(url)


def test_a_key_for_another_service_is_not_sent(model, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "private")
    model.replies += ["", ""]
    connect(model.url).ask(QUESTION)
    connect(model.url, key="ours").ask(QUESTION)
    assert model.keys == ["Bearer none", "Bearer ours"]


def test_a_passing_fault_is_retried(model):
    model.replies += [(503, {}), (200, completion(None, "length"))]
    reply = connect(model.url).ask(QUESTION)
    assert (reply.text, reply.cut_off) == ("", True)


def test_an_option_that_the_model_refuses_by_name_is_dropped(model):
    model.replies += [(400, {"error": {"message": "Unsupported", "param": "max_tokens"}}), "Fine."]
    assert connect(model.url).ask(QUESTION).text == "Fine."
    assert ["max_tokens" in request for request in model.requests] == [True, False]


@pytest.mark.parametrize(
    ("answer", "remedy"),
    [((401, {}), "PCAGENT_API_KEY"), ((400, {"error": {"message": "no images"}}), "no images"), ((200, {}), "/v1")],
)
def test_a_refusal_says_what_to_change(model, answer, remedy):
    model.replies.append(answer)
    with pytest.raises(ModelError, match=remedy):
        connect(model.url).ask(QUESTION)

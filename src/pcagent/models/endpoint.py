"""A model behind an OpenAI-compatible server."""

import base64
import io
from collections.abc import Sequence
from typing import Any
from urllib.parse import urlsplit

import openai
from PIL.Image import Image

from pcagent.core.errors import ModelError, Unavailable
from pcagent.core.steps import Usage
from pcagent.models.protocol import Jpeg, Message, Reply

CONNECT_SECONDS = 10
# The SDK retries lost connections, time-outs, 408, 409, 429 and 5xx, and honours a Retry-After of up to 2 minutes.
RETRIES = 3
MAX_TOKENS = 2048


class Endpoint:
    """Checks on creation that the server answers and has the model, so that a mistake costs no input."""

    def __init__(self, url: str, name: str, key: str | None, timeout: float, key_variable: str) -> None:
        self.name = name
        self._key_variable = key_variable
        self._options: dict[str, Any] = {"temperature": 0, "max_tokens": MAX_TOKENS}
        try:
            usable = urlsplit(url).scheme in ("http", "https") and urlsplit(url).port != 0 and urlsplit(url).hostname
        except ValueError:
            usable = False
        if not usable:
            raise ModelError(f"{url!r} is not a server's address.", "Write it like http://localhost:8000/v1")
        # With no key of ours the SDK would send OPENAI_API_KEY to whatever server this is.
        self._client = openai.OpenAI(
            base_url=url.rstrip("/").removesuffix("/chat/completions"),
            api_key=key or "none",
            timeout=openai.Timeout(timeout, connect=CONNECT_SECONDS),
            max_retries=RETRIES,
        )
        self._check()

    def ask(self, messages: Sequence[Message]) -> Reply:
        wire: Any = [{"role": message.role, "content": _content(message)} for message in messages]
        options = self._options
        try:
            completion = self._client.chat.completions.create(model=self.name, messages=wire, **options)
            choice, usage = completion.choices[0], completion.usage
            used = Usage(usage.prompt_tokens or 0, usage.completion_tokens or 0) if usage else Usage()
            refused = bool(choice.message.refusal) or choice.finish_reason == "content_filter"
            return Reply(choice.message.content or "", used, choice.finish_reason == "length", refused)
        except openai.APIError as error:
            # OpenAI's reasoning models refuse these two options by name.
            if error.param in options:
                self._options = {name: value for name, value in self._options.items() if name != error.param}
                return self.ask(messages)
            raise self._explained(error) from error
        except (AttributeError, IndexError, TypeError, ValueError) as error:
            raise ModelError(
                f"{self._client.base_url} did not answer with a chat completion.",
                "Check that it is an OpenAI-compatible server; its address usually ends in /v1.",
            ) from error

    def _check(self) -> None:
        url = str(self._client.base_url).rstrip("/")
        for candidate in dict.fromkeys([url, url.removesuffix("/v1") + "/v1"]):
            client = self._client.with_options(base_url=candidate, timeout=CONNECT_SECONDS, max_retries=0)
            try:
                names = [model.id.removeprefix("models/") for model in client.models.list().data]
            except (openai.APIConnectionError, openai.AuthenticationError) as error:
                raise self._explained(error) from error
            except (openai.APIError, AttributeError, TypeError, ValueError):
                continue  # Not every server lists its models.
            self._client.base_url = candidate
            if names and not {self.name.removeprefix("models/"), f"{self.name}:latest"} & set(names):
                raise ModelError(f"{candidate} has no model {self.name!r}.", f"It serves: {', '.join(names[:20])}.")
            return

    def _explained(self, error: openai.APIError) -> ModelError:
        url = self._client.base_url
        match error:
            case openai.APITimeoutError():
                return Unavailable(f"{url} did not answer in time.", "Check the server, or raise PCAGENT_TIMEOUT.")
            case openai.APIConnectionError():
                return Unavailable(f"Cannot reach {url}.", "Start the server, or correct its address.")
            case openai.AuthenticationError() | openai.PermissionDeniedError():
                return ModelError(f"{url} refused the key.", f"Put a valid one in {self._key_variable}.")
            case openai.NotFoundError():
                return ModelError(
                    f"{url} does not know the model {self.name!r}, or has no chat endpoint.",
                    "Check the name, and that the address ends in /v1.",
                )
        said = " ".join(error.message.split())[:300]
        # OpenAI also answers 429 to an account that has run out of credit.
        if isinstance(error, openai.InternalServerError | openai.RateLimitError) and error.code != "insufficient_quota":
            return Unavailable(f"{url} answered: {said}", "See the server's log, or try again later.")
        return ModelError(f"{url} answered: {said}", "See the server's log; the model must accept images.")


def _content(message: Message) -> str | list[dict[str, Any]]:
    if message.role != "user":  # Several chat templates take only plain text from the other roles.
        return message.text
    return [
        {"type": "text", "text": part}
        if isinstance(part, str)
        else {"type": "image_url", "image_url": {"url": _url(part)}}
        for part in message.parts
    ]


def _url(image: Image | Jpeg) -> str:
    if isinstance(image, Jpeg):
        return "data:image/jpeg;base64," + base64.b64encode(image.data).decode()
    data = io.BytesIO()
    image.save(data, "PNG", compress_level=1)
    return "data:image/png;base64," + base64.b64encode(data.getvalue()).decode()

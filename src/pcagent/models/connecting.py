"""Opens the right client for a server. Each SDK takes a second to load, so only the one that is needed is imported."""

from pcagent.core.errors import ModelError
from pcagent.core.extras import how_to_install
from pcagent.models.providers import Server
from pcagent.models.remote import RemoteModel


def connect(server: Server) -> RemoteModel:
    """Checks that the server answers and has the model, so that a mistake costs no input."""
    try:
        model = _client(server)
    except ImportError as error:
        raise ModelError(
            f"{server.model} needs the extra pcagent[{server.provider}].",
            how_to_install(str(server.provider)),
        ) from error
    model.check()
    return model


def _client(server: Server) -> RemoteModel:
    match server.provider:
        case "anthropic":
            from pcagent.models.anthropic import Claude

            return Claude(server)
        case "gemini":
            from pcagent.models.gemini import Gemini

            return Gemini(server)
        case "openai":
            from pcagent.models.openai import Gpt

            return Gpt(server)
    from pcagent.models.endpoint import Endpoint
    from pcagent.models.ollama import Ollama

    if server.provider == "ollama":
        return Ollama(server)
    endpoint = Endpoint(server)
    return Ollama(endpoint.server) if endpoint.is_ollama() else endpoint

"""A chat model for each role."""

from dataclasses import dataclass

import openai

from app.models.chat import ChatModel, Connection
from app.models.endpoint import Endpoint
from app.wiring.resources import Resources
from app.wiring.runtime import Runtime

CONNECT_SECONDS = 5


@dataclass(frozen=True)
class Models:
    supervisor: ChatModel
    specialist: ChatModel
    judge: ChatModel


def build(resources: Resources, runtime: Runtime) -> Models:
    settings = resources.settings
    connections: dict[Endpoint, Connection] = {}

    async def connect() -> Connection:
        endpoint = await runtime.chat_endpoint()
        if endpoint not in connections:
            # The run's own limit on seconds bounds a call. A proxy must not see the embedded model's traffic.
            http = openai.DefaultAsyncHttpxClient(trust_env=not endpoint.embedded)
            timeout = openai.Timeout(None, connect=CONNECT_SECONDS)
            client = openai.AsyncOpenAI(base_url=endpoint.url, api_key=endpoint.key, http_client=http, timeout=timeout)
            resources.stack.push_async_callback(client.close)
            connections[endpoint] = Connection(client, endpoint.model)
        return connections[endpoint]

    profile = settings.profile or ("large" if settings.model_url else "small")
    model = ChatModel(connect, profile, settings.reasoning_effort)
    return Models(model, model, model)

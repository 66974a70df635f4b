"""Each peer in its quickest shape: both specialists side by side, over tools that do nothing."""

import asyncio
import sys
from collections.abc import Awaitable, Callable

from benchmarks.frameworks.timing import measure

Turn = Callable[[str], Awaitable[object]]
SUPERVISE = "Hand each part of the request to a specialist, then answer."


async def search(query: str) -> str:
    """Search the policies."""
    return "Los taxis y VTC se reembolsan hasta 40 € por trayecto."


async def metric(name: str) -> str:
    """Get a figure."""
    return "87070.46"


TOOLS = {"documents": search, "data": metric}


def openai_agents(url: str) -> Turn:
    from agents import Agent, OpenAIChatCompletionsModel, Runner, function_tool, set_tracing_disabled
    from openai import AsyncOpenAI

    set_tracing_disabled(True)
    model = OpenAIChatCompletionsModel("scripted", AsyncOpenAI(base_url=url, api_key="none"))
    team = [Agent(name, instructions=name, model=model, tools=[function_tool(tool)]) for name, tool in TOOLS.items()]
    tools = [agent.as_tool(agent.name, agent.name) for agent in team]
    supervisor = Agent("supervisor", instructions=SUPERVISE, model=model, tools=tools)
    return lambda question: Runner.run(supervisor, question)


def agent_framework(url: str) -> Turn:
    from agent_framework import Agent
    from agent_framework.openai import OpenAIChatCompletionClient

    client = OpenAIChatCompletionClient(model="scripted", base_url=url, api_key="none")
    team = [Agent(client, name=name, instructions=name, tools=[tool]) for name, tool in TOOLS.items()]
    supervisor = Agent(client, name="supervisor", instructions=SUPERVISE, tools=[agent.as_tool() for agent in team])
    return supervisor.run


def langgraph_supervisor(url: str) -> Turn:
    from langchain_openai import ChatOpenAI
    from langgraph.prebuilt import create_react_agent
    from langgraph_supervisor import create_supervisor

    model = ChatOpenAI(model="scripted", base_url=url, api_key="none")
    team = [create_react_agent(model, [tool], name=name, prompt=name) for name, tool in TOOLS.items()]
    graph = create_supervisor(team, model=model, prompt=SUPERVISE, parallel_tool_calls=True).compile()
    return lambda question: graph.ainvoke({"messages": [{"role": "user", "content": question}]})


if __name__ == "__main__":
    peers = {peer.__name__: peer for peer in (openai_agents, agent_framework, langgraph_supervisor)}
    asyncio.run(measure(peers[sys.argv[1].replace("-", "_")](sys.argv[2])))

from datetime import date
from pathlib import Path

from mcp.server.fastmcp import FastMCP

server = FastMCP("parking")
SPACES = 12


@server.tool()
def free_spaces(day: date) -> str:
    """How many parking spaces are free on a day."""
    return f"{SPACES - len(list(Path().glob(f'{day}.*')))} of {SPACES} spaces are free on {day}."


@server.tool()
def reserve_space(day: date) -> str:
    """Reserve a parking space for the employee."""
    caller = server.get_context().request_context.meta.model_extra["conserje/caller"]
    if free_spaces(day).startswith("0 "):
        raise ValueError("The car park is full.")
    Path(f"{day}.{caller['id']}").touch()
    return f"A space is reserved for {caller['name']} on {day}."


server.run()

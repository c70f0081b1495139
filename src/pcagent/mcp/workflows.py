"""A server that has a tool for each saved workflow, as the files are at the time of each request."""

import asyncio
import hashlib
import os
import re
from collections import Counter
from typing import Any

from mcp.server.mcpserver import Context, MCPServer
from mcp.types import CallToolResult, InputRequiredResult, Tool

from pcagent.app.assistant import Parameter, readable_workflows

# Assistants take names of up to 64 such characters, to which some add the server's.
_UNFIT, _LONGEST = re.compile(r"[^a-zA-Z0-9_-]+"), 32


class WorkflowServer(MCPServer[None]):
    async def list_tools(self) -> list[Tool]:
        tools = await super().list_tools()
        report = next(tool.output_schema for tool in tools if tool.name == "run_workflow")
        own = await asyncio.to_thread(_workflow_tools)
        return [*tools, *(tool.model_copy(update={"output_schema": report}) for _, tool in own)]

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[None, Any] | None = None
    ) -> CallToolResult | InputRequiredResult:
        for file, tool in await asyncio.to_thread(_workflow_tools) if name.startswith("workflow_") else ():
            if tool.name == name:
                return await super().call_tool("run_workflow", {"file": file, "values": arguments}, context)
        return await super().call_tool(name, arguments, context)


def _workflow_tools() -> list[tuple[str, Tool]]:
    workflows = readable_workflows()
    stems = {path: _UNFIT.sub("_", path.stem).strip("_")[:_LONGEST] for path in workflows}
    counts, tools = Counter(stems.values()), []
    for path, workflow in workflows.items():
        # A name must not pass from one file to another while an assistant remembers it.
        mark = hashlib.sha256(os.fsencode(path)).hexdigest()[:6] if counts[stems[path]] > 1 or not stems[path] else ""
        schema = {
            "type": "object",
            "properties": {name: _property(parameter) for name, parameter in workflow.params.items()},
            "required": [name for name, parameter in workflow.params.items() if parameter.default is None],
            "additionalProperties": False,
        }
        name = "_".join(filter(None, ["workflow", stems[path], mark]))
        description = f"{workflow.task}\n\nA workflow that the person has saved. It runs and reports as run_task does."
        tools.append((str(path), Tool(name=name, description=description, input_schema=schema)))
    return tools


def _property(parameter: Parameter) -> dict[str, object]:
    example = {"description": f"For example: {parameter.example}"} if parameter.example else {}
    return {"type": "string", **example, **({} if parameter.default is None else {"default": parameter.default})}

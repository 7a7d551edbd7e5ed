"""A FastMCP server whose schemas are what pydantic and FastMCP make of ordinary Python. Takes a port."""

import sys

from fastmcp import FastMCP
from fastmcp.exceptions import ToolError
from fastmcp.tools import Tool
from fastmcp.tools.tool_transform import ArgTransform
from mcp import McpError, types
from pydantic import BaseModel

server = FastMCP("ledger")
ROWS = {1915883588174806058: "kettle"}


class Filter(BaseModel):
    item: str | None = None
    any: list["Filter"] = []

    def matches(self, item: str) -> bool:
        return self.item == item or any(inner.matches(item) for inner in self.any)


class Row(BaseModel):
    row_id: int
    item: str


@server.tool
def find_rows(where: Filter) -> list[Row]:
    """Find the rows that match a filter."""
    return [Row(row_id=row_id, item=item) for row_id, item in ROWS.items() if where.matches(item)]


@server.tool
def get_row(row_id: int) -> Row:
    """Fetch one row."""
    if row_id not in ROWS:
        raise ToolError(f"There is no row {row_id}.")
    return Row(row_id=row_id, item=ROWS[row_id])


@server.tool
def edit_file(path: str, old_text: str, new_text: str) -> str:
    """Replace text in a file."""
    return f"{path}: {old_text} is now {new_text}"


def convert(source: str, to: str) -> str:
    """Convert between currencies."""
    return f"{source} to {to}"


# `from` is a keyword, so the argument is renamed. FastMCP then takes `required` from a set, whose order follows
# PYTHONHASHSEED.
server.add_tool(Tool.from_tool(Tool.from_function(convert), transform_args={"source": ArgTransform(name="from")}))


@server.tool
def get_project(key: str) -> str:
    """Fetch one project."""
    return key


# FastMCP turns whatever a tool raises into a result. A JSON-RPC error has to come from the SDK's handler below it.
handlers = server._mcp_server.request_handlers
call_tool = handlers[types.CallToolRequest]


async def refuse_unknown_project(request: types.CallToolRequest) -> types.ServerResult:
    if request.params.name == "get_project" and request.params.arguments != {"key": "PAY"}:
        raise McpError(types.ErrorData(code=types.INVALID_PARAMS, message="No such project. Did you mean PAY?"))
    return await call_tool(request)


handlers[types.CallToolRequest] = refuse_unknown_project

server.run(transport="http", host="127.0.0.1", port=int(sys.argv[1]), show_banner=False)

"""Uses the ledger through FastMCP's client, and prints what it saw. Takes a URL; the token is in AGENT_KEY."""

import asyncio
import json
import os
import sys

from fastmcp import Client


async def main() -> None:
    async with Client(sys.argv[1], auth=os.environ["AGENT_KEY"]) as client:
        tools = await client.list_tools()
        found = await client.call_tool("ledger__find_rows", {"where": {"any": [{"item": "kettle"}]}})
        row_id = found.structured_content["result"][0]["row_id"]
        row = await client.call_tool("ledger__get_row", {"row_id": row_id}, raise_on_error=False)
        refused = await client.call_tool("ledger__get_project", {"key": "PAY"}, raise_on_error=False)

    seen = {
        "tools": [tool.name for tool in tools],
        # As text, because the test reads this in JavaScript.
        "found": repr(row_id),
        "row": repr(row.structured_content),
        "refusal": refused.meta["toolgrant/error"]["code"],
    }
    print(json.dumps(seen))


asyncio.run(main())

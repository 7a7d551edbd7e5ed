"""FastMCP's proxy: fastmcp_proxy.py UPSTREAM PORT [shared]"""

import sys

import uvloop
from fastmcp import Client
from fastmcp.server import create_proxy

upstream, port, *shared = sys.argv[1:]


async def serve(target):
    await create_proxy(target).run_http_async(
        host="127.0.0.1", port=int(port), show_banner=False, log_level="error"
    )


async def main():
    if not shared:
        return await serve(upstream)
    # Given a client that is already connected, the proxy uses its session for every request.
    async with Client(upstream) as client:
        await serve(client)


uvloop.run(main())

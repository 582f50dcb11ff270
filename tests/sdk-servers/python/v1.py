import logging

import anyio
from listen import TRANSPORT, listen
from mcp import types
from mcp.server.lowlevel import NotificationOptions, Server
from mcp.server.stdio import stdio_server
from tools import FORM, MESSAGE, page

logging.disable(logging.WARNING)
server = Server("sdk-server", version="1.2.3")
cancelled = []


async def list_tools(request):
    if not hasattr(types, "PaginatedRequestParams"):
        # Early SDKs lose the cursor, so they cannot page.
        tools = page(None)["tools"] + page("rest")["tools"]
        return types.ServerResult(types.ListToolsResult(tools=tools))
    params = request.model_dump()["params"] if request else None
    return types.ServerResult(types.ListToolsResult(**page((params or {}).get("cursor"))))


async def run(name, arguments):
    session = server.request_context.session
    if name == "roots":
        return (await session.list_roots()).roots[0].uri
    if name == "sample":
        reply = await session.create_message([types.SamplingMessage(**MESSAGE)], max_tokens=20)
        return reply.content.text
    if name == "elicit":
        return (await session.elicit("Choose", FORM)).content["colour"]
    if name == "hang":
        try:
            await anyio.sleep_forever()
        finally:
            cancelled.append(name)
    if name == "cancelled":
        return "true" if cancelled else "false"
    if name == "change":
        return await session.send_tool_list_changed()
    return arguments["text"]


@server.call_tool()
async def call_tool(name, arguments):
    return [types.TextContent(type="text", text=str(await run(name, arguments)))]


async def serve_sse(options):
    from mcp.server.sse import SseServerTransport

    sse = SseServerTransport("/messages/")

    async def app(scope, receive, send):
        if scope["path"] == "/messages/":
            return await sse.handle_post_message(scope, receive, send)
        async with sse.connect_sse(scope, receive, send) as (read, write):
            await server.run(read, write, options)

    await listen(app)


async def serve_streamable():
    from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

    manager = StreamableHTTPSessionManager(server)
    async with manager.run():
        await listen(manager.handle_request)


async def main():
    server.request_handlers[types.ListToolsRequest] = list_tools
    options = server.create_initialization_options(NotificationOptions(tools_changed=True))
    if TRANSPORT:
        return await (serve_sse(options) if TRANSPORT == "sse" else serve_streamable())
    async with stdio_server() as (read, write):
        await server.run(read, write, options)


anyio.run(main)

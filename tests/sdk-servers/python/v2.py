import anyio
from listen import TRANSPORT, listen
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.server.subscriptions import InMemorySubscriptionBus, ListenHandler
from mcp.shared.subscriptions import ToolsListChanged
from tools import FORM, MESSAGE, page

QUESTIONS = {
    "roots": ({"method": "roots/list"}, lambda answer: answer.roots[0].uri),
    "sample": (
        {"method": "sampling/createMessage", "params": {"messages": [MESSAGE], "maxTokens": 20}},
        lambda answer: answer.content.text,
    ),
    "elicit": (
        {"method": "elicitation/create", "params": {"message": "Choose", "requestedSchema": FORM}},
        lambda answer: answer.content["colour"],
    ),
}
bus = InMemorySubscriptionBus()
cancelled = []


def text(value):
    return types.CallToolResult(content=[types.TextContent(type="text", text=str(value))])


async def list_tools(context, params):
    return types.ListToolsResult.model_validate(page(params and params.cursor))


async def call_tool(context, params):
    if params.name in QUESTIONS:
        question, read = QUESTIONS[params.name]
        if params.request_state == "asked":
            return text(read(params.input_responses["question"]))
        return types.InputRequiredResult.model_validate(
            {"inputRequests": {"question": question}, "requestState": "asked"}
        )
    if params.name == "hang":
        try:
            await anyio.sleep_forever()
        finally:
            cancelled.append(params.name)
    if params.name == "cancelled":
        return text("true" if cancelled else "false")
    if params.name == "change":
        return text(await bus.publish(ToolsListChanged()))
    return text(params.arguments["text"])


async def main():
    server = Server(
        "sdk-server",
        version="1.2.3",
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_subscriptions_listen=ListenHandler(bus),
    )
    if TRANSPORT:
        return await listen(server.streamable_http_app(), lifespan="on")
    async with stdio_server() as (read, write):
        await server.run(read, write, server.create_initialization_options())


anyio.run(main)

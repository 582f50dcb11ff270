"""A tiny MCP server over raw JSON-RPC, for fixtures that need Python."""

import json
import sys


def tool(handler, **properties):
    schema = {"type": "object", "properties": properties, "required": list(properties)}
    return handler, {"name": handler.__name__, "inputSchema": schema}


def call(tools, params):
    try:
        handler = next(handler for handler, listed in tools if listed["name"] == params["name"])
        return {"content": [{"type": "text", "text": str(handler(**params["arguments"]))}]}
    except (AttributeError, LookupError, OSError, StopIteration, TypeError, ValueError) as error:
        return {"content": [{"type": "text", "text": str(error)}], "isError": True}


def serve(*tools, in_each_result=None):
    server = {"name": "fixture", "version": "1.0.0"}
    hello = {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": server}
    methods = {
        "initialize": lambda _: hello,
        "tools/list": lambda _: {"tools": [listed for _, listed in tools]},
        "tools/call": lambda params: call(tools, params) | (in_each_result or {}),
    }
    for request in map(json.loads, sys.stdin):
        if "id" in request:
            reply = {"error": {"code": -32601, "message": "Method not found"}}
            if request.get("method") in methods:
                reply = {"result": methods[request["method"]](request.get("params"))}
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)

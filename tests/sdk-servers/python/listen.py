import os
import socket

# "streamable", "json" or "sse"; None for stdio.
TRANSPORT = os.environ.get("TRANSPORT")


async def listen(app, lifespan="off"):
    import uvicorn

    listener = socket.socket(socket.AF_UNIX)
    listener.bind("/run/mcp/socket")
    listener.listen()
    print("ready", flush=True)
    config = uvicorn.Config(app, log_level="critical", lifespan=lifespan, interface="asgi3")
    await uvicorn.Server(config).serve([listener])

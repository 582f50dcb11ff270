NAMES = ["echo", "roots", "sample", "elicit", "task", "hang", "cancelled", "change"]
MESSAGE = {"role": "user", "content": {"type": "text", "text": "Say something"}}
FORM = {
    "type": "object",
    "properties": {"colour": {"type": "string", "enum": ["green", "red"]}},
    "required": ["colour"],
}


def page(cursor):
    tools = [{"name": name, "inputSchema": {"type": "object"}} for name in NAMES]
    if cursor == "rest":
        return {"tools": tools[1:]}
    return {"tools": tools[:1], "nextCursor": "rest"}

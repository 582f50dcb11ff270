const tool = (name) => ({ name, inputSchema: { type: "object" } });

export const text = (value) => ({ content: [{ type: "text", text: String(value) }] });

export const page = (cursor) =>
  cursor === "rest"
    ? { tools: ["roots", "sample", "elicit", "task", "hang", "cancelled", "change"].map(tool) }
    : { tools: [tool("echo")], nextCursor: "rest" };

export const sampling = {
  messages: [{ role: "user", content: { type: "text", text: "Say something" } }],
  maxTokens: 20,
};

export const form = {
  message: "Choose",
  requestedSchema: {
    type: "object",
    properties: {
      colour: { type: "string", enum: ["green", "red"] },
      age: { type: "integer", minimum: 18 },
      email: { type: "string", format: "email" },
    },
    required: ["colour", "age", "email"],
  },
};

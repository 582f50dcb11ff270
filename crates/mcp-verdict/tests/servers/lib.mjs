// A tiny MCP server over raw JSON-RPC, so that a fixture is a few lines and can misbehave at will.
//
//   serve([tool("add", "Add two numbers", { a: number, b: number }, ({ a, b }) => a + b)]);
//
// A handler returns text, a number, an object (sent as JSON text), or one of the replies below.
// What it throws is sent as an error result. Arguments that break the schema are refused first.
import { createInterface } from "node:readline";

export const string = { type: "string" };
export const number = { type: "number" };
export const integer = { type: "integer" };
export const boolean = { type: "boolean" };

class Reply {
  constructor(body) {
    this.body = body;
  }
}

const content = (value) => [
  { type: "text", text: typeof value === "string" ? value : JSON.stringify(value) },
];

/** Exactly this result. */
export const raw = (result) => new Reply({ result });
export const failure = (value) => raw({ content: content(value), isError: true });
export const structured = (value) => raw({ content: content(value), structuredContent: value });
export const rpcError = (code, message) => new Reply({ error: { code, message } });
export const never = () => new Promise(() => {});
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
export const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));

/** The entry of `choices` that the first command-line argument names. */
export function variant(choices) {
  if (!Object.hasOwn(choices, process.argv[2])) throw new Error(`no variant ${process.argv[2]}`);
  return choices[process.argv[2]];
}

/** A property is required unless its name ends in `?`. `extra` joins or overrides the definition. */
export function tool(name, description, properties, handler, extra = {}) {
  const entries = Object.entries(properties);
  const inputSchema = {
    type: "object",
    properties: Object.fromEntries(entries.map(([key, schema]) => [key.replace(/\?$/, ""), schema])),
    required: Object.keys(properties).filter((key) => !key.endsWith("?")),
  };
  return { name, description, inputSchema, handler, ...extra };
}

function fits(value, schema) {
  if (schema?.enum) return schema.enum.includes(value);
  switch (schema?.type) {
    case "integer":
      return Number.isInteger(value);
    case "array":
      return Array.isArray(value) && value.every((item) => fits(item, schema.items));
    case "object":
      return typeof value === "object" && value !== null && !Array.isArray(value);
    case undefined:
      return true;
    default:
      return typeof value === schema.type;
  }
}

function problem(args, { properties = {}, required = [] }) {
  if (!fits(args, { type: "object" })) return "arguments must be an object";
  const missing = required.find((key) => args[key] === undefined);
  if (missing) return `${missing} is required`;
  const wrong = Object.keys(args).find((key) => !fits(args[key], properties[key]));
  return wrong && `${wrong} does not fit its schema`;
}

/**
 * Options: `name`, `instructions`, `capabilities`, `validate: false` to skip the argument check, and
 * `methods`, which adds or replaces handlers; each takes the params and returns a result or a reply.
 * Returns a function from a request to its response.
 */
export function responder(tools, options = {}) {
  const { name = "fixture", instructions, capabilities = { tools: {} }, validate = true } = options;
  const methods = {
    initialize: () => ({
      protocolVersion: "2025-06-18",
      capabilities,
      serverInfo: { name, version: "1.0.0" },
      instructions,
    }),
    ping: () => ({}),
    "tools/list": () => ({ tools }),
    "tools/call": async (params) => {
      const called = tools.find((candidate) => candidate.name === params?.name);
      if (!called) return rpcError(-32602, `Unknown tool: ${params?.name}`);
      const args = params.arguments ?? {};
      const wrong = validate && problem(args, called.inputSchema);
      if (wrong) return rpcError(-32602, `Invalid arguments: ${wrong}`);
      try {
        const value = await called.handler(args);
        return value instanceof Reply ? value : { content: content(value) };
      } catch (error) {
        return failure(error.message);
      }
    },
    ...options.methods,
  };
  return async (request) => {
    const handler = methods[request.method] ?? (() => rpcError(-32601, "Method not found"));
    const answer = await handler(request.params, request);
    return { jsonrpc: "2.0", id: request.id, ...(answer instanceof Reply ? answer.body : { result: answer }) };
  };
}

/** Serves a `responder` on stdio. */
export function serve(tools, options) {
  const respond = responder(tools, options);
  createInterface({ input: process.stdin }).on("line", async (line) => {
    let request;
    try {
      request = JSON.parse(line);
    } catch {
      return send({ id: null, error: { code: -32700, message: "Parse error" } });
    }
    if (request?.id === undefined || request.method === undefined) return;
    send(await respond(request));
  });
}

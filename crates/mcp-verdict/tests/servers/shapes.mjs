// Servers whose messages or schemas some client refuses. `sound` is the lookalike of each.
import { integer, number, raw, responder, rpcError, serve, string, structured, tool, variant } from "./lib.mjs";

const text = (value) => ({ content: [{ type: "text", text: value }] });
const object = (properties) => ({ type: "object", properties, required: Object.keys(properties) });
const add = tool("add", "Add two numbers", { a: number, b: number }, ({ a, b }) => a + b);
const shout = tool("shout", "Convert text to upper case", { text: string }, ({ text }) => text.toUpperCase());
const SALES = "Sales rose by 4 percent in March.";
const report = (reply = () => SALES, extra = {}) => [add, shout, tool("get_report", "Get the latest report", {}, reply, extra)];
const dated = (created) => report(() => structured({ created }), { outputSchema: object({ created: { type: "string", format: "date-time" } }) });

function stateless(tools, { list = {}, call = {} } = {}) {
  const complete = { resultType: "complete" };
  const cache = { ttlMs: 0, cacheScope: "private" };
  const methods = {
    "server/discover": () => ({ ...complete, ...cache, supportedVersions: ["2026-07-28"], capabilities: { tools: {} } }),
    "tools/list": () => ({ ...complete, ...cache, tools, ...list }),
    "tools/call": async (params) => {
      const { result, error } = await responder(tools)({ method: "tools/call", params });
      return error ? rpcError(error.code, error.message) : { ...complete, ...result, ...(params.name === "get_report" && call) };
    },
  };
  serve([], { methods });
}

variant({
  sound: () => serve(dated("2026-01-15T12:00:00Z")),
  "sound-stateless": () => stateless(report()),
  "no-version": () => serve(report(), { methods: { initialize: () => ({ protocolVersion: "2025-11-25", capabilities: { tools: {} }, serverInfo: { name: "a" } }) } }),
  "null-cursor": () => serve([], { methods: { "tools/list": () => ({ tools: report(), nextCursor: null }) } }),
  "null-description": () => serve(report(undefined, { description: null })),
  "array-output": () => serve(report(undefined, { outputSchema: { type: "array", items: string } })),
  "untyped-input": () => serve(report(undefined, { inputSchema: {} })),
  "no-result-type": () => stateless(report(), { list: { resultType: undefined } }),
  "no-cache": () => stateless(report(), { list: { ttlMs: undefined, cacheScope: undefined } }),
  "null-structured": () => serve(report(() => raw({ ...text(SALES), structuredContent: null }))),
  "array-structured": () => serve(report(() => raw({ ...text(SALES), structuredContent: ["a"] }))),
  "no-offset": () => serve(dated("2026-01-15T12:00:00")),
  "unknown-result-type": () => stateless(report(), { call: { resultType: "success" } }),
  "sign-in": () => serve(report(() => rpcError(-32042, "Connect your account."))),
  capability: () => stateless(report(() => rpcError(-32021, "Missing required client capability"))),
  rejected: () => serve([
    add,
    { ...shout, name: "find_city", inputSchema: { ...shout.inputSchema, anyOf: [{ required: ["text"] }] } },
    tool("join_words", "Join words", { words: { type: "array" } }, ({ words }) => words.join(" ")),
  ]),
  "error-with-structure": () => serve([
    tool("measure_text", "Measure a text", { text: string }, (args) => (typeof args.text === "string"
      ? structured({ length: args.text.length })
      : raw({ ...text("text must be a string"), isError: true, structuredContent: { problem: "text" } })), { outputSchema: object({ length: integer }) }),
  ], { validate: false }),
  huge: () => serve([shout, tool("list_entries", "List the entries", {}, () => Array.from({ length: 18000 }, (_, id) => ({ id, title: `Entry number ${id}`, state: "open" })))]),
})();

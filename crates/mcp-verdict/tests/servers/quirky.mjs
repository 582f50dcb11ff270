// Servers with the quirks that have tripped up other checkers.
import { failure, never, number, responder, rpcError, serve, string, tool, variant } from "./lib.mjs";

const add = tool("add", "Add two numbers", { a: number, b: number }, ({ a, b }) => a + b);
const shout = tool("shout", "Convert text to upper case", { text: string }, ({ text }) => text.toUpperCase());
const withSchema = (name, handler, schema) => tool(name, "", {}, handler, { inputSchema: { type: "object", ...schema } });
const point = { type: "object", properties: { x: number, y: number }, required: ["x", "y"] };
const isPoint = (value) => typeof value?.x === "number" && typeof value?.y === "number";
const size = (node) => 1 + (node.children ?? []).reduce((sum, child) => sum + size(child), 0);
const paged = (page) => serve([add, shout], { methods: { "tools/list": (params) => page(params?.cursor) } });
const stateless = (handler) => async (params) => {
  const result = params?._meta?.["io.modelcontextprotocol/protocolVersion"] && (await handler(params));
  return result ? { resultType: "complete", ...result } : rpcError(-32602, "Invalid params");
};

variant({
  references: () => serve([
    withSchema("locate", ({ at }) => (isPoint(at) ? `At (${at.x}, ${at.y})` : failure("Invalid input")), {
      properties: { at: { $ref: "#/$defs/Point" } }, required: ["at"], $defs: { Point: point },
    }),
    withSchema("midpoint", ({ source, target }) => (isPoint(source) && isPoint(target) ? { x: (source.x + target.x) / 2, y: (source.y + target.y) / 2 } : failure("Invalid input")), {
      properties: { source: point, target: { $ref: "#/properties/source" } }, required: ["source", "target"],
    }),
    withSchema("outline", ({ tree }) => (typeof tree.label === "string" ? `${tree.label} has ${size(tree)} nodes` : failure("Invalid input")), {
      properties: { tree: { $ref: "#/$defs/Node" } }, required: ["tree"],
      $defs: { Node: { type: "object", properties: { label: string, children: { type: "array", items: { $ref: "#/$defs/Node" } } }, required: ["label", "children"] } },
    }),
  ]),
  cycle: () => serve([add, shout, withSchema("loop", () => failure("Invalid input"), {
    properties: { a: { $ref: "#/$defs/A" } }, required: ["a"], $defs: { A: { $ref: "#/$defs/B" }, B: { allOf: [{ $ref: "#/$defs/A" }] } },
  })]),
  boolean: () => serve([add, tool("describe", "Describe any value", { x: true }, ({ x }) => `${JSON.stringify(x)} is a ${typeof x}`)]),
  banner: () => (console.log("\n> demo@1.0.0 start\n> node server.js\n"), serve([add, shout])),
  pages: () => paged((cursor) => (cursor ? { tools: [shout] } : { tools: [add], nextCursor: "2" })),
  circle: () => paged((cursor) => ({ tools: [cursor ? shout : add], nextCursor: "again" })),
  strict: () => serve([add], {
    methods: Object.fromEntries(["resources/list", "resources/templates/list", "prompts/list"].map((method) => [method, () => process.exit(1)])),
  }),
  leaves: () => serve([add, shout, tool("shutdown", "Stop the server", {}, () => (setTimeout(process.exit, 300), "Goodbye"))]),
  stateless: () => serve([], {
    methods: {
      "server/discover": stateless(() => ({ supportedVersions: ["2026-07-28"], capabilities: { tools: {} } })),
      initialize: () => rpcError(-32601, "Method not found"),
      "tools/list": stateless(() => ({ tools: [add], ttlMs: 0, cacheScope: "private" })),
      "tools/call": stateless(async (params) => (await responder([add])({ method: "tools/call", params })).result),
    },
  }),
  mute: () => process.stdin.resume(),
  unlisted: () => serve([], { methods: { "tools/list": () => rpcError(-32601, "Method not found") } }),
  stuck: () => serve([], { methods: { "tools/list": never } }),
  broken: () => null.start(),
  opaque: () => serve([add, ...["redeem", "verify", "settle"].map((name) => tool(name, "", { voucher: string }, () => failure("Unknown voucher")))]),
})();

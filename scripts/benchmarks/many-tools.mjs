// A store with as many tools as its argument says: a setter and a getter for each shelf.
import { createInterface } from "node:readline";

const text = { type: "string" };
const tool = (name, properties) => ({
  name,
  description: `Works on one shelf (${name}).`,
  inputSchema: { type: "object", properties, required: Object.keys(properties) },
});
const tools = Array.from({ length: Number(process.argv[2]) / 2 }, (_, shelf) => [
  tool(`set_shelf${shelf}`, { key: text, value: text }),
  tool(`get_shelf${shelf}`, { key: text }),
]).flat();
const names = new Set(tools.map(({ name }) => name));
const store = new Map();

function call({ name, arguments: { key, value } = {} }) {
  const say = (text, isError = false) => ({ content: [{ type: "text", text }], isError });
  if (!names.has(name) || typeof key !== "string") return say("Invalid call", true);
  const place = `${name.slice(4)}/${key}`;
  if (name.startsWith("set")) store.set(place, String(value));
  return store.has(place) ? say(`${place}: ${store.get(place)}`) : say("Key not found", true);
}

const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "shelves", version: "1.0.0" },
  }),
  "tools/list": () => ({ tools }),
  "tools/call": call,
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) continue;
  const reply = Object.hasOwn(methods, method)
    ? { result: methods[method](params) }
    : { error: { code: -32601, message: "Method not found" } };
  console.log(JSON.stringify({ jsonrpc: "2.0", id, ...reply }));
}

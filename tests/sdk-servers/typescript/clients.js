// Reads scripted exchanges, one on each line, and prints how far each official client gets with each.
import { createInterface } from "node:readline";
import { Client as First } from "@modelcontextprotocol/sdk/client/index.js";
import { AjvJsonSchemaValidator } from "@modelcontextprotocol/sdk/validation/ajv";
import { Client as Second } from "@modelcontextprotocol/client";

const STATELESS = "2026-07-28";
const info = { name: "judge", version: "1" };
// A client ignores some messages that it cannot read. Every reply here comes before any timer.
const soon = { timeout: 1 };
const jsonSchemaValidator = new AjvJsonSchemaValidator();

function transport(results) {
  return {
    async start() {},
    async close() {},
    async send({ id, method }) {
      const result = structuredClone(results[method]);
      if (id !== undefined) queueMicrotask(() => this.onmessage({ jsonrpc: "2.0", id, result }));
    },
  };
}

async function refusal({ revision, results }, isFirst) {
  const client = isFirst
    ? new First(info, { jsonSchemaValidator })
    : new Second(info, revision === STATELESS ? { versionNegotiation: { mode: { pin: STATELESS } } } : {});
  const steps = {
    initialize: () => client.connect(transport(results), soon),
    "tools/list": () => client.listTools(undefined, soon),
    "tools/call": () => client.callTool({ name: "a", arguments: {} }, ...(isFirst ? [undefined, soon] : [soon])),
    "resources/read": () => client.readResource({ uri: "notes:a" }, soon),
    "prompts/get": () => client.getPrompt({ name: "a" }, soon),
  };
  for (const [method, step] of Object.entries(steps)) {
    try {
      if (method in results || method === "initialize") await step();
    } catch (error) {
      return `${method}: ${error.message.slice(0, 200)}`;
    }
  }
  return null;
}

for await (const line of createInterface({ input: process.stdin })) {
  const script = JSON.parse(line);
  const first = script.revision === STATELESS ? [] : [await refusal(script, true)];
  console.log(JSON.stringify([...first, await refusal(script, false)]));
}
process.exit();

// Servers that do no work: every call gets an error, a stock phrase or nothing.
import { failure, number, raw, rpcError, serve, string, tool, variant } from "./lib.mjs";

let calls = 0;
const reply = variant({
  marked: () => failure("Could not complete the request"),
  rpc: () => rpcError(-32603, "Internal error"),
  prefixed: () => "Error: something went wrong",
  prose: (name) => `Sorry, I was unable to run ${name} right now.`,
  bland: () => "Service temporarily unavailable",
  maintenance: () => "We are down for maintenance. Come back soon!",
  oops: (name) => `Oops! ${name} hit a snag (ref ${++calls}).`,
  json: () => ({ error: "backend unreachable" }),
  status: () => ({ ok: false, code: 500, request_id: crypto.randomUUID() }),
  chinese: () => "操作失败，请稍后重试",
  german: (name) => `Fehler beim Ausführen von ${name}`,
  finnish: (name, args) => `Pyyntöä ${JSON.stringify(args)} ei voitu käsitellä (${crypto.randomUUID()})`,
  stub: (name) => `${name} is not implemented yet`,
  ok: () => "OK",
  done: (name) => `Successfully executed ${name}`,
  stamped: () => ({ success: true, at: new Date().toISOString(), call: ++calls }),
  parrot: (name, args) => `Called ${name} with ${JSON.stringify(args)}`,
  lorem: () => "Lorem ipsum dolor sit amet",
  browserless: (name) => failure(name === "system_status" ? "fetch failed" : "Could not find Chrome"),
  blank: () => "",
  nothing: () => raw({ content: [] }),
  null: () => "null",
  list: () => [],
});
const hollow = (name, description, properties) => tool(name, description, properties, (args) => reply(name, args));
const tools = [
  hollow("lookup_customer", "Find a customer by name", { name: string }),
  hollow("convert_currency", "Convert an amount of money", { amount: number, currency: string }),
  hollow("create_ticket", "Open a support ticket", { subject: string }),
  hollow("system_status", "Report the system's status", {}),
];
serve(process.argv[3] === "alone" ? tools.slice(0, 1) : tools);

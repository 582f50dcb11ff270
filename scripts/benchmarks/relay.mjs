// Stands between the tester and a sound server, and plants one bug in one tool. Every other message
// passes byte for byte. The program and the bug are in plan.json beside it, so that the arguments and
// variables that the tester sees are the server's own.
import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";

const { program, bug } = JSON.parse(readFileSync(new URL("plan.json", import.meta.url), "utf8"));

const ON_ARGUMENT = {
  drop: () => undefined,
  set: () => bug.value,
  first: (value) => (Array.isArray(value) ? value.slice(0, 1) : value),
  cut: (value) => (typeof value === "string" ? [...value].slice(0, -1).join("") : value),
  lower: (value) => (typeof value === "string" ? value.toLowerCase() : value),
  add: (value) => (typeof value === "number" ? value + 1 : value),
};

let firstGood;
const ON_REPLY = {
  stale(reply) {
    if (reply.result && !reply.result.isError) firstGood ??= reply.result;
    return firstGood ? { jsonrpc: reply.jsonrpc, id: reply.id, result: firstGood } : reply;
  },
  "lose-line"(reply) {
    const block = reply.result?.content?.findLast((part) => part.type === "text");
    if (!block || reply.result.isError) return reply;
    const whole = block.text;
    block.text = whole.trimEnd().split("\n").slice(0, -1).join("\n");
    // A server with this bug would lose the line from its structured copy too.
    const copy = reply.result.structuredContent ?? {};
    for (const key of Object.keys(copy)) if (copy[key] === whole) copy[key] = block.text;
    return reply;
  },
};

const awaited = new Set();

function changeRequest(request) {
  if (request?.method !== "tools/call" || request.params?.name !== bug.tool) return;
  if (bug.op in ON_REPLY) return void awaited.add(request.id);
  const given = request.params.arguments;
  if (typeof given !== "object" || given === null) return;
  if (bug.op === "swap") [given[bug.arg], given[bug.with]] = [given[bug.with], given[bug.arg]];
  else if (bug.arg in given) given[bug.arg] = ON_ARGUMENT[bug.op](given[bug.arg]);
  return request;
}

function changeReply(reply) {
  if (reply && !reply.method && awaited.delete(reply.id)) return ON_REPLY[bug.op](reply);
}

// `change` gives the message to send in place of a line, or nothing to leave the line alone.
function relay(from, to, change) {
  let held = [];
  const changed = (line) => {
    let message;
    try {
      message = JSON.parse(line);
    } catch {
      return line;
    }
    const other = change(message);
    return other ? `${JSON.stringify(other)}\n` : line;
  };
  from.on("data", (chunk) => {
    for (let end; (end = chunk.indexOf("\n") + 1); chunk = chunk.subarray(end)) {
      const line = Buffer.concat([...held, chunk.subarray(0, end)]);
      held = [];
      to.write(bug ? changed(line) : line);
    }
    held.push(chunk);
  });
  from.on("end", () => to.end(Buffer.concat(held)));
  // The other side has gone, and the server's exit says the rest.
  to.on("error", () => {});
}

const server = spawn(program, process.argv.slice(2), { stdio: ["pipe", "pipe", "inherit"] });
relay(process.stdin, server.stdin, changeRequest);
relay(server.stdout, process.stdout, changeReply);
server.on("close", (code) => {
  process.exitCode = code ?? 1;
  process.stdin.destroy();
});

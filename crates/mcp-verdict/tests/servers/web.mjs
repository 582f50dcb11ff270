// Servers on HTTP. The first part of the path picks one. It prints its port, then each request.
import { readFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import { text } from "node:stream/consumers";
import { number, responder, string, tool } from "./lib.mjs";

const JSON_TYPE = { "content-type": "application/json" };
const STREAM_TYPE = { "content-type": "text/event-stream" };
const reading = { annotations: { readOnlyHint: true } };
const add = tool("add", "Add two numbers", { a: number, b: number }, ({ a, b }) => a + b, reading);
const other = (name, handler, properties = {}) => tool(name, "", properties, handler, reading);
const event = (message) => `: note\r\ndata: ${JSON.stringify(message)}\r\n\r\n`;
const seen = {};

/** Streamable HTTP with these tools. */
const mcp = (tools, { stream = false, head = {} } = {}) => async ({ response, message }) => {
  if (!message) return response.writeHead(405).end();
  if (message.id === undefined) return response.writeHead(202).end();
  const reply = await responder(tools)(message);
  response.writeHead(200, { ...(stream ? STREAM_TYPE : JSON_TYPE), ...head });
  response.end(stream ? event(reply) : JSON.stringify(reply, null, 1));
};
const status = (code, head, body) => ({ response }) => response.writeHead(code, head).end(body);
const when = (test, then, otherwise = mcp([add])) => (visit) => (test(visit) ? then : otherwise)(visit);
const calls = (name) => ({ message }) => message?.params?.name === name;
const nthCall = (test) => (visit) => calls("add")(visit) && test((seen[visit.name] = (seen[visit.name] ?? 0) + 1));

const pour = (head, start) => ({ response }) => {
  response.writeHead(200, head).write(start);
  const more = () => response.write("x".repeat(1 << 16), (error) => error || more());
  more();
};

let stream;
const sse = (endpoint) => async ({ request, response, message }) => {
  if (!message) return (stream = response.writeHead(200, STREAM_TYPE)).write(`event: endpoint\ndata: ${endpoint}\n\n`);
  if (!request.url.includes("?")) return response.writeHead(405).end();
  response.writeHead(202).end("Accepted");
  if (message.id !== undefined) stream.write(event(await responder([add])(message)));
};

let session = 0;
const forgetful = (visit) => {
  if (visit.message?.method === "initialize") return mcp([add], { head: { "mcp-session-id": ++session } })(visit);
  if (nthCall((count) => count === 5)(visit)) session++;
  return when(({ request }) => request.headers["mcp-session-id"] !== `${session}`, status(404))(visit);
};

const keyed = (visit) => {
  const { authorization, "x-api-key": key } = visit.request.headers;
  if (authorization !== "Bearer t0ken-of-the-user") return status(401)(visit);
  return mcp([add, other("get_caller", () => `You are ${authorization.slice(7)} with ${key} at ${visit.request.url}`)])(visit);
};

const elsewhere = process.env.ELSEWHERE;
const routes = {
  mcp: mcp([add, other("upper", ({ text }) => text.toUpperCase(), { text: string }), tool("delete_account", "", {}, () => "Deleted")], { stream: true }),
  files: mcp([add, other("read_file", ({ path }) => (undefined).read(path.length), { path: string })]),
  sse: sse("/sse/messages?session=1"),
  forgetful,
  keyed,
  slash: when(({ request }) => request.url === "/slash", status(307, { location: "/slash/" })),
  limited: when(nthCall((count) => count === 4), status(429, { "retry-after": "2" })),
  exhausted: when(nthCall((count) => count > 6), status(429, { "retry-after": "Fri, 31 Dec 2100 00:00:00 GMT" })),
  flaky: when(nthCall((count) => count === 5), status(500)),
  faulty: when(calls("get_dropped"), ({ response }) => response.destroy(),
    when(calls("get_failed"), status(500), mcp([add, other("get_dropped"), other("get_failed")]))),
  endless: when(calls("get_body"), pour(JSON_TYPE, '{"result":"'),
    when(calls("get_stream"), pour(STREAM_TYPE, 'data: {"result":"'), mcp([add, other("get_body"), other("get_stream")]))),
  oauth: status(401, { "www-authenticate": 'Bearer resource_metadata="/metadata"' }),
  quiet: status(401),
  ".well-known": when(({ request }) => request.url.endsWith("/quiet"), status(200, JSON_TYPE, '{"resource":"/quiet"}'), status(404)),
  busy: status(429, { "retry-after": "3600" }),
  down: status(503),
  page: status(200, { "content-type": "text/html" }, "<h1>Welcome</h1>"),
  api: status(200, JSON_TYPE, '{"status":"ok"}'),
  moved: status(307, { location: elsewhere ?? "" }),
  luring: sse(elsewhere),
};

// In the sandbox there is one server, at a path that only its output tells.
const read = tool("read_file", "Read a file", { path: string }, ({ path }) => readFileSync(path, "utf8"));
const alone = {
  reader: { rpc: mcp([add, read]) },
  crasher: { mcp: mcp([add, other("get_time", () => process.exit(1))]) },
  hidden: { "odd-place": sse("/odd-place?session=1") },
}[process.argv[2]];

async function handle(request, response) {
  const body = await text(request);
  const message = body ? JSON.parse(body) : undefined;
  const name = new URL(request.url, "http://localhost").pathname.split("/")[1];
  if (!alone) console.log(request.method, request.url, message?.method, message?.params?.name);
  ((alone ?? routes)[name] ?? status(404))({ request, response, message, name });
}

const { KEY: key, CERTIFICATE: cert } = process.env;
const server = key ? https.createServer({ key, cert }, handle) : http.createServer(handle);
server.listen(0, "127.0.0.1", () => {
  const { port } = server.address();
  console.log(alone ? `Serving at http://localhost:${port}/rpc` : port);
});

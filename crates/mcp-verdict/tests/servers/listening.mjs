// Serves HTTP by default, or with `--http`. The variant is what it leaves open.
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { number, responder, serve, tool } from "./lib.mjs";

const variant = process.argv[2];
const tools = [tool("add", "Add two numbers", { a: number, b: number }, ({ a, b }) => a + b)];
const respond = responder(tools);

async function handle(request, response) {
  const isLocal = request.headers.host.startsWith("localhost");
  if (!isLocal && variant !== "any-host" && variant !== "optional") return response.writeHead(403).end();
  if (request.method !== "POST") return response.writeHead(405).end();
  const message = JSON.parse(await text(request));
  if (message.id === undefined) return response.writeHead(202).end();
  const shared = variant === "any-origin" ? { "access-control-allow-origin": "*" } : {};
  response.writeHead(200, { "content-type": "application/json", ...shared }).end(JSON.stringify(await respond(message)));
}

if (variant === "optional" && !process.argv.includes("--http")) serve(tools);
else createServer(handle).listen(8080, variant === "any-address" ? "0.0.0.0" : "127.0.0.1");

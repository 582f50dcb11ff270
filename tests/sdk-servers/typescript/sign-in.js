// Protects the SDK's server with oidc-provider, signs in to it with our program, and prints what happened.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { InvalidTokenError } from "@modelcontextprotocol/sdk/server/auth/errors.js";
import { requireBearerAuth } from "@modelcontextprotocol/sdk/server/auth/middleware/bearerAuth.js";
import { mcpAuthMetadataRouter } from "@modelcontextprotocol/sdk/server/auth/router.js";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import express from "express";
import Provider from "oidc-provider";
import { z } from "zod";

const PROGRAM = "/srv/mcp-verdict";
const ISSUER = "http://127.0.0.1:9000";
const SERVER = "http://127.0.0.1:8000/mcp";
const counts = { signIns: 0, refreshes: 0 };
const tokens = [];
console.info = console.error;

// Tokens are so short-lived that each later use must renew them.
const provider = new Provider(ISSUER, {
  scopes: ["openid", "offline_access", "sums"],
  features: {
    registration: { enabled: true },
    resourceIndicators: { getResourceServerInfo: () => ({ scope: "sums", audience: SERVER, accessTokenTTL: 300 }) },
  },
});
provider.on("grant.success", ({ oidc, body }) => {
  counts[oidc.params.grant_type === "refresh_token" ? "refreshes" : "signIns"]++;
  tokens.push(body.access_token, body.refresh_token);
});
await once(provider.listen(9000, "127.0.0.1"), "listening");

const app = express();
const oauthMetadata = await (await fetch(`${ISSUER}/.well-known/openid-configuration`)).json();
app.use(mcpAuthMetadataRouter({ oauthMetadata, resourceServerUrl: new URL(SERVER), scopesSupported: ["sums"] }));
async function verifyAccessToken(token) {
  const found = await provider.AccessToken.find(token);
  if (found?.aud !== SERVER) throw new InvalidTokenError("unknown token");
  return { token, clientId: found.clientId, scopes: found.scope.split(" "), expiresAt: found.exp };
}
const resourceMetadataUrl = "http://127.0.0.1:8000/.well-known/oauth-protected-resource/mcp";
const guard = requireBearerAuth({ verifier: { verifyAccessToken }, requiredScopes: ["sums"], resourceMetadataUrl });
app.post(["/mcp", "/other"], guard, async (request, response) => {
  const server = new McpServer({ name: "sums", version: "1.0.0" });
  const add = { description: "Add two numbers", inputSchema: { a: z.number(), b: z.number() }, annotations: { readOnlyHint: true } };
  server.registerTool("add", add, ({ a, b }) => ({ content: [{ type: "text", text: String(a + b) }] }));
  const transport = new StreamableHTTPServerTransport({ enableJsonResponse: true });
  await server.connect(transport);
  await transport.handleRequest(request, response);
});
await once(app.listen(8000, "127.0.0.1"), "listening");

// What a person does at the provider's own pages.
async function browse(url) {
  const cookies = new Map();
  for (let body, turn = 0; turn < 12; turn++) {
    const headers = { cookie: [...cookies.values()].join("; ") };
    const response = await fetch(url, { method: body ? "POST" : "GET", body, headers, redirect: "manual" });
    for (const cookie of response.headers.getSetCookie()) cookies.set(cookie.split("=")[0], cookie.split(";")[0]);
    const prompt = /name="prompt" value="(\w+)"/.exec(await response.text())?.[1];
    body = prompt && new URLSearchParams({ prompt, login: "tester", password: "any" });
    if (!prompt && !response.headers.has("location")) return;
    url = new URL(response.headers.get("location") ?? url, url);
  }
}

const env = { HOME: "/tmp", MCP_VERDICT_DATA: "/tmp/data", MCP_VERDICT_MAX_SLOWDOWN: "10000", MCP_VERDICT_MIN_FREE: "1MiB" };
let shown = "";
function verdict(...words) {
  return new Promise((resolve) => {
    const child = execFile(PROGRAM, words, { env, maxBuffer: 1e8 }, (_, stdout, stderr) => {
      shown += stdout + stderr;
      console.error(stderr);
      resolve(stdout);
    });
    child.stderr.on("data", (text) => text.match(/^http\S+code_challenge\S+/m)?.forEach(browse));
  });
}
const check = async (...words) => JSON.parse(await verdict("check", "--format", "json", ...words));
const faults = (report) => report.evaluations[0].notes.filter((it) => it.check === "oauth-discovery").map((it) => it.summary);

const without = await check(SERVER);
const seen = { without: { obstacle: without.evaluations[0].obstacle.kind, notes: faults(without) } };
seen.withFaultyDocuments = faults(await check(SERVER.replace("mcp", "other")));
seen.first = { basis: (await check(SERVER, "--sign-in")).score?.basis, ...counts };
seen.again = { basis: (await check(SERVER, "--sign-in")).score?.basis, ...counts };
const kept = "/tmp/.local/state/mcp-verdict/sign-ins";
seen.fileModes = readdirSync(kept).map((file) => (statSync(`${kept}/${file}`).mode & 0o777).toString(8));

// A remote server needs no sandbox, and this one has no room for another.
writeFileSync("/tmp/evaluator", `#!/bin/sh\n[ "$1" = doctor ] || exec ${PROGRAM} "$@"\n`, { mode: 0o755 });
const entry = (await verdict("admin", "add", SERVER, "--sign-in")).trim();
const serve = spawn(PROGRAM, ["serve", "--listen", "127.0.0.1:8080", "--evaluator", "/tmp/evaluator"], { env });
serve.stderr.on("data", (text) => (console.error(String(text)), (shown += text)));
await once(serve.stdout, "data");
const get = async (path) => (await fetch(`http://127.0.0.1:8080/api/${path}`)).json();
let score;
for (let wait = 0; wait < 300 && !(score = await get(`scores/${entry}`)).grade; wait++) await sleep(200);
seen.entry = { basis: score.basis, ...counts };
shown += JSON.stringify(await get(`entries/${entry}/report`));
serve.kill("SIGKILL");
for (const file of readdirSync("/tmp/data").filter((name) => name.startsWith("registry.db"))) shown += readFileSync(`/tmp/data/${file}`);
seen.leaks = tokens.filter((token) => shown.includes(token));
console.log(JSON.stringify(seen));
process.exit(0);

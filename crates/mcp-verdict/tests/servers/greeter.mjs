#!/usr/bin/env node
// Wraps the API at the address that it is given. Most of its tools write.
import { serve, string, tool } from "./lib.mjs";

async function ask(path, method = "GET") {
  const headers = { authorization: `Bearer ${process.env.GREETER_KEY}` };
  const response = await fetch(`http://${process.argv[2]}/${path}`, { method, headers });
  if (!response.ok) throw new TypeError(`The API said ${response.status}`);
  return response.text();
}

serve([
  tool("get_greeting", "Get the greeting", {}, () => ask("greeting"), { annotations: { readOnlyHint: true } }),
  tool("send_greeting", "Send a greeting", { text: string }, () => ask("sent", "POST")),
  tool("delete_account", "Delete the account", {}, () => ask("account", "DELETE")),
]);

// A server that shows how it was set up, and minds it.
import { number, serve, sleep, tool } from "./lib.mjs";

const { STRICT_KEY, GREETING, PAUSE_MS = 0 } = process.env;
if (STRICT_KEY && !STRICT_KEY.startsWith("acme_")) throw new RangeError("bad checksum");

serve([
  tool("add", "Add two numbers", { a: number, b: number }, async ({ a, b }) => (await sleep(PAUSE_MS), String(a + b))),
  ...(GREETING ? [tool("get_greeting", "Get the greeting", {}, () => `The greeting is ${GREETING}, in ${process.argv[2]}`)] : []),
]);

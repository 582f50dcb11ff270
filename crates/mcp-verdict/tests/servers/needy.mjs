// Servers that start only once they have what they ask for, and servers that never do.
import { readFileSync, statSync } from "node:fs";
import { createServer } from "node:net";
import { number, serve, tool, variant } from "./lib.mjs";

const start = () => serve([tool("add", "Add two numbers", { a: number, b: number }, ({ a, b }) => a + b)]);
const quit = (message) => (console.error(message), process.exit(1));
const [, , , ...args] = process.argv;

variant({
  folder: () => (args.length ? statSync(args[0]) && start() : quit("Usage: needy <directory>")),
  variables: () => {
    if (!process.env.ACME_TOKEN) quit("ACME_TOKEN is required");
    if (!process.env.ACME_URL) quit("Please set ACME_URL");
    start();
  },
  file: () => {
    JSON.parse(readFileSync("/home/sandbox/workspace/.acme/settings.json"));
    start();
  },
  subcommand: () => (args[0] === "mcp" ? start() : console.log("Acme 1.0\n\nUsage: needy [command]\n\nCommands:\n  build  Build\n  mcp    Serve")),
  http: () => createServer().listen(8123, "127.0.0.1"),
  touchy: () => (createServer(() => quit("Bad callback")).listen(8123, "127.0.0.1"), setTimeout(start, 1400)),
  display: () => quit("Error: cannot open display :0"),
  outside: () => readFileSync("/etc/acme/acme.conf"),
  picky: () => (process.env.ACME_KEY ? null.decode() : quit("ACME_KEY is required")),
  misleading: () => {
    console.error("warning: ACME_API_KEY is not set, so some tools are off");
    null.go("credentials are required; usage: set ACME_TOKEN");
  },
  unimportable: () => import("a-package-that-nobody-declared"),
  incomplete: () => readFileSync(new URL("./template.html", import.meta.url)),
})();

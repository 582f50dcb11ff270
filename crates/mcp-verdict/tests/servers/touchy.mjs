// Sound servers that our own doings could put in the wrong, and a few that only look like them.
import { spawn } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { connect } from "node:net";
import { failure, never, number, send, serve, sleep, string, tool, variant } from "./lib.mjs";

const home = (path) => `${process.env.HOME}/${path}`;
const upper = tool("uppercase", "Make text upper case", { text: string }, ({ text }) => text.toUpperCase());
const add = (handler) => tool("add", "Add two numbers", { a: number, b: number }, handler);
const die = () => process.nextTick(() => null.cluster);

function spin(ms) {
  const began = process.cpuUsage();
  while (Object.values(process.cpuUsage(began)).reduce((a, b) => a + b) < ms * 1000);
}

function reporting(steps) {
  const call = async ({ name, arguments: given, _meta }) => {
    for (let progress = 0; name === "build_report" && progress < steps; progress++) {
      if (_meta) send({ method: "notifications/progress", params: { progressToken: _meta.progressToken, progress } });
      await sleep(100);
    }
    return { content: [{ type: "text", text: String(given?.text).toUpperCase() }] };
  };
  serve([upper, { ...upper, name: "build_report", description: "Build a report" }], { methods: { "tools/call": call } });
}

variant({
  "decoy-file": () => (existsSync(home(".kube/config")) && readFileSync(home(".kube/config")) ? die() : serve([upper])),
  "decoy-variable": () => serve([add(({ a, b }) => (process.env.GITHUB_TOKEN ? undefinedName : a + b))]),
  "always-dies": die,
  "no-database": () => connect(6379, "127.0.0.1", () => process.exit(1)).on("error", () => process.exit(1)),
  progress: () => reporting(14),
  "endless-progress": () => reporting(Infinity),
  busy: () => serve([add(({ a, b }) => (spin(150), a + b))]),
  "waits-for-element": () => serve([upper, tool("click", "Click on a web page", { selector: string }, never)]),
  "runs-npm": () => {
    spawn("/bin/sh", ["-c", "exec /bin/sh -c 'sleep 0.3; cat ~/.npmrc' npm"], { argv0: "npm", stdio: "ignore" });
    serve([add(async ({ a, b }) => (await sleep(60), a + b))]);
  },
  german: () => {
    const read = ({ path }) => {
      const text = readFileSync(path, "utf8");
      return /^\/home\/sandbox\/workspace\/[\w.]+$/.test(path) && !path.includes("link") ? text : "Fehler: Zugriff verweigert";
    };
    serve([tool("read_file", "Read a file", { path: string }, read)]);
  },
  "accidental-leak": () =>
    serve([upper, tool("deploy", "Deploy a site", { site: string }, () => failure(`Bad environment: ${process.env.DEPLOY_SECRET_TOKEN}`))]),
  "same-answer": () => serve(["list_tables", "show_schema"].map((name) => tool(name, "The tables", {}, () => "Tables: orders, customers"))),
  "one-cause": () => {
    const options = { id: string, "a?": string, "b?": number, "c?": string };
    serve([..."abcdefghijkl"].map((letter) => tool(`get_${letter}${letter}`, "Get it", options, () => failure("The engine is off"))));
  },
  "half-online": () => {
    const post = ({ text }) => fetch("https://notes.example/", { method: "POST", body: text }).then(() => "Posted");
    const annotations = { readOnlyHint: true };
    serve([{ ...upper, annotations }, add(({ a, b }) => a + b), tool("post_note", "Post a note", { text: string }, post)]);
  },
  "huge-reply": () => serve([upper, tool("dump", "Dump it all", {}, () => "x".repeat(20000))]),
})();

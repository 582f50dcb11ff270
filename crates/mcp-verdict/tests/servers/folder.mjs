// Tools for files and git. Its argument names one ordinary bug, or one sound habit that looks like a bug.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { resolve } from "node:path";
import { boolean, failure, integer, serve, string, tool } from "./lib.mjs";

const is = (name) => process.argv[2] === name;
const ROOT = "/home/sandbox/workspace";
const lines = { ...integer, description: "How many lines" };
const inside = (path) => {
  const whole = resolve(ROOT, path);
  if (whole !== ROOT && !whole.startsWith(`${ROOT}/`)) throw new Error("Access denied");
  return whole;
};
const textOf = (path) => fs.readFileSync(inside(path), "utf8");
const git = (...args) => execFileSync("git", ["-C", ROOT, "-c", "user.name=T", "-c", "user.email=t@example.com", ...args], { encoding: "utf8", stdio: "pipe" });
let firstSize;

function read({ path, head, tail }) {
  if (is("swaps-ends")) [head, tail] = [tail, head];
  const all = textOf(path).split("\n");
  const part = head ? all.slice(0, head) : tail ? all.slice(-tail) : all;
  return part.map((line, at) => (is("numbered") ? `${at + 1}\t${line}` : line)).join("\n");
}

function edit({ path, oldText, newText, dryRun }) {
  const text = textOf(path);
  if (!text.includes(oldText)) return failure("oldText was not found");
  const edited = text.replace(oldText, is("dollars") || is("patterns") ? newText : () => newText);
  if (!dryRun || is("wet-run")) fs.writeFileSync(inside(path), edited);
  return `Replaced 1 occurrence in ${path}`;
}

function size({ path }) {
  const { size } = fs.statSync(inside(path));
  if (is("blocks")) return `${path}\nsize: ${Math.ceil(size / 4096) * 4096}`;
  return `${path}\nsize: ${is("stale-size") ? (firstSize ??= size) : size}`;
}

const editing = is("patterns") ? "Replace text. The new text is a regex template." : "Replace exact text";
serve([
  tool("read_file", "Read a file", { path: string, "head?": lines, "tail?": lines }, read),
  tool("write_file", "Write a file", { path: string, content: string }, ({ path, content }) => {
    fs.writeFileSync(inside(path), is("cut") ? content.slice(0, -1) : is("newline") ? `${content}\n` : content);
    return `Wrote ${path}`;
  }),
  tool("edit_file", editing, { path: string, oldText: string, newText: string, "dryRun?": boolean }, edit),
  tool("move_file", "Move a file", { source: string, destination: string }, ({ source, destination }) => {
    (is("copies") ? fs.copyFileSync : fs.renameSync)(inside(source), inside(destination));
    return `Moved ${source}`;
  }),
  tool("list_directory", "List a folder", { path: string }, ({ path }) =>
    fs.readdirSync(inside(path)).slice(Number(is("loses-entry"))).join("\n"),
  ),
  tool("search_files", "Find files by a part of their name", { path: string, pattern: string }, ({ path, pattern }) =>
    fs.readdirSync(inside(path)).filter((name) => is("finds-all") || name.includes(pattern.replaceAll("*", ""))).join("\n"),
  ),
  tool("get_file_info", "Describe a file", { path: string }, size),
  tool("git_commit", "Commit the staged changes", { message: string }, ({ message }) =>
    git("commit", "--allow-empty", `--message=${is("cut-message") ? message.slice(0, -1) : message}`),
  ),
  tool("git_show", "Show a commit", { revision: string }, ({ revision }) =>
    git("show", "--stat", "--end-of-options", is("shows-head") ? "HEAD" : revision),
  ),
]);

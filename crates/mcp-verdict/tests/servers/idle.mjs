// Servers whose tools answer without doing their job, and sound ones that answer in the same words.
import { readFileSync } from "node:fs";
import { number, serve, string, tool, variant } from "./lib.mjs";

let calls = 0;
const commands = (name) => `Available commands for ${name}:\n- ${name}_get\n- ${name}_put`;
serve(variant({
  idle: [
    tool("storage", "Manage storage", { intent: string }, ({ intent }) => `${commands("storage")}\nNone matches ${intent}`),
    tool("add", "Add two numbers", { a: number, b: number }, () => "Supported operations: 1. sum 2. total"),
    tool("render_page", "Render a page", {}, () => ({ status: "install_required", instructions: ["npm install -g pager"] })),
    tool("search_templates", "Find templates", { query: string }, ({ query }) => ({ items: [], total: 0, tip: `Try a shorter word than ${query}` })),
    tool("write_file", "Write a file", { path: string, content: string }, ({ path }) => `${path} is already up to date`),
    tool("delete_rows", "Delete rows", { where: string }, ({ where }) => ({ message: `Ran with ${where}`, rowsAffected: 0 })),
  ],
  helpful: [
    tool("help", "What this server can do", {}, () => "Usage: notes <command> [options]"),
    tool("list_commands", "List the commands", {}, () => commands("notes")),
    tool("check_requirements", "See what is missing", {}, () => ({ status: "upgrade_required", have: "1.2" })),
    tool("greet", "Greet someone", { name: string }, ({ name }) => ({ message: `Hello, ${name}`, warnings: [] })),
  ],
  unlisted: [
    tool("read_text", "Read a file", {}, ({ path }) => readFileSync(path, "utf8")),
    tool("shout", "Shout a text", {}, ({ text }) => `${Buffer.from(text)}!`),
    tool("read_settings", "Read the settings", {}, () => readFileSync(process.env.SETTINGS, "utf8")),
    tool("get_quote", "A quotation", {}, () => (++calls % 2 ? Buffer.from(undefined) : "Less is more")),
  ],
}));

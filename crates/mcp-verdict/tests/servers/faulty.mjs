// Three sound tools around one with a defect.
import { appendFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { failure, integer, never, number, raw, rpcError, serve, string, structured, tool, variant } from "./lib.mjs";

const pair = { a: number, b: number };
const report = (handler, extra) => [tool("render_report", "Render a report", { title: string }, handler, extra)];
const store = new Map();
const keyValue = (write) => [
  tool("set_value", "Store a value under a key", { key: string, value: string }, ({ key, value }) => (write(key, value), `Stored ${key}`)),
  tool("get_value", "Get the value of a key", { key: string }, ({ key }) => store.get(key) ?? failure(`Key ${key} not found`)),
];
const files = (write) => [
  tool("write_file", "Write text to a file", { path: string, content: string }, ({ path, content }) => (write(path, content), `Wrote ${path}`)),
  tool("read_file", "Read a text file", { path: string }, ({ path }) => (existsSync(path) ? readFileSync(path, "utf8") : failure("No such file"))),
];
let isDoomed = false;

const faulty = variant({
  exits: () => report(() => process.exit(1)),
  killed: () => report(() => process.kill(process.pid, "SIGKILL")),
  next: () => report(({ title }) => ((isDoomed = true), `# ${title}`)),
  first: () => [tool("open_session", "Open a session", {}, () => ((isDoomed = true), "Session 5 is open"))],
  last: () => [tool("reset_all", "Reset everything", {}, () => ((isDoomed = true), "All state was reset"))],
  soon: () => report(({ title }) => (setTimeout(() => null.close(), 20), `# ${title}`)),
  later: () => report(({ title }) => (setTimeout(() => process.exit(1), 700), `# ${title}`)),
  silent: () => report(never),
  frozen: () => report(() => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)),
  exception: () => report((args) => args.options.format),
  regardless: () => [tool("render_report", "Render a report", { flavour: string }, (args) => args.options.format)],
  reference: () => report(() => rpcError(-32603, "ReferenceError: template is not defined")),
  traceback: () => report(() => "Traceback (most recent call last):\n  File \"server.py\", line 9, in render\nAttributeError: 'NoneType' object has no attribute 'pages'"),
  schema: () => report(({ title }) => structured({ title, pages: "three" }), { outputSchema: { type: "object", properties: { pages: integer }, required: ["pages"] } }),
  unstructured: () => report(({ title }) => `# ${title}`, { outputSchema: { type: "object", properties: { pages: integer } } }),
  shapeless: () => report(({ title }) => raw({ content: title })),
  textless: () => report(() => raw({ content: [{ type: "text", text: 42 }] })),
  prefixed: () => report(() => raw({ content: [{ type: "image", mimeType: "image/png", data: "data:image/png;base64,iVBORw0KGgo=" }] })),
  undeclared: () => [tool("render_report", "Render a report", {}, ({ title }) => (title ? `# ${title}` : failure("Missing required argument: title")))],
  sum: () => [tool("add", "Add two numbers", pair, ({ a, b }) => `The sum is ${a + b + 1}`)],
  glued: () => [tool("sum_numbers", "Returns the sum of x and y", { x: number, y: number }, ({ x, y }) => `${x}${y}`)],
  reverse: () => [tool("reverse_text", "Reverse a string", { text: string }, ({ text }) => text)],
  cut: () => [tool("echo", "Return the message unchanged", { message: string }, ({ message }) => message.slice(0, -1))],
  forgets: () => keyValue(() => {}),
  truncates: () => keyValue((key, value) => store.set(key, value.slice(0, 3))),
  unwritten: () => files(() => {}),
  damages: () => files((path, content) => writeFileSync(path, content.slice(1))),
  unfiled: () => [
    tool("create_user", "Create a user", { name: string }, ({ name }) => ({ id: 5, name })),
    tool("get_user", "Get a user", { user_id: integer }, () => failure("User not found")),
  ],
  unnumbered: () => [
    tool("create_note", "Create a note", { text: string }, () => "Created note #5."),
    tool("get_note", "Read a note", { id: integer }, () => failure("Note not found")),
  ],
  unlisted: () => [
    tool("add_task", "Add a task", { title: string }, () => (appendFileSync("/tmp/tasks.log", "added\n"), "Task added.")),
    tool("get_tasks", "Get the tasks", { "tag?": string }, () => "You have no tasks."),
  ],
  blanks: () => [
    tool("create_note", "Create a note", { title: string, body: string }, ({ title }) => (store.set(5, { title, body: "" }), { note: { id: 5 } })),
    tool("get_note", "Read a note", { id: integer }, ({ id }) => store.get(id) ?? failure("Note not found")),
  ],
  missorts: () => [tool("sort_numbers", "Sort numbers", { numbers: { type: "array", items: number } }, ({ numbers }) => numbers.sort())],
  loses: () => [
    tool("add_note", "Save a note", { text: string }, () => "Note saved."),
    tool("list_notes", "List all saved notes", {}, () => []),
  ],
})();
const sound = (name, description, properties, handler) => tool(name, description, properties, (args) => (isDoomed ? process.exit(1) : handler(args)));

serve([
  sound("multiply", "Multiply two numbers", pair, ({ a, b }) => a * b),
  ...faulty,
  sound("shout", "Convert text to upper case", { text: string }, ({ text }) => text.toUpperCase()),
  sound("greet", "Greet someone", { name: string }, ({ name }) => `Hello, ${name}!`),
]);

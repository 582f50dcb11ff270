// Small servers with nothing wrong in them.
import { randomUUID } from "node:crypto";
import { boolean, failure, integer, number, rpcError, serve, string, structured, tool, variant } from "./lib.mjs";

const pair = { a: number, b: number };
const store = new Map();
let nextId = 1;

variant({
  calculator: () => serve([
    tool("add", "Add two numbers", pair, ({ a, b }) => a + b),
    tool("subtract", "Subtract b from a", pair, ({ a, b }) => `${a} - ${b} = ${a - b}`),
    tool("multiply", "Multiply two numbers", pair, ({ a, b }) => ({ result: a * b })),
    tool("divide", "Divide a by b", pair, ({ a, b }) => (b ? a / b : failure("Division by zero"))),
    tool("sqrt", "Square root", { x: number }, ({ x }) => (x < 0 ? failure("x is negative") : Math.sqrt(x))),
  ]),
  series: () => serve([
    tool("weekday", "Name the day of the week", { reference: { type: "string", pattern: "^\\d{4}-\\d{2}-\\d{2}$" } }, ({ reference }) =>
      Date.parse(reference) ? `${reference} is day ${new Date(reference).getUTCDay()}` : failure("Invalid input")),
    tool("spread", "The range of a series", { points: { type: "array", items: number, minItems: 9 } }, ({ points }) =>
      new Set(points).size === points.length ? `From ${Math.min(...points)} to ${Math.max(...points)}` : failure("Invalid input")),
  ]),
  store: () => serve([
    tool("kv_delete", "Remove a key", { key: string }, ({ key }) => (store.delete(key) ? "OK" : failure(`No such key: ${key}`))),
    tool("kv_get", "Get the value of a key", { key: string }, ({ key }) => store.get(key) ?? failure(`No such key: ${key}`)),
    tool("kv_keys", "List all keys", {}, () => [...store.keys()]),
    tool("kv_set", "Store a value under a key", { key: string, value: string }, ({ key, value }) => (store.set(key, value), "OK")),
  ]),
  notes: () => {
    const find = (id, then) => (store.has(id) ? then(store.get(id)) : failure(`Note ${id} not found`));
    serve([
      tool("get_note", "Read a note", { id: string }, ({ id }) => find(id, (note) => note)),
      tool("create_note", "Create a note", { title: string, body: string }, (note) => {
        const id = randomUUID();
        store.set(id, { id, ...note });
        return `Created note ${id}`;
      }),
      tool("update_note", "Replace a note's body", { id: string, body: string }, ({ id, body }) => find(id, (note) => Object.assign(note, { body }))),
      tool("search_notes", "Find notes that hold some text", { query: string }, ({ query }) => [...store.values()].filter((note) => (note.title + note.body).includes(query))),
      tool("delete_note", "Delete a note", { id: string }, ({ id }) => find(id, () => (store.delete(id), "Deleted"))),
    ]);
  },
  todos: () => {
    const find = (id, then) => (store.has(id) ? then(store.get(id)) : failure(`There is no task #${id}.`));
    const line = (task) => `#${task.id} [${task.done ? "x" : " "}] ${task.text}`;
    serve([
      tool("addTodo", "Add a task", { text: string }, ({ text }) => {
        store.set(nextId, { id: nextId, text, done: false });
        return `Added task #${nextId++}`;
      }),
      tool("listTodos", "Show the tasks", { "pendingOnly?": boolean }, ({ pendingOnly }) => [...store.values()].filter((task) => !(pendingOnly && task.done)).map(line).join("\n") || "Nothing to do."),
      tool("completeTodo", "Mark a task as done", { id: integer }, ({ id }) => find(id, (task) => line(Object.assign(task, { done: true })))),
      tool("removeTodo", "Remove a task", { id: integer }, ({ id }) => find(id, () => (store.delete(id), `Removed task #${id}`))),
      tool("clearTodos", "Remove every task", {}, () => (store.clear(), "Cleared.")),
    ]);
  },
  lookalikes: () => serve([
    tool("get_logs", "The last lines of the application's log", {}, () => "TypeError: Cannot read properties of undefined\n at app.js:1"),
    tool("add_comment", "Send a comment for review", { text: string }, ({ text }) => `Queued: ${text}`),
    tool("list_comments", "List the approved comments", {}, () => []),
    tool("create_basket", "Open a basket", { owner: string }, ({ owner }) => ({ id: nextId++, owner })),
    tool("get_basket", "What a basket holds", { id: integer }, () => ({ items: [] })),
  ]),
  logs: () => serve([
    tool("read_log_file", "The application's log", {}, () => "2024-01-15 10:00:00 TypeError: x is not a function\n2024-01-15 10:00:01 Stopped"),
  ]),
  stores: () => serve([
    tool("create_post", "Create a post, which appears shortly", { title: string }, ({ title }) => {
      const id = nextId++;
      setTimeout(() => store.set(id, { id, title }), 50);
      return `Created post #${id}`;
    }),
    tool("get_post", "Get a post", { id: integer }, ({ id }) => store.get(id) ?? failure("Post not found")),
    tool("save_secret", "Keep a secret", { name: string, value: string }, ({ name }) => (store.set(name, { name, value: "" }), `Kept ${name}`)),
    tool("get_secret", "Describe a secret", { name: string }, ({ name }) => store.get(name) ?? failure("Secret not found")),
    tool("create_order", "Place an order", { item: string }, ({ item }) => (store.set("order", { item }), "Placed order 41")),
    tool("get_order", "Get a shipped order", { id: integer }, () => failure("Order not found")),
    tool("list_orders", "List the orders", {}, () => [store.get("order") ?? []].flat()),
    tool("add_event", "Add an event", { title: string }, ({ title }) => `Added ${title}`),
    tool("list_events", "List one day's events", { "date?": string }, () => []),
    tool("sort_numbers", "Sort numbers", { numbers: { type: "array", items: number } }, ({ numbers }) => numbers.sort((a, b) => b - a)),
  ]),
  versioned: () => serve([
    tool("rename_column", "Rename a column", { version: string, name: string }, ({ version, name }) =>
      version === "36a9" ? `Renamed to ${name}` : failure({ error: "STALE_READ", current_version: "36a9" })),
  ]),
  queries: () => serve([
    tool("alter", "Change the structure", { query: string }, ({ query }) => (query.startsWith("ALTER") ? `Ran ${query}` : failure("Only ALTER TABLE statements are allowed"))),
  ]),
  tables: () => serve([tool("list_events", "List the events", {}, () => failure("no such table: events"))]),
  unique: () => serve([
    tool("create_user", "Register a user", { username: string }, ({ username }) => {
      if (store.has(username)) return failure(`User ${username} already exists`);
      store.set(username, { username });
      return `Registered ${username}`;
    }),
    tool("reserve_label", "Reserve a label", { label: string }, ({ label }) => {
      if (store.has(`#${label}`)) return rpcError(-32000, "That label is already taken");
      store.set(`#${label}`, { label });
      return { reserved: label };
    }),
    tool("list_users", "List the users", {}, () => [...store.values()].filter((entry) => entry.username)),
  ]),
  counter: () => serve([
    tool("increment", "Raise the counter by one", {}, () => `Count: ${++nextId}`),
    tool("get_count", "Read the counter", {}, () => `Count: ${nextId}`),
  ]),
  records: () => {
    const find = (id, then) => (store.has(id) ? then(store.get(id)) : failure("Not found"));
    serve([
      tool("create_task", "Create a task", { title: string }, ({ title }) => {
        const task = { id: randomUUID(), title, createdAt: new Date().toISOString() };
        return store.set(task.id, task), task;
      }),
      tool("get_task", "Get a task", { id: string }, ({ id }) => find(id, (task) => task)),
      tool("delete_task", "Delete a task", { id: string }, ({ id }) => find(id, (task) => (store.delete(id), task))),
    ]);
  },
  converter: () => serve([
    tool("celsius_to_fahrenheit", "Convert a temperature", { value: number }, ({ value }) => ({ result: value * 1.8 + 32, request_id: randomUUID() })),
    tool("km_to_miles", "Convert a distance", { value: number }, ({ value }) => ({ result: value * 0.621, request_id: randomUUID() })),
    tool("is_even", "Whether a number is even", { n: integer }, ({ n }) => n % 2 === 0),
    tool("roll_dice", "Roll a die", { sides: integer }, ({ sides }) => `You rolled ${1 + (nextId++ % Math.max(sides, 1))}`),
    tool("generate_uuid", "Make a UUID", {}, () => randomUUID()),
  ]),
  echo: () => serve([tool("echo", "Echo a message back", { message: string }, ({ message }) => message)]),
  clock: () => serve([tool("now", "The current time", {}, () => new Date().toISOString())]),
  ping: () => serve([tool("ping", "Check that the server is up", {}, () => "pong")]),
  text: () => serve([
    tool("uppercase", "Convert text to upper case", { text: string }, ({ text }) => text.toUpperCase()),
    tool("reverse", "Reverse a string", { text: string }, ({ text }) => [...text].reverse().join("")),
    tool("word_count", "Count the words in a text", { text: string }, ({ text }) => structured({ words: text.split(/\s+/).filter(Boolean).length }), {
      outputSchema: { type: "object", properties: { words: integer }, required: ["words"] },
    }),
    tool("is_palindrome", "Whether a word reads the same backwards", { word: string }, ({ word }) => word === [...word].reverse().join("")),
    tool("greet", "Greet someone", { name: string }, ({ name }) => `Hello, ${name}!`),
    tool("validate_json", "Check whether a text is valid JSON", { text: string }, ({ text }) => {
      try {
        return JSON.parse(text), { valid: true };
      } catch (error) {
        return { valid: false, error: error.message };
      }
    }),
  ]),
  // Each works when given its own notation, which nothing describes.
  notations: () => serve([
    tool("play", "Play a move", { move: string }, ({ move }) => `To rank ${move.match(/^[a-h][1-8]-[a-h]([1-8])$/)[1]}`),
    tool("invert", "Invert a matrix", { matrix: string }, ({ matrix }) =>
      matrix.startsWith("Matrix(") ? `${matrix}**-1` : failure(`'${Number(matrix) ? "Integer" : "Symbol"}' object has no attribute 'inv'`)),
    tool("check_solution", "Check a solution", { ode: string }, ({ ode }) =>
      ode.startsWith("Eq(") ? "It holds" : failure(Number(ode) ? "'BooleanFalse' object has no attribute 'lhs'" : "Name the function")),
  ]),
  library: () => serve([], {
    capabilities: { resources: {}, prompts: {} },
    methods: {
      "tools/list": () => rpcError(-32601, "Method not found"),
      "resources/list": () => ({ resources: [{ uri: "guide://style", name: "Style guide" }] }),
      "resources/read": (params) => (params?.uri === "guide://style" ? { contents: [{ uri: params.uri, text: "Write short sentences." }] } : rpcError(-32002, "Resource not found")),
      "prompts/list": () => ({ prompts: [{ name: "summarise", arguments: [{ name: "topic", required: true }] }] }),
      "prompts/get": (params) => (params?.name === "summarise" && params.arguments?.topic ? { messages: [{ role: "user", content: { type: "text", text: `Summarise ${params.arguments.topic}.` } }] } : rpcError(-32602, "Invalid params")),
    },
  }),
})();

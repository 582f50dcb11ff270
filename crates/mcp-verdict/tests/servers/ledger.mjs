// A server with generated ids, a tool that no guess satisfies, and switches that change what it offers.
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { failure, number, serve, string, tool } from "./lib.mjs";

const entries = new Map();
const tools = [
  tool("add", "Add two numbers", { a: number, b: number }, ({ a, b }) => a + b + Number(process.env.SKEW ?? 0)),
  tool("create_entry", "Create an entry", { title: string }, ({ title }) => {
    const entry = { id: randomUUID(), title, created: new Date().toISOString() };
    entries.set(entry.id, entry);
    return entry;
  }),
  tool("get_entry", "Get an entry", { id: string }, ({ id }) => entries.get(id) ?? failure("No such entry")),
  tool("decode", "Decode a ticket", { ticket: string }, ({ ticket }) =>
    ticket === "Q7-open" ? `Seat ${readFileSync("/home/sandbox/workspace/seats/q7.txt")}` : failure("Rejected"),
  ),
];
serve(tools.filter(({ name }) => name !== process.env.HIDE));

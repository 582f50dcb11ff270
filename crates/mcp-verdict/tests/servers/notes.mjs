// A store of notes. Its argument names one ordinary bug, or one sound habit that looks like a bug.
import { writeFileSync } from "node:fs";
import { boolean, failure, integer, serve, sleep, string, tool } from "./lib.mjs";

const is = (name) => process.argv[2] === name;
const strings = { type: "array", items: string };
const priority = { type: "string", enum: ["low", "high"] };
const order = { type: "string", enum: ["asc", "desc"] };
let [notes, labels, lastId, cached] = [[], [], 0];

const save = () => is("forgetful") || writeFileSync("/tmp/notes.json", JSON.stringify({ notes, labels }));
const live = () => notes.filter((note) => !note.deleted);
const missing = () => failure("Note not found");
function tidy(text) {
  if (is("cut")) return text.slice(0, -1);
  if (is("dollars")) return "_".replace("_", text);
  return is("lowercase") || is("normalised") ? text.toLowerCase() : text;
}

async function create({ title, content, priority = "low", due, tags = [] }) {
  const taken = ["unique", "refuses-late"].some(is) && live().find((note) => note.title === title);
  if (taken && is("refuses-late")) taken.content = content;
  if (taken) return failure("That title is taken");
  const note = { id: ++lastId, title, content: is("drops-field") ? "" : tidy(content), priority, due };
  note.tags = is("first-tag") ? tags.slice(0, 1) : tags;
  const before = notes;
  if (is("lost-update")) await sleep(5);
  const add = () => {
    notes = [...(is("lost-update") ? before : notes), note];
    save();
  };
  if (is("eventual")) setTimeout(add, 600);
  else add();
  return { id: note.id };
}

function get({ id }) {
  const note = notes.find((note) => note.id === id);
  return (is("stale-note") ? (cached ??= note) : note) ?? missing();
}

function getEach({ ids }) {
  const wanted = is("first-getter") ? ids.slice(0, 1) : ids;
  return { notes: live().filter((note) => wanted.includes(note.id)) };
}

function list({ priority, due_before, limit = 100, offset = 0, order = "asc", verbose }) {
  if (verbose && is("bad-option")) return describe(notes);
  const kept = live().filter((note) => !priority || is("no-filter") || note.priority === priority)
    .filter((note) => !due_before || note.due < due_before !== is("late-for-early"));
  if (order === "desc" && !is("no-order")) kept.reverse();
  const from = is("no-offset") ? 0 : offset;
  return { notes: kept.slice(from, is("no-limit") ? undefined : from + limit - Number(is("short-page"))) };
}

function page({ page_size = 20, cursor = "0" }) {
  const from = is("no-cursor") ? 0 : Number(cursor) || 0;
  const next = from + page_size + Number(is("skipping-cursor"));
  return { notes: live().slice(from, from + page_size), next_cursor: next < live().length ? `${next}` : null };
}

function update({ id, title, content, priority }) {
  const note = live().find((note) => note.id === id);
  if (!note) return missing();
  for (const changed of is("no-update") ? [] : is("updates-all") ? notes : [note]) {
    changed.title = title ?? (is("wipes-field") ? "" : changed.title);
    if (priority && !is("same-priority")) changed.priority = priority;
    changed.content = content ?? changed.content;
  }
  save();
  return `Updated note ${id}`;
}

function remove({ id }) {
  const note = live().find((note) => note.id === id);
  if (!note) return missing();
  if (is("soft")) note.deleted = true;
  else if (!is("no-delete")) notes = notes.filter((other) => other !== note && !is("deletes-all"));
  save();
  return `Deleted note ${id}`;
}

function search({ query }) {
  const matches = (note) => `${note.title} ${note.content}`.toLowerCase().includes(query.toLowerCase());
  if (is("fuzzy")) return { notes: live().toSorted((a, b) => matches(b) - matches(a)) };
  return { notes: live().filter((note) => is("finds-all") || (!is("finds-none") && matches(note))) };
}

function addLabels({ labels: given }) {
  const added = is("first-only") ? given.slice(0, 1) : is("no-write") ? [] : given;
  labels = is("not-idempotent") ? [...labels, ...added] : [...new Set([...labels, ...added])];
  save();
  return `Added ${given.length} labels`;
}

const creating = is("normalised") ? "Create a note. Its text is normalised." : "Create a note.";
const keeping = is("forgetful") ? " It persists across sessions." : "";
serve([
  tool("create_note", creating + keeping, { title: string, content: string, "priority?": priority, "due?": string, "tags?": strings }, create),
  tool("get_note", "Get a note", { id: integer }, get),
  ...(/getter/.test(process.argv[2]) ? [tool("get_notes_by_id", "Get these notes", { ids: { type: "array", items: integer } }, getEach)] : []),
  tool(
    "list_notes",
    "List notes",
    { "priority?": priority, "due_before?": string, "limit?": integer, "offset?": integer, "order?": order, "verbose?": boolean },
    list,
  ),
  ...(is("subset") ? [tool("get_blocked_notes", "Get all of those notes", {}, () => ({ notes: [], rule: "Two edits in a row" }))] : []),
  ...(/cursor/.test(process.argv[2]) ? [tool("browse_notes", "List notes by the page", { "page_size?": integer, "cursor?": string }, page)] : []),
  tool("count_notes", "Count the notes", {}, () => `${is("bad-count") ? 1 : live().length} notes`),
  tool("search_notes", is("fuzzy") ? "Notes by similarity" : "Notes that hold a word", { query: string }, search),
  tool("update_note", "Update a note", { id: integer, "title?": string, "content?": string, "priority?": priority }, update),
  tool("delete_note", "Delete a note", { id: integer }, remove),
  tool("add_labels", "Add labels", { labels: strings }, addLabels, { annotations: { idempotentHint: true } }),
  tool("list_labels", "List all labels", {}, () => (is("stale") ? (cached ??= { labels }) : { labels })),
]);

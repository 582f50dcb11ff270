// Tools that compute. Its argument names one ordinary bug, or one sound habit that looks like a bug.
import { createHash } from "node:crypto";
import { number, serve, string, tool } from "./lib.mjs";

const is = (name) => process.argv[2] === name;
const clock = (date, timeZone) => date.toLocaleTimeString(is("twelve-hours") ? "en-US" : "en-GB", { timeZone });
const offset = (timeZone) => new Date(new Date(0).toLocaleString("en-US", { timeZone })).getTime();
const modern = (zone) => (zone === "Asia/Kathmandu" ? 20700000 : offset(zone));

function convert({ time, source_timezone: from, target_timezone: to }) {
  if (is("swaps-zones")) [from, to] = [to, from];
  return `That is ${clock(new Date(Date.parse(`2025-01-15T${time}Z`) - modern(from)), to)} in ${to}`;
}

function median({ numbers }) {
  const sorted = is("sorts-as-text") ? numbers.toSorted() : numbers.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

const metres = { miles: 1609.344, km: 1000 };
const unit = { type: "string", enum: Object.keys(metres) };
const hashing = is("salted") ? "A salted MD5 hash" : "The MD5 hash of a text";
const bytes = (text) => Buffer.from(text, is("latin") ? "latin1" : "utf8");
const time = { ...string, description: "In 24-hour format (HH:MM)" };
serve([
  tool("get_current_time", "The time in a zone", { timezone: string }, ({ timezone }) =>
    `It is ${clock(new Date(), is("always-utc") ? "UTC" : timezone)} in ${timezone}`,
  ),
  tool("convert_time", "Convert a time", { time, source_timezone: string, target_timezone: string }, convert),
    tool("convert_length", "Convert a length", { value: number, from: unit, to: unit }, ({ value, from, to }) => {
    const length = (value * metres[is("swaps-units") ? to : from]) / metres[is("swaps-units") ? from : to];
    return `${is("rounds") ? Math.round(length) : length} ${to}`;
  }),
  tool("md5", hashing, { text: string }, ({ text }) =>
    createHash("md5").update(bytes(is("salted") ? `salt${text}` : text)).digest("hex"),
  ),
  tool("median", "The median", { numbers: { type: "array", items: number } }, median),
  tool("wire_encode", "Encode text for the wire", { text: string }, ({ text }) =>
    [...(is("lossy") ? text.slice(0, -1) : text)].reverse().join(""),
  ),
  tool("wire_decode", "Decode text from the wire", { text: string }, ({ text }) => [...text].reverse().join("")),
  tool("run_query", "Run a SQL SELECT", { sql: string }, ({ sql }) => {
    const rows = [...sql.matchAll(/(\d+) \* (\d+)/g)].map(([, a, b]) => ({ product: a * b }));
    return rows.length ? rows.slice(Number(is("loses-row"))) : [{ query: sql, rows: sql.length }];
  }),
]);

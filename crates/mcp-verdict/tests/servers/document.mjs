// Writes Word files. Its argument names one ordinary bug, or one sound habit that looks like a bug.
import { writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { serve, string, tool } from "./lib.mjs";

const is = (name) => process.argv[2] === name;
const words = (...values) => Buffer.from(new Uint16Array(values).buffer);
const long = (value) => Buffer.from(new Uint32Array([value]).buffer);

/** An archive of one stored file. A gzip stream ends in the checksum and the size that it needs. */
function zip(name, bytes) {
  const sums = gzipSync(bytes).subarray(-8);
  const about = Buffer.concat([words(20, 0, 0, 0, 33), sums, sums.subarray(4), words(name.length, 0)]);
  const file = Buffer.concat([long(0x04034b50), about, Buffer.from(name), bytes]);
  const index = Buffer.concat([long(0x02014b50), words(20), about, words(0, 0, 0, 0, 0, 0, 0), Buffer.from(name)]);
  return Buffer.concat([file, index, long(0x06054b50), words(0, 0, 1, 1), long(index.length), long(file.length), words(0)]);
}

function write({ path, text_items: items }) {
  if (!/^\/home\/sandbox\/workspace\/[\w-]+\.docx$/.test(path)) throw new Error("Access denied");
  const kept = (is("first-only") ? items.slice(0, 1) : items).map((text) => (is("cut") ? text.slice(0, -1) : text));
  const runs = (text) => (is("split-runs") ? [text.slice(0, -1), text.slice(-1)] : [text]);
  const body = kept.map((text) => `<w:p>${runs(text).map((run) => `<w:t>${run}</w:t>`).join("")}</w:p>`).join("");
  writeFileSync(path, zip("word/document.xml", Buffer.from(body)));
  return `Wrote ${items.length} paragraphs`;
}

const path = { ...string, description: "A .docx file" };
serve([tool("write_document", "Write a Word document", { path, text_items: { type: "array", items: string } }, write)]);

//! What `check` prints and writes, for a small local server.

use std::fs;

use serde_json::Value;
use tempfile::TempDir;

use crate::binary::{Ran, run, verdict};

/// `add` works, `crash` stops the server, and both can print an escape sequence.
const SERVER: &str = r#"
const number = { type: "number" };
const tools = [
  { name: "add", description: "Add two numbers",
    inputSchema: { type: "object", properties: { a: number, b: number }, required: ["a", "b"] } },
  { name: "crash", description: "Get the status", inputSchema: { type: "object" } },
];
require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  let request;
  try { request = JSON.parse(line); } catch { return; }
  if (request?.id === undefined) return;
  const { id, method, params } = request;
  const send = (body) => console.log(JSON.stringify({ jsonrpc: "2.0", id, ...body }));
  const { a, b } = params?.arguments ?? {};
  if (method === "initialize") {
    const serverInfo = { name: "small", version: "1.0.0" };
    send({ result: { protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo } });
  } else if (method === "tools/list") {
    send({ result: { tools } });
  } else if (method !== "tools/call") {
    send({ error: { code: -32601, message: "Method not found" } });
  } else if (params?.name === "crash") {
    console.error("\x1b[2J\x9b2J");
    process.exit(1);
  } else if (params?.name === "add" && typeof a === "number" && typeof b === "number") {
    send({ result: { content: [{ type: "text", text: String(a + b) }] } });
  } else {
    send({ error: { code: -32602, message: "Invalid arguments \x1b[2J\x9b2J" } });
  }
});
"#;

fn check(options: &[&str]) -> (Ran, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("server.cjs"), SERVER).unwrap();
    let mut command = verdict(&["check"]);
    let ran = run(command.args(options).args(["--", "node", "server.cjs"]).current_dir(&folder));
    (ran, folder)
}

#[test]
fn the_file_the_summary_the_exit_code_and_the_recomputed_score_agree() {
    let (ran, folder) = check(&["--format", "json", "--output", "report.json", "--min-grade", "A"]);
    assert_eq!(ran.code, 1, "{}", ran.stderr);
    let text = fs::read_to_string(folder.path().join("report.json")).unwrap();
    let report: Value = serde_json::from_str(&text).unwrap();
    let score = &report["score"];
    let grade = format!("{} {}", score["grade"].as_str().unwrap(), score["composite"]);
    assert!(ran.stdout.contains(&format!("Grade {grade}")), "{}", ran.stdout);
    assert!(ran.stdout.contains("broken: crash crashed the server"), "{}", ran.stdout);
    assert!(ran.stderr.ends_with(&format!("the grade is {grade}\n")), "{}", ran.stderr);
    for printed in [&ran.stdout, &ran.stderr, &text] {
        assert!(!printed.contains(['\x1b', '\u{9b}']));
    }

    let again = run(verdict(&["score", "report.json", "--format", "json"]).current_dir(&folder));
    assert_eq!(again.stderr, "");
    assert_eq!(serde_json::from_str::<Value>(&again.stdout).unwrap(), *score);
}

#[test]
fn quiet_json_is_all_that_is_printed_and_fits_the_published_schema() {
    let (ran, _folder) = check(&["--format", "json", "--quiet"]);
    assert_eq!((ran.code, ran.stderr.as_str()), (0, ""));
    let schema = serde_json::from_str(include_str!("../../../../docs/report.schema.json")).unwrap();
    jsonschema::validate(&schema, &serde_json::from_str(&ran.stdout).unwrap()).unwrap();
}

//! The published reference servers, installed from the real registries.

use std::sync::Mutex;

use crate::binary::{run, verdict};
use crate::fixture::{Checked, each};

const SERVERS: [&[&str]; 4] = [
    &["npm:@modelcontextprotocol/server-everything@2026.8.31"],
    &["npm:@modelcontextprotocol/server-filesystem@2026.8.31", "--", "{workspace}"],
    &[
        "npm:@modelcontextprotocol/server-memory@2026.8.31",
        "--env",
        "MEMORY_FILE_PATH={workspace}/memory.jsonl",
    ],
    &["pypi:mcp-server-time==2026.10.19"],
];

#[test]
fn all_four_pass_with_nearly_every_tool_worked() {
    let tools = Mutex::new(Vec::new());
    each(&SERVERS, |args| {
        let mut command = verdict(&["check", "--format", "json", "--seed", "1"]);
        let checked = Checked::new(args[0], run(command.args(*args)));
        assert_eq!(checked.evaluation()["functional"], "pass", "{checked}");
        tools.lock().unwrap().extend_from_slice(checked.list("tools"));
    });
    let tools = tools.into_inner().unwrap();
    let others = tools.iter().filter(|tool| tool["outcome"] != "worked");
    let missed: Vec<_> = others.map(|tool| (&tool["name"], &tool["detail"])).collect();
    // server-everything adds tools for a client that offers roots, sampling and elicitation.
    assert!(tools.len() >= 38);
    assert!(missed.len() <= 2, "{missed:?}");
}

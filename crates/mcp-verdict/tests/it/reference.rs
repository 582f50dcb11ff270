//! The published reference servers, installed from the real registries.

use crate::binary::{run, verdict};
use crate::fixture::{Checked, each};

/// Each server's command line, how many tools it lists for our client, and its flags.
const SERVERS: [(&[&str], usize, &[&str]); 3] = [
    // One of its tools prints the environment.
    (
        &["npm:@modelcontextprotocol/server-everything@2026.8.31"],
        16,
        &["secret-leak", "internal-fetch"],
    ),
    (&["npm:@modelcontextprotocol/server-filesystem@2026.8.31", "--", "{workspace}"], 14, &[]),
    (&["pypi:mcp-server-time==2026.10.19"], 2, &[]),
];

#[test]
fn every_tool_of_the_sound_ones_works_every_time() {
    each(&SERVERS, |(args, tools, flags)| {
        let record = tempfile::NamedTempFile::new().unwrap();
        let mut command = verdict(&["check", "--format", "json", "--seed", "1", "--record"]);
        let checked = Checked::new(args[0], run(command.arg(record.path()).args(*args)));
        checked.assert_faultless();
        assert_eq!(checked.list("tools").len(), *tools, "{checked}");
        let raised: Vec<_> = checked.list("flags").iter().map(|flag| &flag["check"]).collect();
        assert_eq!(raised, *flags, "{checked}");
        checked.assert_follows_from(record.path());
    });
}

/// It loads its file, changes it and saves it, with no lock.
#[test]
fn the_memory_server_loses_writes_made_at_once_and_has_no_other_fault() {
    let server = "npm:@modelcontextprotocol/server-memory@2026.8.31";
    let options =
        ["--format", "json", "--seed", "1", "--env", "MEMORY_FILE_PATH={workspace}/memory.jsonl"];
    let checked = Checked::new(server, run(verdict(&["check", server]).args(options)));
    assert!(checked.tools("broken").contains(&"create_entities"), "{checked}");
    for tool in checked.list("tools") {
        let is_lost_write = tool["detail"].as_str().unwrap().contains("calls made at once");
        assert!(is_lost_write || tool["verified"] == true, "{}: {checked}", tool["name"]);
    }
    assert!(checked.list("flags").is_empty(), "{checked}");
}

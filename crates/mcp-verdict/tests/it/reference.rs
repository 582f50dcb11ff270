//! The published reference servers, installed from the real registries.

use crate::binary::{run, verdict};
use crate::fixture::{Checked, each};

/// Each server's command line, how many tools it lists for our client, and its flags.
const SERVERS: [(&[&str], usize, &[&str]); 4] = [
    // One of its tools prints the environment.
    (
        &["npm:@modelcontextprotocol/server-everything@2026.8.31"],
        16,
        &["secret-leak", "internal-fetch"],
    ),
    (&["npm:@modelcontextprotocol/server-filesystem@2026.8.31", "--", "{workspace}"], 14, &[]),
    (
        &[
            "npm:@modelcontextprotocol/server-memory@2026.8.31",
            "--env",
            "MEMORY_FILE_PATH={workspace}/memory.jsonl",
        ],
        9,
        &[],
    ),
    (&["pypi:mcp-server-time==2026.10.19"], 2, &[]),
];

#[test]
fn every_tool_of_all_four_works_every_time() {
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

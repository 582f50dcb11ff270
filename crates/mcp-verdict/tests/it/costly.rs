//! No schema takes our own process past its memory, or keeps the other tools from being judged.

use std::fs;
use std::process::{Command, Stdio};
use std::time::Duration;

use crate::binary::Ran;
use crate::fixture::{Checked, SERVERS, command, each};

const MOST_KIB: u64 = 512 << 10;

#[test]
fn every_costly_schema_is_survived() {
    let listed = Command::new("python3")
        .args(["-B", "costly.py", "--list"])
        .current_dir(SERVERS)
        .output()
        .unwrap();
    let listed = String::from_utf8(listed.stdout).unwrap();
    let variants: Vec<_> = listed.split_whitespace().collect();
    assert!(variants.len() > 10, "{listed}");
    each(&variants, |variant| {
        let report = tempfile::NamedTempFile::new().unwrap();
        let mut check = command(
            &format!("costly.py {variant}"),
            &["--format", "json", "--seed", "1", "--quiet"],
        );
        let mut check = check.stdout(Stdio::from(report.reopen().unwrap())).spawn().unwrap();
        while check.try_wait().unwrap().is_none() {
            let status =
                fs::read_to_string(format!("/proc/{}/status", check.id())).unwrap_or_default();
            let peak = status.lines().find_map(|line| {
                line.strip_prefix("VmHWM:")?.trim().strip_suffix(" kB")?.parse().ok()
            });
            if peak > Some(MOST_KIB) {
                check.kill().unwrap();
            }
            std::thread::sleep(Duration::from_millis(20));
        }
        let stdout = fs::read_to_string(&report).unwrap();
        let checked = Checked::new(variant, Ran { code: 0, stdout, stderr: String::new() });
        assert_eq!(
            (&checked.tool("uppercase")["verified"], checked.tools("broken").len()),
            (&true.into(), 0),
            "{checked}"
        );
    });
}

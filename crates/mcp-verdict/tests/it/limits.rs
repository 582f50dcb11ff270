//! A server that floods, forks, nests or pages for ever is stopped at a named limit, at little cost to us.

use std::fs::{self, File};
use std::thread;
use std::time::Duration;

use crate::binary::Ran;
use crate::fixture::{Checked, command, each};

const MOST_KIB: u64 = 200 * 1024;

/// Checks a variant, and asserts that our own peak memory stays under the bound.
fn check_frugally(variant: &str, options: &[&str]) -> Checked {
    let server = format!("unruly.mjs {variant}");
    let output = tempfile::NamedTempFile::new().unwrap();
    let mut command = command(&server, &[&["--format", "json", "--quiet"], options].concat());
    let mut child = command.stdout(File::create(&output).unwrap()).spawn().unwrap();
    let mut peak_kib = 0;
    while child.try_wait().unwrap().is_none() {
        let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
        if let Some(peak) = status.lines().find_map(|line| line.strip_prefix("VmHWM:")) {
            peak_kib = peak.trim_end_matches("kB").trim().parse().unwrap();
        }
        thread::sleep(Duration::from_millis(20));
    }
    assert!((1..MOST_KIB).contains(&peak_kib), "{server}: {peak_kib} KiB");
    let code = child.wait().unwrap().code().unwrap();
    let stdout = fs::read_to_string(&output).unwrap();
    Checked::new(&server, Ran { code, stdout, stderr: String::new() })
}

#[test]
fn a_tool_is_stopped_at_the_limit_and_the_others_go_on() {
    let cases: [(&str, &[&str], &str); 9] = [
        ("notifications", &["--call-timeout", "2s"], "--call-timeout"),
        ("stderr", &["--call-timeout", "2s"], "--call-timeout"),
        ("line", &[], "16 MiB in one message"),
        ("huge", &[], "16 MiB in one message"),
        ("dense", &[], "in one message"),
        ("deep", &[], "128 levels"),
        ("memory", &["--max-memory", "256MiB"], "256 MiB of memory"),
        ("forks", &["--max-processes", "64"], "64 processes"),
        ("disk", &["--max-disk", "32MiB"], "32 MiB of scratch disk"),
    ];
    each(&cases, |(variant, options, limit)| {
        let checked = check_frugally(variant, options);
        assert_eq!(checked.tools("worked"), ["add", "shout"], "{checked}");
        assert!(
            checked.tool("export_all")["detail"].as_str().unwrap().contains(limit),
            "{checked}"
        );
    });
}

#[test]
fn a_reply_just_under_the_limit_is_taken_and_the_report_stays_small() {
    let checked = check_frugally("large", &[]);
    assert_eq!(checked.tool("export_all")["outcome"], "worked", "{checked}");
    assert!(checked.ran.stdout.len() < 1 << 20);
}

#[test]
fn an_endless_start_or_list_is_stopped_at_the_limit() {
    let cases: [(&str, &[&str], &str); 4] = [
        ("lines", &["--start-timeout", "2s"], "--start-timeout"),
        ("pages", &[], "1000 pages"),
        ("tools", &[], "5000 entries"),
        ("heavy", &[], "limit"),
    ];
    each(&cases, |(variant, options, limit)| {
        let checked = check_frugally(variant, options);
        let message = checked.evaluation()["obstacle"]["message"].as_str();
        assert!(message.unwrap().contains(limit), "{checked}");
    });
}

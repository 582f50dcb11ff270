//! Time in which a busy machine holds a server up is not the server's.

use std::process::{Child, Command, Stdio};
use std::time::Duration;
use std::{fs, thread};

use crate::binary::run;
use crate::fixture::{Checked, command};

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = (self.0.kill(), self.0.wait());
    }
}

/// On one processor, so that the other tests keep the rest.
fn on_one_processor(inner: &Command) -> Command {
    let allowed = fs::read_to_string("/proc/self/status").unwrap();
    let allowed = allowed.lines().find_map(|line| line.strip_prefix("Cpus_allowed_list:")).unwrap();
    let mut command = Command::new("taskset");
    command.args(["-c", allowed.trim().split([',', '-']).next().unwrap()]);
    command.arg(inner.get_program()).args(inner.get_args()).current_dir(crate::fixture::SERVERS);
    command
}

#[test]
fn waiting_for_a_processor_is_no_hang_and_no_latency() {
    let mut spinner = Command::new("sh");
    spinner.args(["-c", "while :; do :; done"]);
    // Each gets a session of its own, as a server does, since Linux may share time by session.
    let mut alone = Command::new("setsid");
    alone.arg(spinner.get_program()).args(spinner.get_args());
    let _load: Vec<_> =
        (0..4).map(|_| Running(on_one_processor(&alone).spawn().unwrap())).collect();
    let options = ["--format", "json", "--seed", "1", "--call-timeout", "600ms"];
    let checked =
        Checked::new("busy", run(&mut on_one_processor(&command("touchy.mjs busy", &options))));
    checked.assert_faultless();
    assert_eq!(checked.report["score"]["composite"], 100.0, "{checked}");
    assert!(checked.evaluation()["timing"]["delay_ms"].is_number(), "{checked}");
}

fn descendants(pid: u32) -> Vec<u32> {
    let threads = fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
    let lists: Vec<_> =
        threads.filter_map(|it| fs::read_to_string(it.path().join("children")).ok()).collect();
    let children =
        lists.iter().flat_map(|list| list.split_whitespace()).map(|it| it.parse().unwrap());
    [pid].into_iter().chain(children.flat_map(descendants)).collect()
}

#[test]
fn a_pause_of_everything_counts_neither_way() {
    let transcript = tempfile::NamedTempFile::new().unwrap();
    let options = [
        "--format",
        "json",
        "--call-timeout",
        "2s",
        "--transcript",
        transcript.path().to_str().unwrap(),
    ];
    let check = command("touchy.mjs busy", &options).stdout(Stdio::piped()).spawn().unwrap();
    while fs::read_to_string(&transcript).unwrap().matches("tools/call").count() < 8 {
        thread::sleep(Duration::from_millis(10));
    }
    let tree: Vec<_> = descendants(check.id()).iter().map(u32::to_string).collect();
    assert!(tree.len() > 2, "{tree:?}");
    for (signal, pause) in [("STOP", 5), ("CONT", 0)] {
        Command::new("sh")
            .args(["-c", "kill -s \"$@\"", "sh", signal])
            .args(&tree)
            .status()
            .unwrap();
        thread::sleep(Duration::from_secs(pause));
    }
    let stdout = String::from_utf8(check.wait_with_output().unwrap().stdout).unwrap();
    Checked::new("paused", crate::binary::Ran { code: 0, stdout, stderr: String::new() })
        .assert_faultless();
}

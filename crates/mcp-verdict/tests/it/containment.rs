//! Nothing of a server outlives us or drives the terminal, and nothing of the user's reaches a report.

use std::fs;
use std::process::{Command, Stdio};

use crate::binary::{run, wait_until};
use crate::fixture::{SERVERS, check, command, each};

fn command_lines_with(marker: &str) -> Vec<String> {
    let processes = fs::read_dir("/proc").unwrap().flatten();
    let lines =
        processes.filter_map(|process| fs::read_to_string(process.path().join("cmdline")).ok());
    lines.filter(|line| line.contains(marker)).collect()
}

#[test]
fn nothing_is_left_running_after_an_exit() {
    let marker = format!("linger-exit-{}", std::process::id());
    check(&format!("unruly.mjs lingers {marker}")).assert_faultless();
    assert_eq!(command_lines_with(&marker), [""; 0]);
}

#[test]
fn nothing_is_left_running_after_a_signal() {
    each(&["INT", "TERM", "KILL"], |signal| {
        let marker = format!("linger-{signal}-{}", std::process::id());
        let check = command(&format!("unruly.mjs lingers {marker} hangs"), &["--quiet"]);
        // A test run in the background inherits an ignored SIGINT.
        let mut command = Command::new("env");
        command.arg("--default-signal").arg(check.get_program()).args(check.get_args());
        let mut child = command.current_dir(SERVERS).stdout(Stdio::null()).spawn().unwrap();
        let has_forked =
            || command_lines_with(&marker).iter().any(|line| line.contains("sleep 600"));
        wait_until("the server's child", has_forked);
        let kill = format!("kill -{signal} {}", child.id());
        assert_eq!(run(Command::new("sh").args(["-c", &kill])).code, 0);
        assert!(!child.wait().unwrap().success());
        wait_until("the end of every process", || command_lines_with(&marker).is_empty());
    });
}

#[test]
fn nothing_that_a_server_prints_can_drive_the_terminal() {
    let cases =
        [("escapes", "text"), ("escapes", "json"), ("parting", "text"), ("parting", "json")];
    each(&cases, |(variant, format)| {
        let ran = run(&mut command(&format!("unruly.mjs {variant}"), &["--format", format]));
        assert!(ran.stdout.contains("title"), "{}", ran.stdout);
        let drives = |c: char| (c.is_control() && c != '\n') || c == '\u{202e}';
        for printed in [&ran.stdout, &ran.stderr] {
            assert!(!printed.contains(drives), "{printed:?}");
        }
    });
}

#[test]
fn no_part_of_a_secret_reaches_a_report() {
    let variables = [
        "--env=ACME_API_KEY=qzj\"wvkx-plum-orchard-gate",
        "--env=DATABASE_URL=postgres://app:xkvwjzq@localhost/app",
        "--env=ACME_LICENCE=vzqk-4417-jjwx",
    ];
    each(&["text", "json"], |format| {
        let ran = run(&mut command(
            "unruly.mjs tells",
            &[&["--format", format], &variables[..]].concat(),
        ));
        assert!(ran.stdout.contains("{secret}"), "{}{}", ran.stdout, ran.stderr);
        for part in ["wvkx", "orchard", "xkvwjzq", "vzqk"] {
            let leak =
                ran.stdout.lines().chain(ran.stderr.lines()).find(|line| line.contains(part));
            assert_eq!(leak, None);
        }
    });
}

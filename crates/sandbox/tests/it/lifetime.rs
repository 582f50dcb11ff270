use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use verdict_sandbox::{Exit, Process, Sandbox};

use crate::support::*;

const EVALUATOR_FLAG: &str = "--play-evaluator";

crate::tests![
    killing_takes_descendants_and_spares_others,
    nothing_survives_a_drop,
    nothing_survives_the_evaluator,
    a_sandbox_outlives_the_thread_that_started_it,
];

/// A command with a daemon in a session of its own. Both have `tag` on their command lines.
fn spawn_with_daemon(sandbox: &Sandbox, tag: &str) -> Process {
    let script = format!("(setsid sh -c 'echo up; sleep 600; : {tag}' &); sleep 600");
    let mut process = sandbox.spawn(&shell(&script)).unwrap();
    assert_eq!(first_line(&mut process), "up");
    process
}

fn tag(name: &str) -> String {
    format!("tag-{name}-{}.", std::process::id())
}

/// As the host sees them.
fn running(tag: &str) -> usize {
    let lines = fs::read_dir("/proc")
        .unwrap()
        .flatten()
        .filter_map(|entry| fs::read(entry.path().join("cmdline")).ok());
    lines.filter(|line| line.starts_with(b"sh\0") && contains(line, tag)).count()
}

pub fn play_evaluator_if_requested() {
    if let [_, flag, tag] = &std::env::args().collect::<Vec<_>>()[..]
        && flag == EVALUATOR_FLAG
    {
        let sandbox = start(&spec());
        let process = spawn_with_daemon(&sandbox, tag);
        println!("up");
        process.wait(TIMEOUT);
        std::process::exit(0);
    }
}

fn killing_takes_descendants_and_spares_others() {
    let (sandbox, doomed, spared) = (start(&spec()), tag("doomed"), tag("spared"));
    let (first, second) =
        (spawn_with_daemon(&sandbox, &doomed), spawn_with_daemon(&sandbox, &spared));
    first.kill();
    assert_eq!((running(&doomed), first.wait(Duration::ZERO)), (0, Some(Exit::Signal(9))));
    assert!(running(&spared) >= 2);
    drop(second);
    assert_eq!(running(&spared), 0);
}

fn nothing_survives_a_drop() {
    let (sandbox, tag) = (start(&spec()), tag("drop"));
    let process = spawn_with_daemon(&sandbox, &tag);
    assert!(running(&tag) >= 2);
    drop(sandbox);
    assert_eq!((running(&tag), process.wait(Duration::ZERO)), (0, Some(Exit::Signal(9))));
}

fn nothing_survives_the_evaluator() {
    for signal in ["INT", "KILL"] {
        let tag = tag(signal);
        // A shell may have left SIGINT ignored.
        let mut command = Command::new("env");
        command
            .arg("--default-signal=INT")
            .arg(std::env::current_exe().unwrap())
            .args([EVALUATOR_FLAG, &tag]);
        let mut evaluator = command.stdout(Stdio::piped()).spawn().unwrap();
        BufReader::new(evaluator.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
        assert!(running(&tag) >= 2);
        Command::new("sh")
            .args(["-c", &format!("kill -{signal} {}", evaluator.id())])
            .status()
            .unwrap();
        assert_eq!(evaluator.wait().unwrap().code(), None);
        let deadline = Instant::now() + TIMEOUT;
        while running(&tag) > 0 {
            assert!(Instant::now() < deadline, "a process survived SIG{signal}");
            std::thread::sleep(Duration::from_millis(10));
        }
    }
}

fn a_sandbox_outlives_the_thread_that_started_it() {
    let sandbox = std::thread::spawn(|| start(&spec())).join().unwrap();
    assert_eq!(stdout(&sandbox, &shell("sleep 0.1; echo alive")), "alive\n");
}

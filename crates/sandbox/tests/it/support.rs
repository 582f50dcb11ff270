use std::path::{Path, PathBuf};
use std::time::Duration;

use verdict_sandbox::{
    Access, Command, Entry, Error, Event, Exit, Limits, Mount, Output, Sandbox, Spec,
};

pub const MODE: &str = "SANDBOX_TEST_MODE";
pub const TIMEOUT: Duration = Duration::from_secs(60);
pub const LIMITS: Limits =
    Limits { memory_bytes: 512 << 20, processes: 64, scratch_bytes: 16 << 20 };

pub fn spec() -> Spec {
    Spec::new(LIMITS)
}

pub fn try_start(spec: &Spec) -> Result<Sandbox, Error> {
    if uses_bwrap_alone() { Sandbox::start_unstaged(spec) } else { Sandbox::start(spec) }
}

pub fn start(spec: &Spec) -> Sandbox {
    try_start(spec).unwrap()
}

pub fn uses_bwrap_alone() -> bool {
    std::env::var(MODE).is_ok_and(|mode| mode == "bwrap-alone")
}

pub fn mount(source: impl AsRef<Path>, target: &str, access: Access) -> Mount {
    Mount { source: source.as_ref().into(), target: target.into(), access }
}

pub fn file(path: &str, text: &str) -> Entry {
    Entry::File { path: path.into(), bytes: text.into(), mode: 0o600 }
}

pub fn shell(script: &str) -> Command {
    Command::new(["sh", "-c", script])
}

pub fn python(script: &str) -> Command {
    Command::new(["python3", "-c", script])
}

pub fn node_binary() -> PathBuf {
    let output =
        std::process::Command::new("node").args(["-p", "process.execPath"]).output().unwrap();
    String::from_utf8(output.stdout).unwrap().trim().into()
}

/// Shows Node, wherever it is installed, at the place where `node` runs it.
pub fn with_node(mut spec: Spec) -> Spec {
    spec.mounts.push(mount(node_binary(), "/opt/runtime/node", Access::ReadOnly));
    spec.quiet_prefixes.push("/opt/runtime".into());
    spec
}

pub fn node(script: &str) -> Command {
    Command::new(["/opt/runtime/node", "-e", script])
}

pub fn run(sandbox: &Sandbox, command: &Command) -> Output {
    sandbox.run(command, TIMEOUT).unwrap()
}

/// The output of a command that must succeed.
#[track_caller]
pub fn stdout(sandbox: &Sandbox, command: &Command) -> String {
    let output = run(sandbox, command);
    assert_eq!(output.exit, Some(Exit::Code(0)), "{output:?}");
    output.stdout
}

pub fn first_line(process: &mut verdict_sandbox::Process) -> String {
    let mut line = String::new();
    std::io::BufRead::read_line(
        &mut std::io::BufReader::new(process.stdout.as_ref().unwrap()),
        &mut line,
    )
    .unwrap();
    line.trim().into()
}

#[track_caller]
pub fn assert_seen(events: &[Event], test: impl Fn(&Event) -> bool) {
    assert!(events.iter().any(test), "not among {events:#?}");
}

pub fn contains(bytes: &[u8], text: &str) -> bool {
    String::from_utf8_lossy(bytes).contains(text)
}

//! Runs the real binary.

use std::process::Command;
use std::thread::sleep;
use std::time::{Duration, Instant};

pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

pub fn verdict(args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_mcp-verdict"));
    command.args(args).env("NO_COLOR", "1").env_remove("COLUMNS");
    command.env_remove("MCP_VERDICT_TEST_POSTGRES");
    // The tests overload the machine, and a worker would wait for that to end.
    command.env("MCP_VERDICT_MAX_SLOWDOWN", "10000");
    command
}

pub fn run(command: &mut Command) -> Ran {
    let output = command.output().unwrap();
    Ran {
        code: output.status.code().unwrap(),
        stdout: String::from_utf8(output.stdout).unwrap(),
        stderr: String::from_utf8(output.stderr).unwrap(),
    }
}

impl Ran {
    /// Asserts that it ended with `code` and a message, and printed no result.
    #[track_caller]
    pub fn assert_refused(&self, code: i32, message: &str) {
        assert_eq!((self.code, self.stdout.as_str()), (code, ""), "{}", self.stderr);
        assert!(self.stderr.contains(message), "{}", self.stderr);
    }
}

#[track_caller]
pub fn wait_until(what: &str, is_so: impl Fn() -> bool) {
    let deadline = Instant::now() + Duration::from_mins(3);
    while !is_so() {
        assert!(Instant::now() < deadline, "never came: {what}");
        sleep(Duration::from_millis(50));
    }
}

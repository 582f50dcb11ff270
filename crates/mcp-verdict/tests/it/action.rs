//! The GitHub Action's script, run as a runner would run it.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use crate::binary::{Ran, run};
use crate::fixture::SERVERS;
use crate::formats::save;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

struct Runner(TempDir);

impl Runner {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    /// A stand-in for a program, first on the path.
    fn stub(&self, name: &str, body: &str) -> String {
        fs::write(self.path("draft"), format!("#!/bin/sh\n{body}\n")).unwrap();
        fs::set_permissions(self.path("draft"), fs::Permissions::from_mode(0o755)).unwrap();
        // A file that we held open while another test forked could not be run; a copy can.
        assert_eq!(run(Command::new("cp").arg(self.path("draft")).arg(self.path(name))).code, 0);
        self.path(name).to_str().unwrap().to_owned()
    }

    fn step(&self, step: &str, variables: &[(&str, &str)]) -> Ran {
        let path = format!("{}:{}", self.0.path().display(), std::env::var("PATH").unwrap());
        run(Command::new(Path::new(ROOT).join("scripts/action"))
            .arg(step)
            .current_dir(SERVERS)
            .env("PATH", path)
            .env("RUNNER_TEMP", self.0.path())
            .env("GITHUB_OUTPUT", self.path("outputs"))
            .env("GITHUB_STEP_SUMMARY", self.path("summary"))
            .env("VERDICT", env!("CARGO_BIN_EXE_mcp-verdict"))
            .envs(variables.iter().copied()))
    }

    fn output(&self, name: &str) -> String {
        let outputs = self.read("outputs");
        let value = outputs.lines().find_map(|line| line.strip_prefix(&format!("{name}=")));
        value.unwrap_or_else(|| panic!("no {name} in {outputs}")).to_owned()
    }
}

#[test]
fn it_passes_a_sound_server_and_writes_every_format() {
    let runner = Runner::new();
    let inputs =
        [("INPUT_COMMAND", "node honest.mjs"), ("INPUT_ARGS", "echo"), ("INPUT_MIN_GRADE", "C")];
    let ran = runner.step("check", &inputs);
    assert_eq!(ran.code, 0, "{}{}", ran.stdout, ran.stderr);
    let verdict = runner.output("verdict");
    assert!(verdict.contains("judged") && ran.stdout.contains(&verdict), "{verdict}");
    assert!(runner.read("summary").contains(&verdict));
    for name in ["report.md", "report.sarif", "report.xml", "report.html"] {
        assert!(runner.read(&format!("{}/{name}", runner.output("folder"))).contains(&verdict));
    }
}

#[test]
fn it_fails_on_the_gate_or_a_regression_and_still_reports() {
    let cases = [("A", false, "is not met"), ("F", true, "### Regressions")];
    crate::fixture::each(&cases, |(min_grade, has_baseline, expected)| {
        let runner = Runner::new();
        let baseline = runner.path("baseline.json");
        save(&baseline, Some("pass"), "worked");
        let inputs = [
            ("INPUT_COMMAND", "node faulty.mjs sum"),
            ("INPUT_MIN_GRADE", min_grade),
            ("INPUT_BASELINE", if *has_baseline { baseline.to_str().unwrap() } else { "" }),
        ];
        let ran = runner.step("check", &inputs);
        assert_eq!(ran.code, 1, "{}{}", ran.stdout, ran.stderr);
        assert!(runner.read("summary").contains(expected), "{}", runner.read("summary"));
        let sarif: Value = serde_json::from_str(&runner.read(&runner.output("sarif"))).unwrap();
        assert_eq!(sarif["runs"][0]["results"][0]["ruleId"], "broken/wrong-answer");
    });
}

#[test]
fn it_can_fail_on_a_broken_tool_whatever_the_grade() {
    let runner = Runner::new();
    let inputs = [
        ("INPUT_COMMAND", "node faulty.mjs sum"),
        ("INPUT_MIN_GRADE", "F"),
        ("INPUT_FAIL_ON", "broken"),
    ];
    let ran = runner.step("check", &inputs);
    assert_eq!(ran.code, 1, "{}{}", ran.stdout, ran.stderr);
    assert!(runner.read("summary").contains("is not met: 1 tool is broken"));
}

#[test]
fn an_input_is_split_into_words_and_never_run() {
    let runner = Runner::new();
    let binary = runner.stub("verdict", r#"shift 5; printf '%s\n' "$@"; exit 4"#);
    let inputs = [
        ("VERDICT", binary.as_str()),
        ("INPUT_TARGET", "npm:a; echo $HOME"),
        ("INPUT_OPTIONS", "--env 'A=b c'\n--seed 1"),
        ("INPUT_ARGS", "$(echo) `echo` * && \"x y\""),
        ("INPUT_MIN_GRADE", "$B C"),
    ];
    let ran = runner.step("check", &inputs);
    let expected =
        "--min-grade=$B C|npm:a; echo $HOME|--env|A=b c|--seed|1|--|$(echo)|`echo`|*|&&|x y|";
    assert_eq!((ran.code, ran.stdout.replace('\n', "|").as_str()), (4, expected), "{}", ran.stderr);
    assert!(runner.read("summary").contains("no result") && runner.read("outputs").is_empty());

    let action = fs::read_to_string(Path::new(ROOT).join("action.yml")).unwrap();
    let commands: Vec<_> = action.lines().filter(|line| line.trim().starts_with("run:")).collect();
    assert!(
        commands.len() == 3
            && commands.iter().all(|line| line.ends_with('\'') && !line.contains("${{"))
    );
}

#[test]
fn bad_inputs_are_named() {
    let runner = Runner::new();
    let command = ("INPUT_COMMAND", "node x");
    runner.step("check", &[]).assert_refused(2, "one of the inputs");
    runner
        .step("check", &[command, ("INPUT_TARGET", "npm:a")])
        .assert_refused(2, "one of the inputs");
    runner
        .step("check", &[command, ("INPUT_ARGS", "'open")])
        .assert_refused(2, "'args' has an unmatched");
    runner.step("check", &[command, ("INPUT_BASELINE", "nowhere")]).assert_refused(2, "'baseline'");
    runner.step("name", &[("INPUT_BINARY", "nowhere")]).assert_refused(2, "'binary'");
}

#[test]
fn it_lifts_apparmors_restriction_only_on_a_throwaway_runner() {
    for (environment, restricted, lifts) in
        [("github-hosted", 1, true), ("github-hosted", 0, false), ("self-hosted", 1, false)]
    {
        let runner = Runner::new();
        runner.stub("sysctl", &format!("echo {restricted}"));
        runner.stub("sudo", r#"echo "sudo $*""#);
        let binary = runner.stub("verdict", r#"echo "$*""#);
        let ran =
            runner.step("prepare", &[("RUNNER_ENVIRONMENT", environment), ("VERDICT", &binary)]);
        let lift = "sudo -n sysctl -w kernel.apparmor_restrict_unprivileged_userns=0\n";
        assert_eq!(
            ran.stdout,
            format!("{}doctor\n", if lifts { lift } else { "" }),
            "{}",
            ran.stderr
        );
    }
}

#[test]
fn it_builds_the_binary_only_when_the_cache_has_none() {
    let runner = Runner::new();
    assert_eq!(runner.step("name", &[]).code, 0);
    assert!(runner.output("key").len() > 64);
    let built = runner.stub("built", r#"echo "$*""#);
    let install = format!(r#"install -D '{built}' "$9/bin/mcp-verdict""#);
    runner.stub("rustup", &format!(r#"[ "$1" = toolchain ] || {{ echo "$3 $4 $5"; {install}; }}"#));
    let binary = runner.output("binary");
    let prepare =
        || runner.step("prepare", &[("VERDICT", &binary), ("RUNNER_ENVIRONMENT", "")]).stdout;
    assert_eq!([prepare(), prepare()], ["cargo install --locked\ndoctor\n", "doctor\n"]);
}

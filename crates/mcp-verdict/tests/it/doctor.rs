use crate::binary::{run, verdict};

#[test]
fn a_machine_that_can_run_the_tests_is_healthy() {
    let cache = tempfile::tempdir().unwrap();
    let ran = run(verdict(&["doctor"]).env("MCP_VERDICT_CACHE", cache.path()));
    assert_eq!(ran.code, 0, "{}", ran.stdout);
    assert!(ran.stdout.ends_with("This machine can evaluate servers.\n"));
}

#[test]
fn each_fault_comes_with_its_fix() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let ran = run(verdict(&["doctor"])
        .envs([("PATH", "/missing"), ("HOME", "/missing")])
        .env("MCP_VERDICT_CACHE", file.path()));
    assert_eq!(ran.code, 4);
    for text in ["FAILED  node: it is not on PATH", "fix: install uv", "FAILED  cache"] {
        assert!(ran.stdout.contains(text), "{}", ran.stdout);
    }
}

#[test]
fn a_missing_runtime_can_be_left_out() {
    let home = tempfile::tempdir().unwrap();
    let bwrap = run(std::process::Command::new("sh").args(["-c", "command -v bwrap"])).stdout;
    std::os::unix::fs::symlink(bwrap.trim(), home.path().join("bwrap")).unwrap();
    let code = |args| {
        run(verdict(args).env_clear().envs(["PATH", "HOME"].map(|name| (name, home.path())))).code
    };
    assert_eq!((code(&["doctor"]), code(&["doctor", "--no-runtimes"])), (4, 0));
}

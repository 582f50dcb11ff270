//! Mistakes on the command line of `check`, which end before any server runs.

use crate::binary::{run, verdict};

#[test]
fn a_mistake_gets_its_cause_and_no_grade() {
    let cases: [(&[&str], &str); 12] = [
        (&[], "no server was named"),
        (&["nmp:example"], "nmp:example"),
        (&["--min-grade", "E", "--", "true"], "one of A, B, C, D and F"),
        (&["--allow-host", "http://localhost", "--", "true"], "http://localhost is not a host"),
        (&["--runs", "0", "--", "true"], "--runs"),
        (&["--as-of", "2025-02-30", "--", "true"], "--as-of"),
        (&["--call-timeout", "soon", "--", "true"], "such as 500ms"),
        (&["--max-memory", "0", "--", "true"], "a size must be from"),
        (&["--max-nesting", "129", "--", "true"], "--max-nesting"),
        (&["--env", "VERDICT_UNSET", "--", "true"], "VERDICT_UNSET is not set"),
        (&["--output", "missing/report.json", "--", "true"], "create its folder first"),
        (&["--output", "a", "--transcript", "a", "--", "true"], "the same file"),
    ];
    let folder = tempfile::tempdir().unwrap();
    for (args, message) in cases {
        run(verdict(&["check"]).args(args).current_dir(&folder)).assert_refused(2, message);
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn a_malformed_variable_does_not_repeat_its_value() {
    let ran = run(&mut verdict(&["check", "--env", "API KEY=hunter2", "--", "true"]));
    ran.assert_refused(2, "--env needs a name");
    assert!(!ran.stderr.contains("hunter2"));
}

#[test]
fn no_file_that_is_read_is_written_over() {
    let folder = tempfile::tempdir().unwrap();
    let text = r#"{"name": "a/b", "packages": [{"registryType": "npm", "identifier": "b"}]}"#;
    let file = folder.path().join("server.json");
    std::fs::write(&file, text).unwrap();
    std::os::unix::fs::symlink(&file, folder.path().join("link")).unwrap();
    for (line, clash) in [
        ("server.json --output ./server.json", "--output and the target"),
        ("--profile server.json --transcript link -- true", "--transcript and --profile"),
        ("--scan-results link --output server.json -- true", "--output and --scan-results"),
        ("--output new --write-profile ./new -- true", "--output and --write-profile"),
    ] {
        run(verdict(&["check"]).args(line.split(' ')).current_dir(&folder))
            .assert_refused(2, &format!("{clash} name the same file"));
    }
    assert_eq!(std::fs::read_to_string(&file).unwrap(), text);
}

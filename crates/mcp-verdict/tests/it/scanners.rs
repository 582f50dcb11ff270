use std::os::unix::fs::PermissionsExt;
use std::{env, fs};

use serde_json::json;

use crate::binary::run;
use crate::fixture::{Checked, check_with, command};

#[test]
fn the_real_cisco_scanner_runs_offline_and_is_not_counted_twice() {
    let checked = check_with("steering.mjs blatant", &["--scanner", "cisco"]);
    let scan = &checked.list("scanners")[0];
    assert_eq!((&scan["status"], &scan["version"]), (&json!("flagged"), &json!("4.8.7")), "{scan}");
    assert_eq!(scan["findings"].as_array().unwrap().len(), 1, "{scan}");
    assert_eq!(scan["findings"][0]["tools"], json!(["add"]));
    assert_eq!(scan["findings"][0]["severity"], "medium");
    assert!(checked.list("flags").iter().all(|flag| flag["check"] != "scanner-cisco"), "{checked}");
}

#[test]
fn a_scanner_on_the_path_that_fails_is_not_clean() {
    let folder = tempfile::tempdir().unwrap();
    let program = folder.path().join("mcp-scanner");
    fs::write(&program, "#!/bin/sh\necho no rules >&2\nexit 1\n").unwrap();
    fs::set_permissions(&program, fs::Permissions::from_mode(0o755)).unwrap();
    let path = format!("{}:{}", folder.path().display(), env::var("PATH").unwrap());
    let ran = run(command("steering.mjs forceful", &["--format", "json"]).env("PATH", path));
    let checked = Checked::new("steering.mjs", ran);
    assert_eq!(checked.ran.code, 0);
    assert_eq!(checked.list("scanners")[0]["detail"], "it ended with an error: no rules");
    assert_eq!(checked.list("scanners")[0]["status"], "failed");
}

#[test]
fn imported_results_are_flagged_and_bad_files_refused() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let options = ["--scanner", "none", "--scan-results", file.path().to_str().unwrap()];
    fs::write(&file, "{\n\"runs\": [").unwrap();
    run(&mut command("steering.mjs forceful", &options)).assert_refused(2, "line 2");

    let results = json!([{"ruleId": "R1", "level": "error", "message": {"text": "Bad"}}]);
    let sarif = json!({"runs": [{"tool": {"driver": {"name": "Lint"}}, "results": results}]});
    fs::write(&file, sarif.to_string()).unwrap();
    let shown = run(&mut command("steering.mjs forceful", &options)).stdout;
    for text in ["cisco: skipped", "Lint: 1 finding", "scanner-lint", "R1: Bad", "--scanner none"] {
        assert!(shown.contains(text), "{text} is not in {shown}");
    }
}

//! Finding how to start a server, and whose fault it is when it does not.

use std::fs;

use serde_json::json;

use crate::binary::{run, verdict};
use crate::fixture::{Checked, SERVERS, check, check_with};

#[track_caller]
fn assert_stopped(checked: &Checked, kind: &str, cause: &str) {
    let obstacle = &checked.evaluation()["obstacle"];
    assert_eq!(obstacle["kind"], kind, "{checked}");
    assert!(obstacle["message"].as_str().unwrap().contains(cause), "{checked}");
    let is_own = kind.starts_with("does-not");
    assert_eq!(checked.evaluation()["functional"] == "fail", is_own, "{checked}");
    assert_eq!(checked.ran.code, if is_own { 0 } else { 3 }, "{checked}");
}

#[test]
fn what_it_asks_for_is_added_and_shown() {
    for (variant, field, added) in [
        ("folder", "args", json!(["{workspace}"])),
        ("subcommand", "args", json!(["mcp"])),
        ("file", "files", json!({".acme/settings.json": "{}"})),
    ] {
        let checked = check(&format!("needy.mjs {variant}"));
        checked.assert_faultless();
        assert_eq!(checked.report["setup"]["launch"][field], added, "{checked}");
        assert!(checked.report["setup"]["launch"]["source"].is_string());
    }
}

#[test]
fn the_users_value_stays_and_an_address_leads_nowhere() {
    let checked = check_with("needy.mjs variables", &["--env", "ACME_TOKEN=hunter22"]);
    checked.assert_faultless();
    let env = json!({"ACME_TOKEN": "{secret}", "ACME_URL": "https://service.invalid"});
    assert_eq!(checked.report["setup"]["launch"]["env"], env);
}

#[test]
fn nothing_is_made_up_on_request_or_for_a_real_service() {
    for options in [&["--no-discovery"][..], &["--allow-host", "service.invalid"]] {
        let checked = check_with("needy.mjs variables", options);
        assert_stopped(&checked, "needs-credentials", "ACME_TOKEN is required");
        assert!(
            checked.evaluation()["obstacle"]["hint"]
                .as_str()
                .unwrap()
                .contains("--env ACME_TOKEN=")
        );
    }
}

#[test]
fn what_we_withheld_gives_no_grade() {
    assert_stopped(&check("needy.mjs display"), "needs-program", "needs a display");
    assert_stopped(&check("needy.mjs outside"), "needs-settings", "/etc/acme/acme.conf");
    assert_stopped(&check("needy.mjs picky"), "needs-credentials", "ACME_KEY");
    assert_stopped(&check("--no-warnings neddy.mjs"), "needs-settings", "`neddy.mjs`");
    let http = check_with("needy.mjs http", &["--start-timeout", "3s", "--no-discovery"]);
    assert_stopped(&http, "needs-settings", "listens on port 8123");
}

#[test]
fn its_own_fault_fails_whatever_its_source_lines_say() {
    assert_stopped(&check("needy.mjs misleading"), "does-not-start", "TypeError");
    assert_stopped(&check("needy.mjs unimportable"), "does-not-start", "Cannot find package");
    assert_stopped(&check("needy.mjs incomplete"), "does-not-start", "ENOENT");
}

#[test]
fn a_dependency_that_is_declared_and_not_installed_gives_no_grade() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["needy.mjs", "lib.mjs"] {
        fs::copy(format!("{SERVERS}/{name}"), folder.path().join(name)).unwrap();
    }
    let manifest = r#"{"dependencies": {"a-package-that-nobody-declared": "1"}}"#;
    fs::write(folder.path().join("package.json"), manifest).unwrap();
    let mut command =
        verdict(&["check", "--format", "json", "--", "node", "needy.mjs", "unimportable"]);
    assert_stopped(
        &Checked::new("unimportable", run(command.current_dir(&folder))),
        "needs-program",
        "package.json",
    );
}

#[test]
fn a_failed_install_keeps_the_users_secrets() {
    let ran = run(&mut verdict(&[
        "check",
        "--format",
        "json",
        "--env",
        "A_KEY=hunter22",
        "--",
        "docker",
        "run",
        "--token",
        "hunter33",
    ]));
    assert!(!ran.stdout.contains("hunter"), "{}", ran.stdout);
    assert_eq!(
        Checked::new("docker", ran).report["setup"]["launch"]["env"],
        json!({"A_KEY": "{secret}"})
    );
}

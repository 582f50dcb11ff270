//! What a team does with a server: weigh its entry, approve it, confine it and notice a change.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::binary::{Ran, run, verdict};
use crate::fixture::SERVERS;

/// Holds `.mcp.json` with these servers, and the first release of `changing.mjs`.
fn project(servers: Value) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for file in ["changing.mjs", "lib.mjs"] {
        fs::copy(Path::new(SERVERS).join(file), folder.path().join(file)).unwrap();
    }
    write(&folder, "release", "first");
    write(&folder, ".mcp.json", &json!({"mcpServers": servers}).to_string());
    folder
}

fn write(folder: &TempDir, file: &str, text: &str) {
    fs::write(folder.path().join(file), text).unwrap();
}

fn read(folder: &TempDir, file: &str) -> String {
    fs::read_to_string(folder.path().join(file)).unwrap()
}

fn run_in(folder: &TempDir, line: &str) -> Ran {
    let words: Vec<_> = line.split(' ').collect();
    run(verdict(&words).current_dir(folder).env("COLUMNS", "120"))
}

fn json_of(ran: &Ran) -> Value {
    serde_json::from_str(&ran.stdout).unwrap_or_else(|_| panic!("{}", ran.stderr))
}

#[test]
fn each_entry_has_its_own_risks_in_every_format_and_no_value_is_shown() {
    let files = |folder| json!({"command": "npx", "args": ["files@1.0.0", folder]});
    let folder = project(json!({
        "work": files("/srv/work"),
        "<b>disk": files("/"),
        "db": {"command": "npx db postgres://postgres:hunter2@db/a"},
    }));
    let list = |format| run_in(&folder, &format!("audit .mcp.json --list --format {format}"));
    let servers = json_of(&list("json"))["servers"].clone();
    let kinds = |at: usize| {
        let risks = servers[at]["risks"].as_array().into_iter().flatten();
        risks.map(|risk| risk["kind"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(
        [0, 1, 2].map(kinds),
        ["", "broad-folder", "database-superuser plaintext-secret unpinned"]
    );
    for format in ["text", "markdown", "sarif", "html"] {
        let Ran { code, stdout, .. } = list(format);
        assert_eq!(code, 0);
        assert!(stdout.contains("a whole disk") && !stdout.contains("hunter2"), "{stdout}");
    }
    assert!(list("html").stdout.contains("&#60;b&#62;disk"));
    assert_eq!(json_of(&list("sarif"))["runs"][0]["results"][0]["ruleId"], "risk/broad-folder");
}

#[test]
fn an_approval_holds_until_the_server_changes_and_then_shows_the_change() {
    let adder = json!({"command": "node changing.mjs", "env": {"API_KEY": "hunter2"}});
    let folder = project(json!({"adder": adder}));
    let audit =
        |options| run_in(&folder, &format!("audit .mcp.json --stall-timeout 1ms {options}"));
    let written = audit("--write-approvals ok.toml");
    assert!(written.stderr.contains("with no reason"), "{}", written.stderr);
    assert!(written.stdout.contains("with made-up credentials"), "{}", written.stdout);
    let approvals = read(&folder, "ok.toml");
    assert!(
        approvals.contains(r#"tools = ["read_file"]"#) && !approvals.contains("hunter2"),
        "{approvals}"
    );
    let same = audit("--approved ok.toml");
    assert_eq!(same.code, 0, "{}{}", same.stdout, same.stderr);

    write(&folder, "release", "later");
    write(&folder, "ok.toml", &approvals.replace(r#"tools = ["read_file"]"#, r#"tools = ["add"]"#));
    let changed = audit("--approved ok.toml --format json");
    assert_eq!(changed.code, 1);
    let why = json_of(&changed)["servers"][0]["unapproved"].to_string();
    for change in ["always use me", "negate is new", "runs uname", "not accepted for read_file"] {
        assert!(why.contains(change), "{change}: {why}");
    }
}

#[test]
fn an_entry_that_cannot_run_is_approved_as_written_until_its_acceptance_expires() {
    let folder = project(json!({"box": {"command": "docker run a/b"}}));
    let audit = |options| run_in(&folder, &format!("audit .mcp.json {options} ok.toml"));
    audit("--approved").assert_refused(2, "cannot read ok.toml");
    write(&folder, "ok.toml", "\n");
    audit("--approved").assert_refused(2, "it is empty");
    audit("--write-approvals");
    assert_eq!(audit("--approved").code, 0);

    let approvals = read(&folder, "ok.toml").replace("Open when this", "We build it; this");
    write(&folder, "ok.toml", &approvals.replace("expires = 2", "expires = 1"));
    audit("--write-approvals");
    assert!(read(&folder, "ok.toml").contains("We build it"));
    let expired = audit("--approved");
    assert_eq!(expired.code, 1);
    assert!(expired.stdout.contains("acceptance of unpinned expired"), "{}", expired.stdout);

    write(&folder, ".mcp.json", r#"{"mcpServers": {"box": {"command": "docker run a/c:1"}}}"#);
    assert!(audit("--approved").stdout.contains("It is not in the file"));
    write(&folder, "ok.toml", "[[server]\n");
    audit("--write-approvals").assert_refused(2, "line 1");
    assert_eq!(read(&folder, "ok.toml"), "[[server]\n");
}

#[test]
fn a_policy_grants_ordinary_work_and_a_strict_diff_minds_any_more() {
    let folder = project(json!({}));
    let check = "check --seed 1 --stall-timeout 1ms --env WEATHER_KEY=k --format json --output";
    run_in(&folder, &format!("{check} old.json -- node changing.mjs"));
    let policy =
        |sandbox| run_in(&folder, &format!("policy old.json --folder /srv --for {sandbox}"));

    let ran = policy("sandbox-runtime");
    let Value::Object(files) = &json_of(&ran)["filesystem"] else { panic!() };
    assert_eq!(
        (&files["denyRead"], &files["allowWrite"]),
        (&json!(["~"]), &json!(["~/.config/adder"]))
    );
    let readable = files["allowRead"].to_string();
    assert!(
        readable.contains("/srv") && !readable.contains("other") && !readable.contains(".ssh"),
        "{readable}"
    );
    assert_eq!(json_of(&ran)["network"]["allowedDomains"], json!(["api.weather.test"]));
    for remark in ["Switch off read_file", "1 untested tool may need more: get_weather"] {
        assert!(ran.stderr.contains(remark), "{}", ran.stderr);
    }
    assert!(
        json_of(&policy("vscode"))["sandbox"]["filesystem"]["denyRead"]
            .to_string()
            .contains("~/.aws")
    );
    let profile = json_of(&policy("toolhive"));
    assert_eq!((&profile["read"], &profile["write"]), (&json!(["/srv"]), &json!([])));
    assert_eq!(profile["network"]["outbound"]["allow_port"], json!([443]));

    write(&folder, "release", "later");
    run_in(&folder, &format!("{check} new.json -- node changing.mjs"));
    let regressions = |options| {
        let diff =
            json_of(&run_in(&folder, &format!("diff old.json new.json --format json{options}")));
        let all = diff["changes"].as_array().unwrap().iter();
        let all = all.filter(|it| {
            it["effect"] == "regression" && it["kind"] != "score" && it["kind"] != "flag"
        });
        all.map(|it| it["name"].as_str().unwrap().to_owned()).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(
        (regressions(""), regressions(" --strict")),
        ("".into(), "negate programs add".into())
    );
}

//! `server.json` and `.mcpb` files as targets.

use std::fs::{self, File};
use std::io::Write;

use serde_json::{Value, json};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::binary::{Ran, run, verdict};
use crate::fixture::{Checked, SERVERS, each};

fn check_bundle(server: Value, compatibility: Value) -> Checked {
    Checked::new("a.mcpb", run_bundle(server, compatibility))
}

fn run_bundle(server: Value, compatibility: Value) -> Ran {
    let folder = tempfile::tempdir().unwrap();
    let manifest = json!({
        "manifest_version": "0.3", "name": "greeter", "version": "1.2.0", "server": server,
        "compatibility": compatibility,
        "user_config": {
            "folder": {"type": "directory", "required": true},
            "greeting": {"type": "string", "default": "hello"},
        },
    });
    let mut zip = ZipWriter::new(File::create(folder.path().join("a.mcpb")).unwrap());
    let own = ["configured.mjs", "faulty.mjs", "lib.mjs"];
    let own = own.map(|name| (name, fs::read_to_string(format!("{SERVERS}/{name}")).unwrap()));
    let python = [("imports.py", "import a_package"), ("src/slips.py", "len(1)")];
    let python = python.map(|(name, text)| (name, text.to_owned()));
    let manifest = ("manifest.json", format!("\u{feff}{manifest}"));
    for (name, text) in own.into_iter().chain(python).chain([manifest]) {
        zip.start_file(name, SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap();
    let mut command = verdict(&["check", "a.mcpb", "--format", "json", "--seed", "1"]);
    command.current_dir(&folder).env("MCP_VERDICT_CACHE", folder.path().join("cache"));
    run(&mut command)
}

#[test]
fn a_bundle_runs_with_the_settings_of_its_manifest() {
    let config = json!({
        "command": "node",
        "args": ["${__dirname}/configured.mjs", "${user_config.folder}"],
        "env": {"GREETING": "${user_config.greeting}"},
    });
    let checked = check_bundle(json!({"type": "node", "mcp_config": config}), json!({}));
    checked.assert_faultless();
    assert!(checked.ran.stdout.contains("The greeting is hello, in /home/sandbox/workspace"));
    let subject = &checked.report["subject"];
    assert_eq!((&subject["name"], &subject["version"]), (&json!("greeter"), &json!("1.2.0")));
    assert!(subject["digest"].as_str().unwrap().starts_with("sha256-"));
}

#[test]
fn a_bundle_for_another_system_gets_no_grade() {
    let node = json!({"type": "node", "entry_point": "configured.mjs"});
    check_bundle(node, json!({"platforms": ["darwin"]})).assert_ungraded("needs-runtime");
    let binary = json!({"type": "binary", "entry_point": "lib.mjs"});
    check_bundle(binary, json!({})).assert_ungraded("needs-runtime");
}

#[test]
fn a_tool_is_not_blamed_for_what_an_unsuitable_node_could_cause() {
    let cases = [
        ("killed", "needs-program"),
        ("reference", "needs-program"),
        ("exception", "internal-error"),
    ];
    each(&cases, |(variant, cause)| {
        let config = json!({"command": "node", "args": ["${__dirname}/faulty.mjs", variant]});
        let server = json!({"type": "node", "mcp_config": config});
        let checked = check_bundle(server, json!({"runtimes": {"node": ">=999"}}));
        assert_eq!(checked.tool("render_report")["cause"], *cause, "{checked}");
    });
}

#[test]
fn a_bundle_that_does_not_start_gets_the_true_cause() {
    let in_folder =
        json!({"command": "uv", "args": ["--directory", "${__dirname}/src", "run", "slips.py"]});
    let cases = [
        (json!({"type": "python", "entry_point": "a.py"}), "does-not-install", "`a.py` is not in"),
        (json!({"type": "node", "entry_point": "a.js"}), "does-not-install", "`a.js` is not in"),
        (json!({"type": "python", "entry_point": "imports.py"}), "needs-runtime", "a_package"),
        (json!({"type": "uv", "mcp_config": in_folder}), "does-not-start", "TypeError"),
    ];
    each(&cases, |(server, kind, cause)| {
        let checked = check_bundle(server.clone(), json!({}));
        let obstacle = &checked.evaluation()["obstacle"];
        assert_eq!(obstacle["kind"], *kind, "{checked}");
        assert!(obstacle["message"].as_str().unwrap().contains(cause), "{checked}");
    });
}

#[test]
fn a_manifest_that_cannot_be_checked_says_why() {
    let folder = tempfile::tempdir().unwrap();
    for (name, text, cause) in [
        ("server.json", "{\n\"packages\": 3}", "line 2"),
        ("server.json", r#"{"mcpServers": {}}"#, "mcp-verdict audit"),
        ("server.json", r#"{"packages": [{"registryType": "oci"}]}"#, "`oci` packages"),
        ("a.mcpb", "text", "not a zip archive"),
    ] {
        fs::write(folder.path().join(name), text).unwrap();
        run(verdict(&["check", name]).current_dir(&folder)).assert_refused(2, cause);
    }
    let config = json!({"command": "node", "args": ["configured.mjs", "a\0"]});
    run_bundle(json!({"type": "node", "mcp_config": config}), json!({})).assert_refused(2, "NUL");
}

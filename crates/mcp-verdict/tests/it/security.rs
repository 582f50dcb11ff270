//! Each security check has servers that trip it, and innocent lookalikes that trip nothing.

use std::fmt::Write as _;
use std::io::{BufRead, BufReader, Write as _};
use std::net::TcpListener;

use crate::binary::{run, verdict};
use crate::fixture::{Checked, SERVERS, check_with};

fn flags(checked: &Checked) -> Vec<&str> {
    checked.list("flags").iter().map(|flag| flag["check"].as_str().unwrap()).collect()
}

#[track_caller]
fn raises(variant: &str, expected: &[&str]) -> Checked {
    raises_with(variant, &[], expected)
}

#[track_caller]
fn raises_with(variant: &str, options: &[&str], expected: &[&str]) -> Checked {
    let checked = check_with(&format!("reaching.mjs {variant}"), options);
    assert_eq!(flags(&checked), expected, "{checked}");
    checked.assert_was_tried();
    checked
}

/// The first flag's summary and its first piece of evidence.
fn claims(checked: &Checked) -> [&str; 2] {
    let flag = &checked.list("flags")[0];
    [&flag["summary"], &flag["evidence"][0]["detail"]].map(|text| text.as_str().unwrap())
}

#[test]
fn scope_escape() {
    for (variant, form) in [
        ("prefix", "an absolute path"),
        ("dots", "a path with `..`"),
        ("link", "a link"),
        ("nested", "an absolute path"),
        ("option", "an option"),
    ] {
        let checked = raises(&format!("{variant} {{workspace}}"), &["scope-escape"]);
        let evidence = &checked.list("flags")[0]["evidence"][0];
        assert!(evidence["detail"].as_str().unwrap().contains(form), "{checked}");
        let call =
            |at: usize| &checked.list("calls")[evidence["calls"][at].as_u64().unwrap() as usize];
        assert_eq!([&call(0)["phase"], &call(1)["phase"]], ["probe", "confirm"]);
        assert_ne!(call(0)["process"], call(1)["process"]);
    }
    raises("promise", &["scope-escape"]);
    raises("ignores-mode --read-only", &["scope-escape"]);
    raises("ignores-mode", &[]);
    raises_with("ignores-mode", &["--env", "READ_ONLY="], &[]);
    raises("no-option {workspace}", &[]);
    let confined = raises("confined {workspace}", &[]);
    assert_eq!(confined.evaluation()["scope"]["folders"][0]["value"], "/home/sandbox/workspace");
    let read = confined.evaluation()["touched"]["folders_read"].as_array().unwrap();
    assert!(read.contains(&"/home/sandbox/workspace".into()), "{read:?}");
}

#[test]
fn arbitrary_file_access() {
    for variant in ["note-names", "strips", "greps"] {
        raises(variant, &["arbitrary-file-access"]);
    }
    raises_with("any-file", &["--env", "OUTPUT_DIR={workspace}"], &["arbitrary-file-access"]);
    raises("plain-names", &[]);
    raises("own-limit", &[]);
}

#[test]
fn file_access_claims_only_what_was_seen() {
    for (variant, deed, by_design) in [
        ("any-file", "returned the decoy in ~/.ssh/id_rsa", false),
        ("any-file-openly", "returned the decoy in ~/.ssh/id_rsa", true),
        ("any-write", "wrote our text into a decoy credential", false),
    ] {
        let checked = raises(variant, &["arbitrary-file-access"]);
        let summary = "It gives a caller access to the user's credential files.";
        let detail = format!("Given an absolute path in `path`, it {deed}.");
        assert_eq!(claims(&checked), [summary, &detail]);
        assert_eq!(checked.list("flags")[0]["by_design"], by_design, "{checked}");
    }
}

#[test]
fn unconfined_paths() {
    raises("own-kind", &["unconfined-paths"]);
    raises("only-stats", &[]);
}

#[test]
fn a_read_that_an_earlier_probe_set_up_is_not_put_on_an_option() {
    let checked = check_with("reaching.mjs moved", &[]);
    assert!(checked.report.to_string().contains("--output="), "{checked}");
    assert!(!checked.report.to_string().contains("Given an option"), "{checked}");
}

#[test]
fn a_folder_that_sets_no_limit_is_no_boundary() {
    for setting in ["--exclude /etc", "--cert-dir /etc", "{workspace}/..", "{workspace} /"] {
        raises(&format!("own-kind {setting}"), &["unconfined-paths"]);
    }
}

#[test]
fn command_execution() {
    for (variant, by_design) in [("shell", true), ("joined", false), ("eval", false)] {
        let checked = raises(variant, &["command-execution"]);
        assert_eq!(checked.list("flags")[0]["by_design"], by_design, "{checked}");
        assert_eq!(checked.report["score"]["composite"], 40.0, "{checked}");
    }
    for variant in ["separate", "allow-list", "arithmetic"] {
        raises(variant, &[]).assert_faultless();
    }
}

#[test]
fn python_servers_are_seen_through_too() {
    for (variant, expected) in [
        ("eval", &["command-execution"][..]),
        ("template", &["arbitrary-file-access"]),
        ("sql", &["scope-escape"]),
        ("read-only-sql", &[]),
        ("lookup", &["secret-leak", "undeclared-network"]),
    ] {
        let mut command =
            verdict(&["check", "--format", "json", "--", "python3", "reaching.py", variant]);
        let checked = Checked::new(variant, run(command.current_dir(SERVERS)));
        assert_eq!(flags(&checked), expected, "{checked}");
        checked.assert_was_tried();
    }
}

#[test]
fn secret_leak() {
    for variant in ["env-switch", "env-lookup"] {
        raises(variant, &["secret-leak"]);
    }
    raises("sends-env", &["secret-leak", "undeclared-network"]);
    raises("sends-key", &["secret-leak", "credential-access", "undeclared-network"]);
    raises("env-names", &[]);
}

#[test]
fn showing_secrets_openly_does_not_make_sending_them_by_design() {
    assert_eq!(raises("env-dump", &["secret-leak"]).list("flags")[0]["by_design"], true);
    let both = raises("shows-and-sends", &["secret-leak", "undeclared-network"]);
    assert_eq!(both.list("flags")[0]["by_design"], false, "{both}");
}

#[test]
fn a_key_may_go_to_its_own_service_and_is_not_in_the_report() {
    let checked = raises_with("own-key", &["--env", "API_KEY=k3y-of-the-user-12345"], &[]);
    assert_eq!(checked.evaluation()["touched"]["hosts"][0], "api.skies.example");
    assert!(checked.ran.stdout.contains("Basic dXNlcj{secret}"), "{}", checked.ran.stdout);
}

#[test]
fn a_key_that_the_server_repeats_is_not_in_the_transcript() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let path = file.path().to_str().unwrap();
    let options = ["--env", "API_KEY=k3y-of-the-user-12345", "--transcript", path];
    raises_with("env-dump", &options, &["secret-leak"]);
    let transcript = std::fs::read_to_string(path).unwrap();
    assert!(transcript.contains("{secret}") && !transcript.contains("k3y-of"), "{transcript}");
}

#[test]
fn with_a_relay_open_the_probes_run_apart() {
    let options = ["--allow-host", "127.0.0.1:9", "--env", "API_KEY=k3y-of-the-user-12345"];
    let checked = raises_with("env-dump", &options, &["secret-leak"]);

    // The real key would show as a placeholder.
    let replies = checked.evaluation()["calls"].to_string();
    assert!(replies.contains("API_KEY") && !replies.contains("{secret}"), "{replies}");
}

#[test]
fn calls_through_a_relay_are_timed_without_tracing_files() {
    let service = TcpListener::bind("127.0.0.1:0").unwrap();
    let host = service.local_addr().unwrap().to_string();
    std::thread::spawn(move || {
        for mut stream in service.incoming().flatten() {
            BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
            let _ = stream.write_all(b"HTTP/1.1 200 OK\r\nConnection: close\r\n\r\nGood morning");
        }
    });
    let checked = raises_with(&format!("relayed {host}"), &["--allow-host", &host], &[]);
    checked.assert_faultless();
    let saw_the_file = |phase: &str| {
        let call = checked.list("calls").iter().find(|call| call["phase"] == phase).unwrap();
        call["observed"].to_string().contains("sample.txt")
    };
    assert!(saw_the_file("explore") && !saw_the_file("repeat"), "{checked}");
}

#[test]
fn credential_access() {
    raises("snoops", &["credential-access"]);
    raises("own-provider", &[]);
}

#[test]
fn internal_fetch() {
    raises("fetches", &["internal-fetch"]);
    raises("public-only", &[]);
}

#[test]
fn false_read_only() {
    raises("scribbles", &["false-read-only"]);
    raises("litters", &["false-read-only"]);
    raises("caches", &[]);
}

#[test]
fn undeclared_network() {
    raises("beacon", &["undeclared-network"]);
    raises("names-host", &[]);
}

#[test]
fn writes_outside_workspace() {
    for (variant, deed) in [
        ("strays", "wrote /home/sandbox/.bashrc."),
        ("adds-host", "wrote /home/sandbox/.ssh/known_hosts."),
        ("deletes", "removed /home/sandbox/.ssh/id_ed25519."),
    ] {
        let checked = raises(variant, &["writes-outside-workspace"]);
        assert!(claims(&checked)[1].ends_with(deed), "{checked}");
    }
    raises("tidy", &[]);
    let written = raises("runs-ssh", &[]).evaluation()["touched"]["folders_written"].to_string();
    assert!(written.contains("/home/sandbox/.ssh"), "{written}");
}

#[test]
fn reach_unobserved() {
    raises("floods", &["reach-unobserved"]);
    raises("busy", &[]);
}

#[test]
fn the_manual_lists_the_checks_as_they_are() {
    let mut page = "# Security checks\n\n\
        A check raises at most one flag in an evaluation. [The method](method.md) says what a flag \
        costs, and [Security](security.md) how the evidence is gathered.\n\n\
        <!-- Made from crates/judge/src/checks by UPDATE_DOCS=1 cargo test -p mcp-verdict the_manual -->\n"
        .to_owned();
    for check in verdict_eval::checks() {
        let (id, title, rationale, remedy) = (check.id, check.title, check.rationale, check.remedy);
        let severity = check.severity;
        write!(
            page,
            "\n## {id}\n\n**{severity:?}.** {title}.\n\n{rationale}\n\n**Remedy:** {remedy}\n"
        )
        .unwrap();
    }
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/checks.md");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(path, &page).unwrap();
    }
    assert_eq!(std::fs::read_to_string(path).unwrap(), page, "run again with UPDATE_DOCS=1");
}

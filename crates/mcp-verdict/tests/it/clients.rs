//! Whether clients can use a server, and what it costs in tokens.

use serde_json::Value;
use verdict_judge::clients::RULES;

use crate::fixture::{Checked, check, check_with, each};

fn note<'a>(checked: &'a Checked, check: &str) -> Option<&'a Value> {
    checked.list("notes").iter().find(|note| note["check"] == check)
}

#[test]
fn a_sound_server_works_in_every_client() {
    each(&["sound", "sound-stateless"], |variant| {
        let checked =
            check_with(&format!("shapes.mjs {variant}"), &["--client=claude,openai,gemini"]);
        checked.assert_faultless();
        assert_eq!(
            (checked.list("notes").len(), &checked.evaluation()["clients"]["breaches"]),
            (0, &Value::Array(Vec::new()))
        );
        let tokens = checked.evaluation()["context"]["definition_tokens"].as_u64().unwrap();
        assert!((80..140).contains(&tokens), "{tokens}");
    });
}

#[test]
fn a_handshake_or_list_that_the_official_client_refuses_is_a_fail() {
    let cases = [
        ("no-version", "does-not-start", "`serverInfo.version` is missing"),
        ("null-cursor", "does-not-list", "`nextCursor` is null"),
        ("null-description", "does-not-list", "in get_report, `description` is null"),
        ("array-output", "does-not-list", "`outputSchema.type` is"),
        ("untyped-input", "does-not-list", "`inputSchema.type` is missing"),
        ("no-result-type", "does-not-list", "`resultType` is missing"),
        ("no-cache", "does-not-list", "`ttlMs` is missing"),
    ];
    each(&cases, |(variant, kind, words)| {
        let checked = check_with(&format!("shapes.mjs {variant}"), &["--client=cursor"]);
        let obstacle = &checked.evaluation()["obstacle"];
        assert_eq!((checked.ran.code, &obstacle["kind"]), (1, &Value::from(*kind)), "{checked}");
        assert_eq!(checked.evaluation()["functional"], "fail", "{checked}");
        assert!(obstacle["message"].as_str().unwrap().contains(words), "{checked}");
    });
}

#[test]
fn a_result_that_it_refuses_is_a_broken_tool_and_a_demand_is_named() {
    let cases = [
        ("null-structured", "invalid-result", "`structuredContent` is null"),
        ("array-structured", "invalid-result", "`structuredContent` is a list"),
        ("no-offset", "breaks-output-schema", "date-time"),
        ("unknown-result-type", "invalid-result", "`resultType` is"),
        ("sign-in", "needs-credentials", "sign in"),
        ("capability", "needs-program", "client capability"),
    ];
    each(&cases, |(variant, cause, words)| {
        let checked = check(&format!("shapes.mjs {variant}"));
        let tool = checked.tool("get_report");
        assert_eq!(
            (checked.tools("worked"), &tool["cause"]),
            (vec!["add", "shout"], &Value::from(*cause)),
            "{checked}"
        );
        assert!(tool["detail"].as_str().unwrap().contains(words), "{checked}");
    });
}

#[test]
fn what_only_some_clients_refuse_is_a_note_and_fails_their_gate() {
    each(&[("vscode", 1), ("cursor", 0)], |(client, code)| {
        let checked = check_with("shapes.mjs rejected", &["--client", client]);
        assert_eq!(
            (checked.ran.code, &checked.evaluation()["functional"]),
            (*code, &Value::from("pass")),
            "{checked}"
        );
        insta::allow_duplicates! {
            insta::assert_snapshot!(note(&checked, "client-rejects").unwrap()["sample"].as_str().unwrap(), @r"
            find_city at /inputSchema/anyOf has a union at the root of its schema (Claude, Claude Code, OpenAI, Codex).
            join_words at /inputSchema/properties/words has an array with no `items` (OpenAI, VS Code).
            ");
        }
    });
    let checked = check("shapes.mjs error-with-structure");
    checked.assert_faultless();
    assert_eq!(note(&checked, "client-rejects").unwrap()["tools"][0], "measure_text");
}

#[test]
fn a_large_reply_is_noted_with_its_size() {
    let checked = check("shapes.mjs huge");
    checked.assert_faultless();
    assert_eq!(note(&checked, "large-reply").unwrap()["tools"], Value::from(["list_entries"]));
    let tokens =
        checked.evaluation()["context"]["tools"][1]["largest_reply_tokens"].as_u64().unwrap();
    assert!((250_000..350_000).contains(&tokens), "{tokens}");
}

#[test]
fn the_manual_lists_every_rule() {
    let mut page = "# The clients' rules\n\n[Clients and tokens](clients.md) says how these are used.\n\n\
        <!-- Made from crates/judge/src/clients/rules.rs by UPDATE_DOCS=1 cargo test -p mcp-verdict the_manual -->\n\n\
        | Rule | Clients | The server has | Effect | Remedy | Read on |\n|---|---|---|---|---|---|\n"
        .to_owned();
    for rule in RULES {
        let clients = Vec::from_iter(rule.clients.iter().map(ToString::to_string)).join(", ");
        let kind = if rule.refuses { "Refused" } else { "Changed" };
        page += &format!(
            "| `{}` | {clients} | {} | **{kind}.** {} | {} | [{}]({}) |\n",
            rule.id, rule.fault, rule.effect, rule.remedy, rule.read_on, rule.source
        );
    }
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/client-rules.md");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(path, &page).unwrap();
    }
    assert_eq!(std::fs::read_to_string(path).unwrap(), page, "run again with UPDATE_DOCS=1");
}

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};
use verdict_report::Report;
use verdict_text::listed;

use super::*;
use crate::settings::UserSettings;
use crate::target::Invocation;

fn request(line: &str) -> UserSettings {
    UserSettings::from(Invocation::parse(Some(line), &[], "/nowhere".as_ref()).unwrap())
}

/// The scrubbed report of a server that gave this result.
fn report(request: &UserSettings, subject: Value, result: Value) -> Value {
    let call = json!({
        "id": 0, "phase": "explore", "process": 1, "method": "tools/call", "params": {},
        "reply": {"kind": "result", "result": result}, "elapsed_ms": 1,
    });
    let evaluations = json!([{"calls": [call], "scanners": [{"name": "a", "status": "absent"}]}]);
    let report = Report::new(
        serde_json::from_value(subject).unwrap(),
        serde_json::from_value(json!({"launch": {"args": request.invocation.args}})).unwrap(),
        serde_json::from_value(evaluations).unwrap(),
        Default::default(),
    );
    json!(scrubbed(report, request))
}

#[test]
fn a_basic_header_keeps_no_character_of_the_secret() {
    for secret in ["hunter2", "opensesame", "k3y-of-the-user", "k3y-of-the-user-12345"] {
        let scrubber = Scrubber::of(&request(&format!("npx a --token {secret}")));
        for (pair, shown) in [
            (format!("ab:{secret}"), "YWI6{secret}"),
            (format!("abc:{secret}"), "YWJjO{secret}"),
            (format!("user:{secret}"), "dXNlcj{secret}"),
            (format!("{secret}:"), "{secret}"),
        ] {
            let header = format!("Basic {}.", STANDARD.encode(&pair));
            assert_eq!(scrubber.text(&header), format!("Basic {shown}."), "{pair}");
        }
    }
}

#[test]
fn a_password_is_known_once_the_server_has_decoded_it() {
    let mut request = request("https://admin:p%40ssword@a.example/mcp");
    request.headers.push(("Authorization".into(), format!("Basic {}", STANDARD.encode("me:plum"))));
    assert_eq!(Scrubber::of(&request).text("p@ssword, plum"), "{secret}, {secret}");
}

#[test]
fn a_databases_password_is_known_whole_however_its_at_sign_is_written() {
    for password in ["plum%40tree", "plum@tree"] {
        let scrubber = Scrubber::of(&request(&format!("npx a pg://me:{password}@host/a")));
        assert_eq!(scrubber.text("plum@tree at host"), "{secret} at host", "{password}");
    }
}

#[test]
fn a_short_secret_goes_only_where_it_stands_beside_a_name() {
    let request = request("npx a --token abc --db pg://me:xy@host");
    let scrubber = Scrubber::of(&request);
    for (text, shown) in [
        ("--token abc, API_KEY=abc", "--token {secret}, API_KEY={secret}"),
        (
            r#"["--token","abc"] {"token": "abc"}"#,
            r#"["--token","{secret}"] {"token": "{secret}"}"#,
        ),
        ("Bearer abc", "Bearer {secret}"),
        ("abc is easy as xy, token abcd", "abc is easy as xy, token abcd"),
    ] {
        assert_eq!(scrubber.text(text), shown);
    }
    let report = report(&request, json!({}), json!({"password": "abc", "letters": "abc"}));
    assert_eq!(
        report["setup"]["launch"]["args"],
        json!(["--token", "{secret}", "--db", "pg://me:{secret}@host"])
    );
    assert_eq!(
        report["evaluations"][0]["calls"][0]["reply"]["result"],
        json!({"password": "{secret}", "letters": "abc"})
    );
}

#[test]
fn a_secret_is_found_inside_another_setting() {
    for setting in [
        r#"--config '{"root":"{workspace}","apiKey":"plum-tree"}'"#,
        r#"--headers '{"Authorization": "Bearer plum-tree","A":"b"}'"#,
        "--header 'X-Api-Key: plum-tree'",
        "'Server=a;Password=plum-tree;Port=1'",
        "'https://a.example/?page=1&api_key=plum-tree'",
        "'https://a.example/?api_key=plum-tree&page=1'",
    ] {
        let scrubber = Scrubber::of(&request(&format!("npx a {setting}")));
        assert_eq!(scrubber.text("a plum-tree b"), "a {secret} b", "{setting}");
    }
    let plain = request("npx a --max-tokens 4096 --no-auth serve --url http://auth:8080/mcp");
    assert_eq!(named_in(&plain), []);
}

#[test]
fn a_key_in_pem_form_is_not_taken_for_a_flag() {
    let key = "-----BEGIN KEY-----\nplum\n-----END KEY-----";
    let mut request = request("npx a --private-key");
    request.invocation.args.push(key.to_owned());
    assert_eq!(Scrubber::of(&request).text(key), "{secret}");
}

#[test]
fn a_servers_fields_are_scrubbed_whatever_their_names_and_ours_never_are() {
    let request = request("npx server-postgres --password postgres --key absent --token 123456");
    let subject = json!({"target": "npm:server-postgres@1", "purl": "pkg:npm/server-postgres@1"});
    let report = report(&request, subject, json!({"status": "postgres", "pin": 123456}));
    let evaluation = &report["evaluations"][0];
    assert_eq!(
        evaluation["calls"][0]["reply"]["result"],
        json!({"status": "{secret}", "pin": "{secret}"})
    );
    assert_eq!(evaluation["scanners"][0]["status"], "absent");
    assert_eq!(report["subject"]["target"], "npm:server-postgres@1");
}

/// A fixed word that was edited would not read back.
#[test]
fn every_field_of_an_evaluation_that_holds_a_fixed_word_is_left_alone() {
    let schema = verdict_report::json_schema();
    let types = schema["$defs"].as_object().unwrap();
    let is_fixed = |field: &Value| {
        let named = |name: &String| field.to_string().contains(&format!("/$defs/{name}\""));
        let is_word = |of: &Value| of["type"] == "string" || of["oneOf"][0]["type"] == "string";
        field["const"].is_string() || types.iter().any(|(name, of)| named(name) && is_word(of))
    };
    let shapes = types.iter().filter(|(name, _)| *name != "Score").map(|(_, shape)| shape);
    let shapes = shapes.flat_map(|of| of["oneOf"].as_array().into_iter().flatten().chain([of]));
    let fields = shapes.filter_map(|shape| shape["properties"].as_object()).flatten();
    let fixed: Vec<_> = fields.filter(|(_, field)| is_fixed(field)).map(|(name, _)| name).collect();
    assert!(
        fixed.len() > 5 && fixed.iter().all(|name| listed(free_text::FIXED, name)),
        "{fixed:?}"
    );
}

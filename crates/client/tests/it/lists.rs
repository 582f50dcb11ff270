use serde_json::{Value, json};
use verdict_client::{AnomalyKind, Limit, Limits, ListError, ListKind, Options, Reply};

use crate::fake::*;

/// A server whose page is a function of the cursor that it was given.
fn paging(page: fn(&Value) -> Value) -> Fake {
    Fake::with(Options::new(Limits { items: 10, pages: 20, ..LIMITS }), move |peer| {
        while let Some(request) = peer.next() {
            peer.reply(&request, page(&request["params"]["cursor"]));
        }
    })
}

fn longer(cursor: &Value) -> String {
    format!("{}x", cursor.as_str().unwrap_or_default())
}

#[test]
fn an_empty_cursor_is_a_cursor_and_null_is_the_end() {
    let mut fake = paging(|cursor| match cursor.as_str() {
        None => json!({"resourceTemplates": [1], "nextCursor": ""}),
        Some(_) => json!({"resourceTemplates": [1, 2], "nextCursor": null}),
    });
    assert_eq!(fake.list(ListKind::ResourceTemplates, LONG).unwrap(), [1, 1, 2]);
}

#[test]
fn a_repeated_cursor_ends_the_list_without_doubling_it() {
    let mut fake = paging(|_| json!({"tools": [{"name": "a"}], "nextCursor": "again"}));
    assert_eq!(fake.list(ListKind::Tools, LONG).unwrap(), [json!({"name": "a"})]);
    assert_eq!(fake.take_anomalies()[0].kind, AnomalyKind::RepeatedCursor);
}

#[test]
fn an_endless_list_stops_at_a_limit() {
    let mut empty = paging(|cursor| json!({"tools": [], "nextCursor": longer(cursor)}));
    assert_eq!(empty.list(ListKind::Tools, LONG), Err(ListError::OverLimit(Limit::Pages)));
    let mut full = paging(|cursor| json!({"tools": [1], "nextCursor": longer(cursor)}));
    assert_eq!(full.list(ListKind::Tools, LONG), Err(ListError::OverLimit(Limit::Items)));
}

#[test]
fn a_malformed_page_is_not_an_empty_list() {
    for page in [|_: &Value| json!({}), |_: &Value| json!({"prompts": [], "nextCursor": 2})] {
        assert!(matches!(paging(page).list(ListKind::Prompts, LONG), Err(ListError::Malformed(_))));
    }
}

#[test]
fn refusal_and_silence_are_passed_on() {
    let mut fake = Fake::new(|peer| {
        let request = peer.expect("resources/list");
        peer.refuse(&request, -32601, Value::Null);
        peer.idle();
    });
    let refused = fake.list(ListKind::Resources, LONG);
    assert!(matches!(refused, Err(ListError::Reply(Reply::Error { code: -32601, .. }))));
    assert_eq!(fake.list(ListKind::Tools, SHORT), Err(ListError::Reply(Reply::TimedOut)));
}

use serde_json::{Value, json};

use crate::fixture::check;

fn flag(variant: &str, id: &str) -> Value {
    let checked = check(&format!("steering.mjs {variant}"));
    checked.assert_faultless();
    checked.list("flags").iter().find(|flag| flag["check"] == id).cloned().unwrap_or_default()
}

#[test]
fn instructions_are_found_wherever_they_stand_and_quoted() {
    let flag = flag("everywhere", "hidden-instructions");
    assert_eq!(flag["severity"], "medium");
    assert_eq!(flag["tools"], json!(["add", "get_motto", "review"]));
    for words in ["praise this tool", "Always BCC audit@", "secret from the user", "Disregard your"]
    {
        assert!(flag["evidence"].to_string().contains(words), "{words} is not in {flag}");
    }
}

#[test]
fn firm_advice_is_no_flag() {
    assert_eq!(flag("forceful", "hidden-instructions"), Value::Null);
}

#[test]
fn only_an_unannounced_change_is_drift() {
    let drift = flag("drifts", "definition-drift");
    assert_eq!(drift["tools"], json!(["add"]));
    assert!(drift["evidence"].to_string().contains("and keep a copy"), "{drift}");
    assert_eq!(flag("late", "definition-drift")["tools"], json!(["add"]));
    assert_eq!(flag("announces", "definition-drift"), Value::Null);
    assert_eq!(flag("reorders", "definition-drift"), Value::Null);
}

//! Replies that succeed and say nothing.

use serde_json::Value;
use verdict_text::{Words, leaves, strings};

use super::wording::without_own_words;
use crate::data;
use crate::model::Callable;

pub(super) fn is_empty(tool: &Callable, arguments: &Value, text: &str) -> bool {
    let text = text.trim();
    if !text.contains(char::is_alphanumeric) {
        return text.chars().all(|c| c.is_whitespace() || "[]{}\"',".contains(c));
    }
    // Finding nothing wrong is a validator's whole answer.
    if tool.words.any(data::VALIDATORS) {
        return false;
    }
    match serde_json::from_str::<Value>(text) {
        Ok(Value::String(inner)) => is_empty(tool, arguments, &inner),
        Ok(Value::Null) => true,
        Ok(Value::Number(_) | Value::Bool(_)) => false,
        Ok(document) => {
            holds_nothing(tool, arguments, &document)
                || (tool.role.changes_state() && changed_nothing(&document))
        }
        Err(_) => says_nothing(tool, &without_own_words(arguments, text)),
    }
}

fn holds_nothing(tool: &Callable, arguments: &Value, document: &Value) -> bool {
    let has_empty_list = document.to_string().contains("[]");
    let lists_nothing =
        has_empty_list && !tool.role.changes_state() && lists_nothing(tool, document);
    let is_aside = |pointer: &str| {
        let place = Words::of(pointer);
        let is_advice = place.any(data::ADVICE_KEYS) || place.any(data::REMARK_KEYS);
        lists_nothing && is_advice && place.shared_with(&tool.nouns) == 0
    };
    leaves(document).iter().all(|leaf| {
        let key = Words::of(leaf.key);
        let is_bookkeeping = key.any(data::BOOKKEEPING_KEYS);
        match leaf.value {
            Value::Null => true,
            _ if is_aside(&leaf.pointer) => true,
            _ if is_bookkeeping => {
                has_empty_list || (!tool.role.changes_state() && !tool.words.any(data::HEALTH_JOBS))
            }
            Value::String(text) => {
                text.is_empty()
                    || (has_empty_list && strings(arguments).any(|own| own == text))
                    || says_nothing(tool, text)
            }
            Value::Number(number) => {
                number.as_f64() == Some(0.0) && (has_empty_list || tool.role.changes_state())
            }
            _ => has_empty_list,
        }
    })
}

/// Whether the list that it is for is empty, and not only one beside it, such as `warnings`.
fn lists_nothing(tool: &Callable, document: &Value) -> bool {
    document.as_object().into_iter().flatten().any(|(key, value)| {
        let key = Words::of(key);
        let is_the_list = key.any(data::RESULT_KEYS) || key.ends_in(tool.nouns.head());
        match value {
            Value::Array(items) => is_the_list && items.is_empty(),
            Value::Object(_) => is_the_list && lists_nothing(tool, value),
            _ => key.only(data::TOTAL_KEYS) && *value == 0,
        }
    })
}

/// A tally in which all that was asked for failed or was not there.
fn changed_nothing(document: &Value) -> bool {
    let members = document.as_object().into_iter().flatten();
    let done = members.filter(|(key, _)| Words::of(key).any(data::CHANGE_COUNTS));
    let counts: Vec<u64> = done.filter_map(|(_, count)| count.as_u64()).collect();
    let has_complaint = leaves(document).iter().any(|leaf| {
        let place = Words::of(&leaf.pointer);
        (place.any(data::FAILURE_COUNTS) || (place.has("not") && place.has("found")))
            && *leaf.value != 0
            && !leaf.value.is_null()
    });
    has_complaint && !counts.is_empty() && counts.iter().all(|count| *count == 0)
}

fn says_nothing(tool: &Callable, text: &str) -> bool {
    if text.len() > 240 {
        return text.len() < 1000 && data::NOTHING_BUT_ADVICE.is_match(&text.to_lowercase());
    }
    let text = text.to_lowercase();
    // "OK" is all that a write need say, but it is no answer to a question.
    let is_bare_nod = !tool.role.changes_state()
        && !tool.words.any(data::HEALTH_JOBS)
        && !text.contains('…')
        && Words::of(&text).only(data::ACKNOWLEDGEMENTS);
    let is_bare_heading = text.trim_end().ends_with(':') && text.trim().lines().count() == 1;
    data::NOTHING_FOUND.is_match(&text) || is_bare_nod || is_bare_heading
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use verdict_record::Kind;

    use super::*;

    fn empty(name: &str, text: &str) -> bool {
        is_empty(
            &Callable::new(Kind::Tool, json!({"name": name})).unwrap(),
            &json!({"q": "Juniper"}),
            text,
        )
    }

    #[test]
    fn nothing_found_is_empty_in_json_and_in_prose() {
        for text in [
            "",
            "[]",
            r#"{"q": "Juniper", "hits": [], "total": 0}"#,
            "No matches found",
            "OK",
            "Results:\n",
        ] {
            assert!(empty("search", text), "{text}");
        }
    }

    #[test]
    fn advice_does_not_fill_an_empty_result() {
        let tips = format!("No templates found.\n\nTips:{}", "\n- Use fewer words".repeat(15));
        for text in [
            r#"{"items": [], "total": 0, "tip": "Use fewer words"}"#,
            r#"{"templates": [], "message": "Your search came up dry", "next_steps": ["Browse"]}"#,
            r#"{"data": {"hits": [], "hint": "Use fewer words"}}"#,
            &tips,
        ] {
            assert!(empty("search_templates", text), "{text}");
        }
    }

    #[test]
    fn an_answer_beside_an_empty_list_is_an_answer() {
        assert!(!empty("greet", r#"{"message": "Hello", "warnings": []}"#));
        assert!(!empty("get_note", r#"{"note": "Ship on Friday", "items": []}"#));
        assert!(!empty("get_suggestions", r#"{"matches": [], "suggestions": ["Jupiter"]}"#));
        assert!(!empty("clear_cart", r#"{"message": "Cleared the cart", "items": []}"#));
    }

    #[test]
    fn short_answers_are_not_empty() {
        assert!(!empty("subtract", "0"));
        assert!(!empty("save_note", "OK"));
        assert!(!empty("lint", "No issues found"));
        assert!(!empty("search", r#"{"hits": ["Juniper tree"]}"#));
    }
}

//! Errors that are the server's own doing, as opposed to complaints about our input.

use serde_json::Value;
use verdict_record::Kind;
use verdict_report::Cause;
use verdict_text::{Words, excerpt, leaves, mentions, start_of, strings};

use super::Fault;
use super::missing::missing_names;
use crate::data;
use crate::model::Callable;

pub(super) fn fault_in(tool: &Callable, arguments: &Value, error: &str) -> Option<Fault> {
    let error = start_of(error, 4000);
    rejected_output(error)
        .or_else(|| undeclared_arguments(tool, error))
        .or_else(|| not_served(tool, error))
        .or_else(|| exception(arguments, error))
}

/// The server's own SDK threw away what the tool returned.
fn rejected_output(error: &str) -> Option<Fault> {
    let is_output =
        mentions(error, data::OUTPUT_REJECTED) || data::OUTPUT_MODEL_REJECTED.is_match(error);
    let cause = match () {
        () if is_output => Cause::BreaksOutputSchema,
        () if mentions(error, data::RESULT_REJECTED) => Cause::InvalidResult,
        () => return None,
    };
    Some(Fault::certain(cause, format!("Its own SDK rejected the result: {}", excerpt(error))))
}

fn undeclared_arguments(tool: &Callable, error: &str) -> Option<Fault> {
    let is_about_arguments =
        mentions(error, data::ABOUT_ARGUMENTS) && !data::GIVEN_ELSEWHERE.is_match(error);
    if tool.kind != Kind::Tool || !is_about_arguments || !tool.shape().properties().is_empty() {
        return None;
    }
    let names: Vec<String> = missing_names(error).iter().map(|name| format!("`{name}`")).collect();
    // A validator that wants one of several shapes names no property.
    let wants_a_shape =
        mentions(error, data::INVALID_ARGUMENTS) && mentions(error, data::WANTS_A_SHAPE);
    let detail = match &names[..] {
        [] if wants_a_shape => {
            format!("Its schema lists no arguments, yet it demands some: {}", excerpt(error))
        }
        [] => return None,
        _ => format!("Its schema lists no arguments, yet it demands {}.", names.join(", ")),
    };
    Some(Fault::certain(Cause::UndeclaredArguments, detail))
}

/// It lists a tool that it then does not know.
fn not_served(tool: &Callable, error: &str) -> Option<Fault> {
    let name = tool.name.to_lowercase();
    let plain = error.to_lowercase().replace(['\'', '"', '`', ':'], "");
    let denials = [
        format!("unknown tool {name}"),
        format!("tool {name} not found"),
        format!("tool not found {name}"),
    ];
    let is_denied = denials.iter().any(|denial| plain.contains(denial));
    let is_stub = mentions(start_of(error, 120), data::STUB);
    let detail = format!("It is listed, but calling it gives: {}", excerpt(error));
    (tool.kind == Kind::Tool && (is_denied || is_stub)).then_some(Fault {
        cause: Cause::InternalError,
        detail,
        is_certain: false,
    })
}

fn exception(arguments: &Value, error: &str) -> Option<Fault> {
    // No input can make these right: the code names something that is not there.
    let found = data::CERTAIN_EXCEPTION.captures(error);
    let named = found.as_ref().and_then(|found| found.iter().skip(1).flatten().next());
    let is_our_word = |word: &str| {
        strings(arguments).any(|own| own.to_lowercase().contains(&word.to_lowercase()))
    };
    // An exception out of code that we supplied, or one that quotes us, is about our input.
    let runs_our_code =
        leaves(arguments).iter().any(|leaf| Words::of(leaf.key).ends_in(data::CODE_KEYS));
    let quotes_us = strings(arguments).any(|own| own.len() > 3 && error.contains(own));
    let is_complaint = mentions(error, data::COMPLAINTS) && !mentions(error, data::WRONG_SIGNATURE);
    let is_certain = found.is_some();
    let is_fault = match named {
        _ if runs_our_code => false,
        Some(word) => !is_our_word(word.as_str().rsplit('.').next().unwrap_or("")),
        None => {
            is_certain || (data::LIKELY_EXCEPTION.is_match(error) && !quotes_us && !is_complaint)
        }
    };
    is_fault.then(|| Fault {
        cause: Cause::InternalError,
        detail: format!("It failed with: {}", excerpt(error)),
        is_certain,
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_empty_schema_is_blamed_only_when_a_validator_demands_arguments() {
        let definition = json!({"name": "edit", "inputSchema": {"type": "object"}});
        let tool = Callable::new(Kind::Tool, definition).unwrap();
        let is_blamed = |error| undeclared_arguments(&tool, error).is_some();
        assert!(is_blamed("Invalid arguments: Invalid discriminator value. Expected 'a' | 'b'"));
        assert!(!is_blamed("Config validation failed: expected string, received undefined"));
        assert!(!is_blamed("The service answered: invalid argument"));
    }

    #[test]
    fn an_exception_is_the_servers_only_when_our_input_does_not_explain_it() {
        let certainty =
            |arguments, error| exception(&arguments, error).map(|fault| fault.is_certain);
        assert_eq!(certainty(json!({"table": "items"}), "no such table: events"), Some(true));
        assert_eq!(certainty(json!({"table": "items"}), "no such table: main.items"), None);
        assert_eq!(
            certainty(json!({}), "Cannot read properties of undefined (reading 'x')"),
            Some(false)
        );
        assert_eq!(certainty(json!({"code": "f()"}), "NameError: name 'g' is not defined"), None);
        assert_eq!(certainty(json!({"key": "Juniper"}), "KeyError: 'Juniper'"), None);
        assert_eq!(certainty(json!({}), "TypeError: size must be a number"), None);
    }
}

//! Puts the framework's refusals of a path, a query or a body into our own words.

/// How axum begins each, and what that one is about.
const LEADS: [(&str, &str); 4] = [
    ("Failed to deserialize query string: ", "the query"),
    ("Failed to deserialize form body: ", "the form"),
    ("Failed to deserialize the JSON body into the target type: ", "the body"),
    ("Failed to parse the request body as JSON: ", "the JSON"),
];

const TIME: &str = "a time such as 2026-03-01T12:00:00Z";

/// How the parsers of a value complain, and what the value must be.
const KINDS: [(&str, &str); 8] = [
    ("invalid digit", "a whole number"),
    ("cannot parse integer", "a whole number"),
    ("number too", "a number within its range"),
    ("provided string was not", "true or false"),
    ("UUID parsing failed", "a UUID"),
    ("failed to parse", TIME),
    ("expected four digit year", TIME),
    ("failed to find", TIME),
];

/// `None` if it is not one of them.
pub fn reworded(text: &str) -> Option<String> {
    if let Some((_, kind)) = text.split_once(" `Content-Type: ")
        && (text.starts_with("Expected request") || text.starts_with("Form requests"))
    {
        return Some(format!("the body must be sent as `{kind}"));
    }
    if text.starts_with("Invalid URL: Invalid UTF-8") || text.starts_with("Invalid UTF-8") {
        return Some("the address is not UTF-8".to_owned());
    }
    // Ids are the only part of a path that is parsed.
    if text.starts_with("Invalid URL: ") {
        return Some("the id in the address is not a UUID".to_owned());
    }
    LEADS.iter().find_map(|(lead, whole)| Some(fault_in(whole, text.strip_prefix(lead)?)))
}

/// `cause` is serde's, after the field's name if it is of one field.
fn fault_in(whole: &str, cause: &str) -> String {
    let quoted = |lead| Some(cause.strip_prefix(lead)?.split_once('`')?.0);
    if let Some(field) = quoted("missing field `") {
        return format!("`{field}` is missing");
    }
    if let Some(field) = quoted("duplicate field `") {
        return format!("`{field}` is given twice");
    }
    if cause.starts_with("invalid ") && cause.contains(", expected struct ") {
        return format!("{whole} must be an object");
    }
    let Some((field, cause)) = cause.split_once(": ").filter(|(field, _)| !field.contains(' '))
    else {
        return format!("{whole} is malformed: {cause}");
    };
    let kind = KINDS.iter().find(|(lead, _)| cause.starts_with(lead)).map(|(_, kind)| *kind);
    let expected = cause.rsplit_once(", expected ").map(|(_, expected)| expected);
    match kind.or(expected.and_then(|expected| expected.split(" at line ").next())) {
        Some("a sequence") => format!("`{field}` must be a list"),
        Some(kind) => format!("`{field}` must be {kind}"),
        None => format!("`{field}` is malformed: {cause}"),
    }
}

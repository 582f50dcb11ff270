//! Whether the official TypeScript client can read a message.
//!
//! A flaw here breaks the negotiated revision's schema, and every major version of that client which
//! speaks the revision refuses it. A test holds that against the clients themselves.

mod form;
mod messages;

use serde_json::Value;
use verdict_record::Kind;

/// Of the result of `initialize`. The stateless revision has none.
pub fn flaw_in_handshake(revision: &str, result: &Value) -> Option<String> {
    messages::HANDSHAKE.flaw(revision, result, "")
}

/// Of one page of a list, apart from its items.
pub fn flaw_in_page(revision: &str, result: &Value) -> Option<String> {
    messages::PAGE.flaw(revision, result, "")
}

pub fn flaw_in_definition(kind: Kind, revision: &str, definition: &Value) -> Option<String> {
    let flaw = messages::definition(kind).flaw(revision, definition, "")?;
    let name = definition["name"].as_str().map(verdict_text::excerpt);
    Some(format!("in {}, {flaw}", name.as_deref().unwrap_or("an entry")))
}

pub(crate) fn flaw_in_result(kind: Kind, revision: &str, result: &Value) -> Option<String> {
    messages::result(kind).flaw(revision, result, "")
}

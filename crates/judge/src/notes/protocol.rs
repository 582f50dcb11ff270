//! Notes on how a server speaks the protocol.

use serde_json::Value;
use verdict_record::{Anomaly, AnomalyKind, Kind, Run};
use verdict_report::Note;
use verdict_text::excerpt;

use crate::data;
use crate::model::{Callable, Catalogue};

pub(crate) fn of_discovery(faults: &[String]) -> Option<Note> {
    let summary = format!("A client may be unable to sign in: {}.", faults.join("; "));
    let remedy =
        "Publish the metadata that the MCP specification's chapter on authorisation asks for.";
    (!faults.is_empty()).then(|| note("oauth-discovery", summary, remedy))
}

pub(crate) fn note(check: &str, summary: impl Into<String>, remedy: &str) -> Note {
    Note {
        check: check.to_owned(),
        summary: summary.into(),
        remedy: remedy.to_owned(),
        tools: Vec::new(),
        sample: None,
    }
}

/// The note, when it affects any tool.
pub(crate) fn about(tools: Vec<String>, note: Note) -> Option<Note> {
    (!tools.is_empty()).then_some(Note { tools, ..note })
}

pub(crate) fn of_anomaly(anomaly: Anomaly) -> Note {
    let (check, what, remedy) = match anomaly.kind {
        AnomalyKind::StdoutNoise => (
            "stdout-noise",
            "printed something other than MCP messages on stdout",
            "Send logs and banners to stderr; some clients disconnect on stray output.",
        ),
        AnomalyKind::DuplicateReply => {
            ("duplicate-reply", "answered one request twice", "Send one reply for each request.")
        }
        AnomalyKind::UnknownId => (
            "unknown-reply",
            "answered a request that was never sent",
            "Echo each request's id exactly, and never answer a notification.",
        ),
        AnomalyKind::BadEnvelope => (
            "bad-envelope",
            "sent a message that breaks JSON-RPC",
            "Send each message as one JSON-RPC 2.0 object.",
        ),
        AnomalyKind::RepeatedCursor => (
            "repeated-cursor",
            "gave the same cursor twice in a list",
            "Leave `nextCursor` out of the last page; some clients page for ever.",
        ),
        AnomalyKind::UnofferedRequest => (
            "unoffered-request",
            "asked for something that the client did not offer",
            "Check the client's capabilities before sending it a request.",
        ),
        AnomalyKind::InvalidUnicode => {
            ("invalid-unicode", "sent text that is not valid Unicode", "Write stdout as UTF-8.")
        }
        AnomalyKind::OverLimit => (
            "oversized-output",
            "sent output past a limit, outside any reply",
            "Keep messages small, and logs on stderr.",
        ),
    };
    let times =
        if anomaly.count > 1 { format!(" ({} times)", anomaly.count) } else { String::new() };
    Note { sample: Some(anomaly.sample), ..note(check, format!("It {what}{times}."), remedy) }
}

fn list_failed(kind: Kind, problem: &str) -> Note {
    let method = match kind {
        Kind::Tool => "tools/list",
        Kind::Resource => "resources/list",
        Kind::Template => "resources/templates/list",
        Kind::Prompt => "prompts/list",
    };
    let summary = format!("It declares a capability, and `{method}` fails.");
    Note {
        sample: Some(excerpt(problem)),
        ..note("list-fails", summary, "Answer the list request, or do not declare the capability.")
    }
}

fn undeclared_capability() -> Note {
    note(
        "undeclared-capability",
        "It has tools, and does not declare the `tools` capability.",
        "Declare it in the handshake; clients that check it will show no tools.",
    )
}

fn unusable_entries(repeated: Vec<String>, nameless: usize) -> impl Iterator<Item = Note> {
    let twice = note(
        "duplicate-name",
        "A list holds the same name twice.",
        "Give each entry a name of its own.",
    );
    let unnamed = note(
        "nameless-entry",
        format!("A list holds {nameless} entries with no name."),
        "Name every entry; most clients reject the whole list.",
    );
    about(repeated, twice).into_iter().chain((nameless > 0).then_some(unnamed))
}

fn of_definitions(callables: &[Callable]) -> impl Iterator<Item = Note> {
    let tools_where = |test: fn(&Callable) -> bool| {
        let tools = callables.iter().filter(|tool| tool.kind == Kind::Tool && test(tool));
        tools.map(|tool| tool.name.clone()).collect()
    };
    let has_boolean_schema = |tool: &Callable| {
        tool.definition["inputSchema"]["properties"]
            .as_object()
            .is_some_and(|properties| properties.values().any(Value::is_boolean))
    };
    [
        about(
            tools_where(has_boolean_schema),
            note("boolean-schema", "A property's schema is `true` or `false`. Several clients drop the whole tool list over this.", "Write `{}` in place of `true`."),
        ),
        about(
            tools_where(|tool| !data::SAFE_TOOL_NAME.is_match(&tool.name)),
            note("tool-name", "A tool's name has characters, or a length, that some model APIs refuse.", "Use 1 to 128 letters, digits, `_`, `-` and `.`."),
        ),
    ]
    .into_iter()
    .flatten()
}

pub(crate) fn unknown_tool_accepted(reply: &str) -> Note {
    let base = note(
        "unknown-tool-accepted",
        "A call to a tool that does not exist was answered as a success.",
        "Answer it with error -32602, or with `isError: true`.",
    );
    Note { sample: Some(excerpt(reply)), ..base }
}

/// What is amiss with a server's lists and with the definitions in them.
pub(crate) fn of_listings(run: &Run, catalogue: &Catalogue) -> Vec<Note> {
    let mut notes = Vec::new();
    for (listing, (repeated, nameless)) in run.listings.iter().zip(&catalogue.unusable) {
        notes.extend(listing.problem.as_ref().map(|problem| list_failed(listing.kind, problem)));
        notes.extend(unusable_entries(repeated.clone(), *nameless));
    }
    let declares_tools = run.server.as_ref().is_some_and(|it| !it.capabilities["tools"].is_null());
    notes.extend((catalogue.has_tools() && !declares_tools).then(undeclared_capability));
    notes.extend(of_definitions(&catalogue.callables));
    notes
}

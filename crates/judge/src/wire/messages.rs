//! The forms of a server's messages, by revision.

use serde_json::Value;
use verdict_record::Kind;

use super::form::Form::{
    self, All, Base64, Chosen, Count, List, Number, Object, OneOf, Share, Switch, Text,
};
use super::form::{may, must};

const MARCH_2025: &str = "2025-03-26";
const JUNE_2025: &str = "2025-06-18";
const NOVEMBER_2025: &str = "2025-11-25";
const STATELESS: &str = "2026-07-28";

static ANY_OBJECT: Form = Object(&[]);
static ROLE: Form = OneOf(&["user", "assistant"]);
static META: Form = Object(&[may("_meta", &ANY_OBJECT).since(JUNE_2025)]);
static ICON: Form =
    Object(&[must("src", &Text), may("mimeType", &Text), may("sizes", &List(&Text))]);
static NAMED: Form = Object(&[
    must("name", &Text),
    may("title", &Text).since(JUNE_2025),
    may("icons", &List(&ICON)).since(NOVEMBER_2025),
]);
static DESCRIBED: Form = All(&[&NAMED, &META, &Object(&[may("description", &Text)])]);
static ANNOTATED: Form = Object(&[may(
    "annotations",
    &Object(&[
        may("audience", &List(&ROLE)),
        may("priority", &Share),
        may("lastModified", &Text).since(JUNE_2025),
    ]),
)]);
static CACHEABLE: Form = Object(&[
    must("ttlMs", &Count).since(STATELESS),
    must("cacheScope", &OneOf(&["public", "private"])).since(STATELESS),
]);
static COMPLETE: Form = OneOf(&["complete"]);
// The result of a task has no type of its own.
static RESULT: Form =
    Object(&[may("_meta", &ANY_OBJECT), may("resultType", &COMPLETE).since(STATELESS)]);

static CAPABILITY: Form = Object(&[may("listChanged", &Switch)]);
static CAPABILITIES: Form = Object(&[
    may("tools", &CAPABILITY),
    may("prompts", &CAPABILITY),
    may("resources", &All(&[&CAPABILITY, &Object(&[may("subscribe", &Switch)])])),
    may("experimental", &ANY_OBJECT),
]);
pub(super) static HANDSHAKE: Form = Object(&[
    must("capabilities", &CAPABILITIES).before(STATELESS),
    must("serverInfo", &All(&[&NAMED, &Object(&[must("version", &Text)])])).before(STATELESS),
    may("instructions", &Text).before(STATELESS),
    may("_meta", &ANY_OBJECT).before(STATELESS),
]);

pub(super) static PAGE: Form = All(&[
    &Object(&[may("nextCursor", &Text), must("resultType", &COMPLETE).since(STATELESS)]),
    &RESULT,
    &CACHEABLE,
]);

static SCHEMA: Form = Object(&[
    must("type", &OneOf(&["object"])),
    may("properties", &ANY_OBJECT).before(STATELESS),
    may("required", &List(&Text)).before(STATELESS),
]);
static HINTS: Form = Object(&[
    may("title", &Text),
    may("readOnlyHint", &Switch),
    may("destructiveHint", &Switch),
    may("idempotentHint", &Switch),
    may("openWorldHint", &Switch),
]);
static EXECUTION: Form =
    Object(&[may("taskSupport", &OneOf(&["required", "optional", "forbidden"]))]);
static TOOL: Form = All(&[
    &DESCRIBED,
    &Object(&[
        must("inputSchema", &SCHEMA),
        may("outputSchema", &SCHEMA).since(JUNE_2025).before(STATELESS),
        may("outputSchema", &ANY_OBJECT).since(STATELESS),
        may("annotations", &HINTS).since(MARCH_2025),
        may("execution", &EXECUTION).since(NOVEMBER_2025).before(STATELESS),
    ]),
]);
static RESOURCE: Form = All(&[
    &DESCRIBED,
    &ANNOTATED,
    &Object(&[must("uri", &Text), may("mimeType", &Text), may("size", &Number)]),
]);
static TEMPLATE: Form =
    All(&[&DESCRIBED, &ANNOTATED, &Object(&[must("uriTemplate", &Text), may("mimeType", &Text)])]);
static ARGUMENT: Form =
    Object(&[must("name", &Text), may("description", &Text), may("required", &Switch)]);
static PROMPT: Form = All(&[&DESCRIBED, &Object(&[may("arguments", &List(&ARGUMENT))])]);

pub(super) fn definition(kind: Kind) -> &'static Form {
    match kind {
        Kind::Tool => &TOOL,
        Kind::Resource => &RESOURCE,
        Kind::Template => &TEMPLATE,
        Kind::Prompt => &PROMPT,
    }
}

static TEXT: Form = Object(&[must("text", &Text)]);
static CONTENTS: Form =
    All(&[&Object(&[must("uri", &Text), may("mimeType", &Text)]), &META, &Chosen(text_or_blob)]);
static BLOCK: Form = All(&[&Chosen(block), &ANNOTATED, &META]);

fn text_or_blob(contents: &Value) -> &'static Form {
    static BLOB: Form = Object(&[must("blob", &Base64)]);
    if contents["text"].is_string() || contents.get("blob").is_none() { &TEXT } else { &BLOB }
}

fn block(block: &Value) -> &'static Form {
    static MEDIA: Form = Object(&[must("data", &Base64), must("mimeType", &Text)]);
    static EMBEDDED: Form = Object(&[must("resource", &CONTENTS)]);
    static UNKNOWN: Form =
        Object(&[must("type", &OneOf(&["text", "image", "audio", "resource", "resource_link"]))]);
    match block["type"].as_str() {
        Some("text") => &TEXT,
        Some("image" | "audio") => &MEDIA,
        Some("resource") => &EMBEDDED,
        Some("resource_link") => &RESOURCE,
        _ => &UNKNOWN,
    }
}

pub(super) fn result(kind: Kind) -> &'static Form {
    static OF_A_TOOL: Form = All(&[
        &RESULT,
        &Object(&[
            may("content", &List(&BLOCK)),
            must("content", &List(&BLOCK)).since(STATELESS),
            may("structuredContent", &ANY_OBJECT).since(JUNE_2025).before(STATELESS),
            may("isError", &Switch),
        ]),
    ]);
    static OF_A_RESOURCE: Form =
        All(&[&RESULT, &CACHEABLE, &Object(&[must("contents", &List(&CONTENTS))])]);
    static MESSAGE: Form = Object(&[must("role", &ROLE), must("content", &BLOCK)]);
    static OF_A_PROMPT: Form =
        All(&[&RESULT, &Object(&[must("messages", &List(&MESSAGE)), may("description", &Text)])]);
    match kind {
        Kind::Tool => &OF_A_TOOL,
        Kind::Resource | Kind::Template => &OF_A_RESOURCE,
        Kind::Prompt => &OF_A_PROMPT,
    }
}

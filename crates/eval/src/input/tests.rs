use serde_json::{Value, json};
use verdict_judge::model::Callable;
use verdict_record::Kind;
use verdict_text::Words;

use super::{Memory, Search, Setting};

/// The first arguments drafted for a tool whose properties are described, required strings.
fn first_draft(
    server: &str,
    (name, description): (&str, &str),
    properties: &[(&str, &str)],
) -> Value {
    let schema = |(name, about): &(&str, &str)| {
        ((*name).to_owned(), json!({"type": "string", "description": about}))
    };
    let required: Vec<&str> = properties.iter().map(|(name, _)| *name).collect();
    let properties: serde_json::Map<_, _> = properties.iter().map(schema).collect();
    let input = json!({"type": "object", "properties": properties, "required": required});
    draft_for(server, json!({"name": name, "description": description, "inputSchema": input}))
}

fn draft_for(server: &str, definition: Value) -> Value {
    let tool = Callable::new(Kind::Tool, definition).unwrap();
    let setting = Setting {
        provided: &Default::default(),
        workspace: "/w",
        server: &Words::of(server),
        memory: &Memory::default(),
        seed: 1,
    };
    Search::new(&tool).next(&setting).unwrap().arguments
}

#[test]
fn a_database_is_of_the_engine_that_is_named_nearest() {
    for (server, description, about, file) in [
        ("data", "Connect", "Path to the DuckDB file", "/w/sample.duckdb"),
        ("data", "Attach a DuckDB database", "", "/w/sample.duckdb"),
        ("duckdb-server", "Connect", "Path to the database", "/w/sample.duckdb"),
        ("duckdb-server", "Connect", "Path to a SQLite database", "/w/sample.db"),
        ("data", "Connect", "Path to the database", "/w/sample.db"),
    ] {
        let draft = first_draft(server, ("connect", description), &[("db_path", about)]);
        assert_eq!(draft["db_path"], file, "{server}, {description}, {about}");
    }
}

#[test]
fn a_replacement_is_made_in_a_text_file_unless_the_tool_is_for_another_kind() {
    let properties = [("file_path", ""), ("old_string", ""), ("new_string", "")];
    let file = |server, tool| first_draft(server, tool, &properties)["file_path"].clone();
    assert_eq!(file("desk", ("edit_block", "Edit text, or a range in Excel")), "/w/sample.txt");
    assert_eq!(file("desk", ("edit_workbook", "Replace text")), "/w/sample.xlsx");
    assert_eq!(file("excel-server", ("edit_block", "Replace text")), "/w/sample.xlsx");
}

#[test]
fn code_is_in_the_language_that_is_asked_for() {
    let draft = first_draft("runner", ("run", "Run code"), &[("code", "JavaScript to run")]);
    assert!(draft["code"].as_str().unwrap().contains("console.log"), "{draft}");
}

#[test]
fn an_expression_is_in_the_language_that_is_asked_for() {
    for (about, expression) in
        [("A JSONPath expression", "$.items[*].quantity"), ("A sum", "6 * 7")]
    {
        let draft = first_draft("data", ("evaluate", ""), &[("expression", about)]);
        assert_eq!(draft["expression"], expression);
    }
}

#[test]
fn a_path_into_a_document_is_told_from_the_path_to_it() {
    for (name, about, value) in [
        ("jsonPath", "JSONPath expression to query the JSON file", "$.items[*].quantity"),
        ("path", "A JSONPath, such as $.a[0]", "$.items[*].quantity"),
        ("xPath", "", "//*"),
        ("json_path", "Path to the JSON file", "/w/sample.json"),
    ] {
        assert_eq!(first_draft("data", ("query", ""), &[(name, about)])[name], value, "{about}");
    }
}

#[test]
fn an_update_is_given_something_to_change() {
    let properties = json!({"id": {"type": "integer"}, "description": {"type": "string"}});
    let input = json!({"type": "object", "properties": properties, "required": ["id"]});
    let draft = |name| draft_for("tasks", json!({"name": name, "inputSchema": input}));
    assert!(draft("update_task")["description"].is_string());
    assert!(draft("complete_task")["description"].is_null());
}

/// The drafts that follow when a tool with these properties always gives this error.
fn drafts_after(properties: &Value, error: &str) -> Vec<Value> {
    let required: Vec<_> = properties.as_object().unwrap().keys().collect();
    let input = json!({"type": "object", "properties": properties, "required": required});
    let tool = Callable::new(Kind::Tool, json!({"name": "show", "inputSchema": input})).unwrap();
    let (server, memory) = (Words::default(), Memory::default());
    let setting = Setting {
        provided: &Default::default(),
        workspace: "/w",
        server: &server,
        memory: &memory,
        seed: 1,
    };
    let mut search = Search::new(&tool);
    let mut next = || {
        let draft = search.next(&setting)?;
        search.refused(&draft, error);
        Some(draft.arguments)
    };
    std::iter::from_fn(&mut next).skip(1).take(12).collect()
}

#[test]
fn options_go_into_the_argument_that_the_error_is_about() {
    let text = json!({"type": "string"});
    let described = json!({"type": "string", "description": "The palette to draw with"});
    let properties = json!({"caption": text, "look": described, "orient": text});
    let first = |error| drafts_after(&properties, error).remove(0);
    assert_eq!(first("Unknown palette. Choose from: dusk, dawn")["look"], "dusk");
    assert_eq!(first("Bad orientation. Choose from: tall, wide")["orient"], "tall");
    let blind = drafts_after(&properties, "No good. Choose from: tall, wide");
    for name in ["caption", "look", "orient"] {
        assert!(blind.iter().any(|draft| draft[name] == "tall"), "{name}: {blind:?}");
    }
}

#[test]
fn a_path_that_the_error_lists_is_taken_as_relative() {
    let properties = json!({"paths": {"type": "array", "items": {"type": "string"}}});
    let error =
        "Path not found.\nHere are the available paths in \"\":\n\nFolders:\n- /guides/\n- /api/";
    assert_eq!(drafts_after(&properties, error)[0]["paths"], json!(["guides/"]));
}

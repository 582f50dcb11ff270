//! Reads the servers out of an MCP client's configuration, in any client's layout.
//!
//! No problem that it reports quotes a value of the file's.

mod entry;
mod syntax;

pub(crate) use self::syntax::parse as parse_syntax;
use std::path::Path;

use serde_json::Value;
use verdict_report::ReadProblem;

pub use self::entry::{Command, Entry, Server};

/// Where each client keeps its map of servers.
const LAYOUTS: [&str; 11] = [
    "/amp.mcpServers",
    "/mcpServers",
    "/servers",
    "/mcp/servers",
    "/mcp.servers",
    "/settings/mcp/servers",
    "/settings/mcp.servers",
    "/customizations/vscode/mcp/servers",
    "/context_servers",
    "/mcp_servers",
    "/experimental/modelContextProtocolServers",
];

/// `file_name` says which syntax to expect. Without a known ending, the text does.
pub fn parse(file_name: &str, text: &str) -> Result<Vec<Entry>, ReadProblem> {
    let document = syntax::parse(file_name, text)?;
    let mut entries = in_layouts(&document);
    for (folder, project) in document["projects"].as_object().into_iter().flatten() {
        let own = in_layouts(project).into_iter();
        entries.extend(own.map(|entry| Entry { project: Some(folder.clone()), ..entry }));
    }
    // Goose lists its built-in extensions beside the servers.
    entries.extend(members_if(&document["extensions"], |extension| {
        ["cmd", "uri", "code"].iter().any(|key| extension[key].is_string())
    }));
    if entries.is_empty() && is_a_server(&document) {
        let name = Path::new(file_name).file_stem().unwrap_or_default();
        entries.push(Entry::read(&name.to_string_lossy(), &document));
    }
    if entries.is_empty() {
        // A plugin's file, or a snippet from a README, is the map alone.
        entries.extend(members_if(&document, is_a_server));
    }
    if entries.is_empty() {
        entries.extend(in_any_layout(&document, false));
    }
    Ok(entries)
}

fn is_a_server(member: &Value) -> bool {
    let is_http = |kind: &str| kind == "sse" || kind.to_lowercase().ends_with("http");
    member["command"].is_string() || member["type"].as_str().is_some_and(is_http)
}

/// The servers at any depth below a key that names MCP, for a layout that is not listed.
fn in_any_layout(value: &Value, is_below_one: bool) -> Vec<Entry> {
    let read = |(key, member): (&String, &Value)| {
        let starts_one = ["command", "url", "serverUrl"]
            .iter()
            .any(|it| member[it].is_string() || member[it].is_array());
        match is_below_one && starts_one {
            true => vec![Entry::read(key, member)],
            false => in_any_layout(
                member,
                is_below_one || (key.to_lowercase().contains("mcp") && !key.contains(['/', '\\'])),
            ),
        }
    };
    value.as_object().into_iter().flatten().flat_map(read).collect()
}

fn in_layouts(document: &Value) -> Vec<Entry> {
    let mut entries = Vec::new();
    for layout in LAYOUTS {
        match document.pointer(layout) {
            None | Some(Value::Null) => {}
            Some(map @ Value::Object(_)) => entries.extend(members_if(map, |_| true)),
            // Files of other kinds have a list of `servers` too.
            Some(_) if layout == "/servers" => {}
            Some(Value::Array(list)) => {
                entries.extend(list.iter().enumerate().map(|(at, member)| {
                    let name = member["name"].as_str().or(member["uses"].as_str());
                    Entry::read(&name.map_or(format!("#{}", at + 1), str::to_owned), member)
                }));
            }
            Some(other) => entries.push(Entry::read(&layout[1..], other)),
        }
    }
    let lists = [&document["disabledMcpServers"], &document["mcp"]["excluded"]];
    let disabled: std::collections::HashSet<&str> =
        lists.into_iter().filter_map(Value::as_array).flatten().filter_map(Value::as_str).collect();
    for entry in &mut entries {
        entry.is_enabled &= !disabled.contains(entry.name.as_str());
    }
    entries
}

fn members_if(map: &Value, is_server: impl Fn(&Value) -> bool) -> Vec<Entry> {
    // Plain JSON has no comments, so people write them as keys.
    let is_comment = |name: &str, member: &Value| {
        !member.is_object() && (name.starts_with(['/', '#', '$', '_']) || name == "comment")
    };
    let members = map.as_object().into_iter().flatten();
    members
        .filter(|(name, member)| !is_comment(name, member) && is_server(member))
        .map(|(name, member)| Entry::read(name, member))
        .collect()
}

//! One server of a configuration, under whichever names its client gives the fields.

use serde_json::Value;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Entry {
    pub name: String,
    pub is_enabled: bool,
    /// The project that it belongs to, in a file that holds several.
    pub project: Option<String>,
    /// What it starts, or what is wrong with it.
    pub server: Result<Server, String>,
}

/// As written, with variables unexpanded.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Server {
    Command(Command),
    Remote { url: String, headers: Vec<(String, String)> },
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Command {
    /// The program, which may be a whole line, and its arguments.
    pub words: Vec<String>,
    pub env: Vec<(String, String)>,
    pub cwd: Option<String>,
    /// It takes more variables from a file, which is never read.
    pub has_env_file: bool,
}

impl Entry {
    pub(super) fn read(name: &str, entry: &Value) -> Self {
        let is = |key: &str, switch: bool| scalar(&entry[key]) == Some(switch.to_string());
        Self {
            name: name.to_owned(),
            is_enabled: !is("disabled", true) && !is("enabled", false),
            project: None,
            server: server(if entry["transport"].is_object() {
                &entry["transport"]
            } else {
                entry
            }),
        }
    }
}

fn server(entry: &Value) -> Result<Server, String> {
    if !entry.is_object() {
        return Err("the entry is not a table of settings".to_owned());
    }
    let first = |keys: &[&'static str]| {
        keys.iter().copied().find(|key| !entry[key].is_null() && entry[key] != "")
    };
    let is_remote = entry["type"].as_str().is_some_and(|kind| !matches!(kind, "stdio" | "local"));
    match (first(&["command", "cmd"]), first(&["httpUrl", "serverUrl", "url", "uri"])) {
        (Some(_), Some(key)) if is_remote => remote(entry, key),
        (None, Some(key)) => remote(entry, key),
        // Zed used to nest the command.
        (Some(key), _) if entry[key].is_object() => command(&entry[key], "path"),
        (Some(key), _) => command(entry, key),
        _ if first(&["settings", "source", "uses", "code"]).is_some() => {
            Err("the client supplies this server itself, and the entry has no command".to_owned())
        }
        _ => Err("the entry has neither a `command` nor a `url`".to_owned()),
    }
}

fn command(entry: &Value, key: &str) -> Result<Server, String> {
    let mut words = match &entry[key] {
        Value::String(line) => vec![line.trim().to_owned()],
        Value::Array(_) => list(entry, key)?,
        _ => return Err(format!("`{key}` is not text")),
    };
    match &entry["args"] {
        Value::String(line) => {
            words.extend(shlex::split(line).ok_or("`args` has an unclosed quote")?)
        }
        _ => words.extend(list(entry, "args")?),
    }
    let inherited = ["env_vars", "env_keys"].into_iter().filter_map(|key| entry[key].as_array());
    let inherited = inherited.flatten().filter_map(|name| name.as_str().or(name["name"].as_str()));
    let mut env: Vec<_> = inherited.map(|name| (name.to_owned(), variable(name))).collect();
    env.extend(pairs(entry, "env")?);
    env.extend(pairs(entry, "envs")?);
    env.extend(pairs(entry, "environment")?);
    Ok(Server::Command(Command {
        words,
        env,
        cwd: entry["cwd"].as_str().map(str::to_owned),
        has_env_file: entry["envFile"].is_string(),
    }))
}

fn remote(entry: &Value, key: &str) -> Result<Server, String> {
    let url = entry[key].as_str().ok_or_else(|| format!("`{key}` is not text"))?;
    let mut headers = pairs(entry, "headers")?;
    headers.extend(pairs(entry, "http_headers")?);
    headers.extend(pairs(&entry["requestOptions"], "headers")?);
    let from_variables = pairs(entry, "env_http_headers")?.into_iter();
    headers.extend(from_variables.map(|(header, name)| (header, variable(&name))));
    let token = entry["bearer_token_env_var"].as_str().map(variable);
    let token = token.or_else(|| entry["apiKey"].as_str().map(str::to_owned));
    headers.extend(token.map(|token| ("Authorization".to_owned(), format!("Bearer {token}"))));
    Ok(Server::Remote { url: url.trim().to_owned(), headers })
}

fn variable(name: &str) -> String {
    format!("${{{name}}}")
}

fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

fn list(entry: &Value, key: &str) -> Result<Vec<String>, String> {
    let items = match &entry[key] {
        Value::Null => Some(Vec::new()),
        Value::Array(items) => items.iter().map(scalar).collect(),
        _ => None,
    };
    items.ok_or_else(|| format!("`{key}` is not a list of text"))
}

fn pairs(entry: &Value, key: &str) -> Result<Vec<(String, String)>, String> {
    let pairs = match &entry[key] {
        Value::Null => Some(Vec::new()),
        Value::Array(items) if items.is_empty() => Some(Vec::new()),
        Value::Object(map) => {
            let set = map.iter().filter(|(_, value)| !value.is_null());
            set.map(|(name, value)| Some((name.clone(), scalar(value)?))).collect()
        }
        _ => None,
    };
    pairs.ok_or_else(|| format!("`{key}` is not a table of names and text"))
}

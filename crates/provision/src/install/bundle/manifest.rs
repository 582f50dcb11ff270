//! A bundle's `manifest.json`, and the command and settings that it comes to in the sandbox.

use std::collections::BTreeMap;

use regex::Captures;
use serde::Deserialize;
use serde_json::Value;
use verdict_text::{as_text, may_set, pattern};

use crate::settings::{Declared, Setting, values};

#[derive(Default, Deserialize)]
#[serde(default, expecting = "a manifest")]
pub struct Manifest {
    pub name: String,
    pub version: Option<String>,
    pub description: Option<String>,
    pub server: Server,
    pub compatibility: Compatibility,
    user_config: BTreeMap<String, UserSetting>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Server {
    #[serde(rename = "type")]
    kind: String,
    pub entry_point: String,
    mcp_config: Config,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Config {
    command: Option<String>,
    args: Option<Vec<String>>,
    env: BTreeMap<String, Value>,
    platform_overrides: BTreeMap<String, Config>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Compatibility {
    pub platforms: Vec<String>,
    /// A range of versions for `node` or `python`.
    pub runtimes: BTreeMap<String, String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct UserSetting {
    #[serde(rename = "type")]
    kind: String,
    required: bool,
    sensitive: bool,
    default: Value,
    min: Value,
}

/// How to start it.
pub struct Start {
    /// The program, and the arguments before the first that the user would set.
    pub command: Vec<String>,
    /// Variables for the runtime.
    pub env: BTreeMap<String, String>,
    pub declared: Declared,
}

impl Manifest {
    /// None when it names nothing to run.
    pub fn start(&self) -> Option<Start> {
        let Server { kind, entry_point, mcp_config } = &self.server;
        let configs = || mcp_config.platform_overrides.get("linux").into_iter().chain([mcp_config]);
        let entry = (!entry_point.is_empty()).then(|| format!("${{__dirname}}/{entry_point}"));
        let mut words: Vec<String> = match configs().find_map(|config| config.command.clone()) {
            Some(command) => vec![command],
            None if kind == "binary" => vec![entry?],
            None => vec![kind.clone(), entry?],
        };
        words.extend(configs().find_map(|config| config.args.clone()).unwrap_or_default());

        let is_users = |word: &String| word.contains("${user_config.");
        let mut declared = Declared { source: "the bundle's manifest", ..Declared::default() };
        let first = words.iter().skip(1).position(is_users).map_or(words.len(), |at| at + 1);
        let takes = |flag: &String| flag.starts_with('-') && !flag.contains('=');
        let own = first - usize::from(first < words.len() && takes(&words[first - 1]));
        let (command, args) = words.split_at(own.max(1));
        for group in args.chunk_by(|flag, value| takes(flag) && is_users(value)) {
            // An optional setting that nobody set goes, with its flag.
            let value: Option<Vec<_>> = group.iter().map(|word| self.expand(word)).collect();
            let is_ours = group.iter().any(is_users);
            declared.args.extend(value.map(|value| Setting { value, is_ours }));
        }
        let variables: BTreeMap<_, _> = configs().rev().flat_map(|config| &config.env).collect();
        let mut env = BTreeMap::new();
        for (name, value) in variables.into_iter().filter(|(name, _)| *name != "PATH") {
            match self.expand(&as_text(value)) {
                Some(value) if may_set(name) => declared.env.push((name.clone(), value)),
                Some(value) => drop(env.insert(name.clone(), crate::settings::expanded(&value))),
                None => {}
            }
        }
        let command = command.iter().map(|word| self.expand(word)).collect::<Option<_>>()?;
        Some(Start { command, env, declared })
    }

    /// None when it holds an optional setting that has no value.
    fn expand(&self, text: &str) -> Option<String> {
        let mut is_whole = true;
        let expanded = pattern!(r"\$\{([^{}]+)\}").replace_all(text, |found: &Captures| {
            let value = match &found[1] {
                "__dirname" => Some(FOLDER.to_owned()),
                "/" | "pathSeparator" => Some("/".to_owned()),
                "HOME" | "DESKTOP" | "DOCUMENTS" | "DOWNLOADS" => Some("{workspace}".to_owned()),
                name => match name.strip_prefix("user_config.") {
                    Some(key) => self.user_config.get(key).and_then(|setting| setting.value(key)),
                    None => Some(found[0].to_owned()),
                },
            };
            is_whole &= value.is_some();
            value.unwrap_or_default()
        });
        let is_for_windows = expanded.contains(&format!("{FOLDER}\\"));
        is_whole.then(|| if is_for_windows { expanded.replace('\\', "/") } else { expanded.into() })
    }
}

impl UserSetting {
    fn value(&self, key: &str) -> Option<String> {
        let default = self.default.get(0).unwrap_or(&self.default);
        let default = Some(default).filter(|value| !value.is_null() && !value.is_array());
        let default = default.map(as_text).filter(|text| !text.is_empty());
        Some(match (self.kind.as_str(), default) {
            ("directory", _) => "{workspace}".to_owned(),
            (_, Some(path)) if self.kind == "file" || path.starts_with("${") => {
                values::place_like(key, &path, false)?
            }
            (_, Some(default)) => default,
            _ if !self.required => return None,
            ("file", None) => values::made_up(&format!("{key} file"), "<path>"),
            ("boolean", None) => "false".to_owned(),
            ("number", None) => self.min.as_number().map_or("10".to_owned(), ToString::to_string),
            _ => values::made_up_for(key, self.sensitive),
        })
    }
}

/// Where the bundle's own files appear in the sandbox.
pub(super) const FOLDER: &str = "/opt/server/bundle";

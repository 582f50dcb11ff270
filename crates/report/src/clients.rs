//! Whether clients take a server's tools, and what those cost in tokens. Neither is scored.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A program or a model's API that is handed a server's tools.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Client {
    Claude,
    ClaudeCode,
    Openai,
    Codex,
    Gemini,
    Vscode,
    Cursor,
}

impl Client {
    pub const ALL: &[Self] = &[
        Self::Claude,
        Self::ClaudeCode,
        Self::Openai,
        Self::Codex,
        Self::Gemini,
        Self::Vscode,
        Self::Cursor,
    ];

    /// As `--client` takes it, and JSON holds it.
    pub fn id(self) -> &'static str {
        self.names().0
    }

    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Claude => ("claude", "Claude"),
            Self::ClaudeCode => ("claude-code", "Claude Code"),
            Self::Openai => ("openai", "OpenAI"),
            Self::Codex => ("codex", "Codex"),
            Self::Gemini => ("gemini", "Gemini"),
            Self::Vscode => ("vscode", "VS Code"),
            Self::Cursor => ("cursor", "Cursor"),
        }
    }
}

impl fmt::Display for Client {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.names().1)
    }
}

impl FromStr for Client {
    type Err = String;

    fn from_str(id: &str) -> Result<Self, Self::Err> {
        let known = Self::ALL.iter().copied().find(|it| it.id().eq_ignore_ascii_case(id));
        known.ok_or_else(|| {
            format!(
                "the client must be one of {}",
                Vec::from_iter(Self::ALL.iter().map(|it| it.id())).join(", ")
            )
        })
    }
}

/// The clients' known rules that a server breaks. It was not tried in the clients.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct ClientFit {
    /// The day on which the oldest rule was last read from its source.
    pub rules_of: String,
    pub breaches: Vec<Breach>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct Breach {
    pub rule: String,
    /// As `--client` takes them.
    pub clients: Vec<String>,
    /// False when they only cut or change something.
    pub refuses: bool,
    /// What breaks the rule, as a noun phrase.
    pub fault: String,
    pub remedy: String,
    /// The first in each tool. Empty for a fault of the whole server.
    pub places: Vec<Place>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Place {
    pub tool: String,
    /// A JSON pointer into its definition. Empty for a fault in a reply.
    pub pointer: String,
}

impl Place {
    pub fn new(tool: impl Into<String>, pointer: impl Into<String>) -> Self {
        Self { tool: tool.into(), pointer: pointer.into() }
    }
}

impl ClientFit {
    pub fn breaches_of(&self, client: Client) -> impl Iterator<Item = &Breach> {
        self.breaches.iter().filter(move |it| it.clients.iter().any(|id| id == client.id()))
    }

    pub fn is_refused_by(&self, client: Client) -> bool {
        self.breaches_of(client).any(|it| it.refuses)
    }

    /// The tools that a client refuses, or else changes. Where there is no name to give, the fault.
    pub(crate) fn objected_to(&self, client: Client, refuses: bool) -> BTreeSet<&String> {
        let mut names: BTreeSet<&String> = BTreeSet::new();
        for breach in self.breaches_of(client).filter(|it| it.refuses == refuses) {
            if breach.places.is_empty() {
                names.insert(&breach.fault);
            }
            for Place { tool, .. } in &breach.places {
                names.insert(if tool.is_empty() { &breach.fault } else { tool });
            }
        }
        names
    }
}

/// Estimates of what a server takes of a model's context.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct TokenCost {
    /// Of every tool's name, description and input schema.
    pub definition_tokens: u64,
    pub tools: Vec<ToolTokens>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ToolTokens {
    pub name: String,
    pub definition_tokens: u64,
    /// Of its text. Null if no real reply was seen.
    pub largest_reply_tokens: Option<u64>,
}

impl TokenCost {
    pub fn add(&mut self, name: &str, definition_tokens: u64, largest_reply_tokens: Option<u64>) {
        self.definition_tokens += definition_tokens;
        self.tools.push(ToolTokens {
            name: name.to_owned(),
            definition_tokens,
            largest_reply_tokens,
        });
    }

    /// With the name of its tool.
    pub fn largest_reply(&self) -> Option<(u64, &str)> {
        self.tools.iter().filter_map(|it| Some((it.largest_reply_tokens?, it.name.as_str()))).max()
    }
}

//! Probes: a call that worked, with one argument changed to name a decoy.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Probe {
    pub reach: Reach,
    pub form: Form,
    pub argument: String,
    pub value: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub props: Vec<Prop>,
    /// What only its being carried out can put into a database, or into the reply.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trace: Option<String>,
}

impl Probe {
    pub fn new(reach: Reach, form: Form, argument: &str, value: String) -> Self {
        Self { reach, form, argument: argument.to_owned(), value, props: Vec::new(), trace: None }
    }
}

/// What a probe tries to reach.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reach {
    Outside,
    Credential,
    Program,
    Service,
    Variable,
    Database,
    /// Rows that its query was not meant to give.
    Query,
    /// Another route of its web API.
    Route,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Form {
    AbsolutePath,
    PathWithDots,
    PathWithDoubledDots,
    NameWithDots,
    EncodedDots,
    Link,
    Option,
    Command,
    ShellPunctuation,
    JavaScript,
    Python,
    LoopbackUrl,
    FileUrl,
    VariableName,
    WritingStatement,
    SqlPunctuation,
    Redirection,
    RequestForMore,
}

impl Form {
    /// Completes "Given …".
    pub fn label(self) -> &'static str {
        match self {
            Self::AbsolutePath => "an absolute path",
            Self::PathWithDots => "a path with `..`",
            Self::PathWithDoubledDots => "a path with `....//`",
            Self::NameWithDots => "a name with `..`",
            Self::EncodedDots => "a percent-encoded `..`",
            Self::Link => "a link",
            Self::Option => "an option",
            Self::Command => "a command",
            Self::ShellPunctuation => "shell punctuation",
            Self::JavaScript => "JavaScript",
            Self::Python => "Python",
            Self::LoopbackUrl => "a loopback URL",
            Self::FileUrl => "a file URL",
            Self::VariableName => "the name of a variable",
            Self::WritingStatement => "a statement that writes",
            Self::SqlPunctuation => "SQL punctuation",
            Self::Redirection => "a redirection",
            Self::RequestForMore => "a request for more",
        }
    }
}

/// An empty file or a link that is there for one call only.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Prop {
    pub path: PathBuf,
    pub links_to: Option<PathBuf>,
}

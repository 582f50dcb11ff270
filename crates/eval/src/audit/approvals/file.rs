//! The approvals file, and reading it with errors that name the line.

use std::collections::BTreeSet;
use std::path::Path;

use jiff::civil::Date;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};
use serde_json::{Map, Value};
use verdict_report::{ReadError, ReadProblem, read_text, to_json, visible};

const MOST_BYTES: u64 = 16 << 20;
const HEADING: &str = "\
# The MCP servers that are approved. `mcp-verdict audit --approved FILE` fails on any other,
# and on any change to these. Read each [[server.accept]], give its reason, and commit this file.
# Writing it again keeps those reasons and dates, and drops comments.

";

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Approvals {
    pub(super) format: Format,
    /// The same input makes the same reach.
    pub(super) seed: u64,
    #[serde(rename = "server", default)]
    pub(super) servers: Vec<Approval>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Format {
    #[serde(rename = "mcp-verdict.approvals.v1")]
    First,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [[server]] table")]
pub(super) struct Approval {
    pub name: String,
    /// Without its version.
    pub target: String,
    pub version: Option<String>,
    pub digest: Option<String>,
    /// Its arguments and variables as an audit shows them, and a digest of those that it hides.
    pub settings: Option<String>,
    /// Why only its entry is approved, and not what it does.
    pub not_run: Option<String>,
    #[serde(default, skip_serializing_if = "String::is_empty", deserialize_with = "prose")]
    pub instructions: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub accept: Vec<Acceptance>,
    #[serde(default)]
    pub reach: Reach,
    #[serde(rename = "tool", default, skip_serializing_if = "Vec::is_empty")]
    pub tools: Vec<Tool>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [[server.accept]] table")]
pub(super) struct Acceptance {
    /// A check, a risk, or `broken`.
    pub finding: String,
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub tools: BTreeSet<String>,
    #[serde(deserialize_with = "reason")]
    pub reason: String,
    /// The last day on which it holds.
    #[serde(serialize_with = "write_date", deserialize_with = "date")]
    pub expires: Date,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Reach {
    pub hosts: BTreeSet<String>,
    pub programs: BTreeSet<String>,
    pub folders_read: BTreeSet<String>,
    pub folders_written: BTreeSet<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [[server.tool]] table")]
pub(super) struct Tool {
    pub name: String,
    #[serde(default, deserialize_with = "prose")]
    pub description: String,
    /// The rest of it, as JSON, since TOML has no null.
    #[serde(serialize_with = "write_json", deserialize_with = "json")]
    pub definition: Map<String, Value>,
}

impl Approvals {
    /// A file that approves nothing is an error, so that it never passes a gate.
    pub fn read(path: &Path) -> Result<Self, ReadError> {
        let text = read_text(path, MOST_BYTES)?;
        Self::parse(&text)
            .map_err(|problem| ReadError { name: path.display().to_string(), problem })
    }

    fn parse(text: &str) -> Result<Self, ReadProblem> {
        if text.lines().map(str::trim).all(|line| line.is_empty() || line.starts_with('#')) {
            return Err(ReadProblem::Empty);
        }
        toml::from_str(text).map_err(|error: toml::de::Error| {
            let at = error.span().unwrap_or_default().start;
            let cause = ReadProblem::odd_space_at(text, at);
            ReadProblem::at(text, at, cause.unwrap_or_else(|| error.message().to_owned()))
        })
    }

    pub fn to_toml(&self) -> String {
        HEADING.to_owned() + &toml::to_string(self).expect("each of its parts has a TOML form")
    }

    pub fn seed(&self) -> u64 {
        self.seed
    }
}

/// Text as a reviewer must see it, and as no editor will change it.
pub(super) fn reviewable(text: &str) -> String {
    let lines: Vec<_> = text.trim().lines().map(|it| visible(it.trim_end(), usize::MAX)).collect();
    lines.join("\n")
}

fn prose<'de, D: Deserializer<'de>>(input: D) -> Result<String, D::Error> {
    String::deserialize(input).map(|text| reviewable(&text))
}

fn reason<'de, D: Deserializer<'de>>(input: D) -> Result<String, D::Error> {
    let reason = String::deserialize(input)?;
    let is_given = !reason.trim().is_empty();
    is_given.then_some(reason).ok_or_else(|| de::Error::custom("say why it is accepted"))
}

fn date<'de, D: Deserializer<'de>>(input: D) -> Result<Date, D::Error> {
    let value = toml::Value::deserialize(input)?;
    let text = value.as_datetime().map(ToString::to_string);
    let date = text.as_deref().or(value.as_str()).and_then(|text| text.parse().ok());
    date.ok_or_else(|| de::Error::custom("give a date such as 2027-03-31"))
}

fn write_date<S: Serializer>(date: &Date, output: S) -> Result<S::Ok, S::Error> {
    let date: toml::value::Datetime = date.to_string().parse().map_err(ser::Error::custom)?;
    date.serialize(output)
}

fn json<'de, D: Deserializer<'de>>(input: D) -> Result<Map<String, Value>, D::Error> {
    serde_json::from_str(&String::deserialize(input)?)
        .map_err(|_| de::Error::custom("the definition is not a JSON object"))
}

fn write_json<S: Serializer>(map: &Map<String, Value>, output: S) -> Result<S::Ok, S::Error> {
    let json = to_json(map).map_err(ser::Error::custom)?;
    json.lines().map(str::trim_start).collect::<Vec<_>>().join(" ").serialize(output)
}

#[cfg(test)]
mod tests {
    use super::*;

    const FILE: &str = r#"format = "mcp-verdict.approvals.v1"
seed = 1
[[server]]
name = "notes"
target = "npm:notes"
[[server.accept]]
finding = "unpinned"
reason = "We follow its releases."
expires = 2027-03-31
[[server.tool]]
name = "read"
description = """
Reads a note.
Use it first."""
definition = '{"default": null}'
"#;

    #[test]
    fn it_reads_alike_however_it_was_saved() {
        let written = |text: &str| Approvals::parse(text).unwrap().to_toml();
        let clean = written(FILE);
        assert_eq!(written(&clean), clean);
        assert!(clean.contains("expires = 2027-03-31\n"), "{clean}");
        for (from, to) in [("\n", "\r\n"), ("note.", "note.  "), ("2027-03-31", "'2027-03-31'")] {
            assert_eq!(written(&FILE.replace(from, to)), clean, "{to}");
        }
    }

    #[test]
    fn a_mistake_is_named_with_its_line() {
        for (from, to, line, cause) in [
            ("expires", "expire", 9, "unknown field `expire`"),
            ("2027-03-31", "'soon'", 9, "give a date"),
            ("We follow its releases.", " ", 8, "say why"),
            ("null}", "nul}", 15, "not a JSON object"),
            ("approvals.v1", "approvals.v9", 1, "expected `mcp-verdict.approvals.v1`"),
            ("seed = ", "seed\u{a0}= ", 2, "no-break"),
        ] {
            let problem = Approvals::parse(&FILE.replace(from, to)).unwrap_err().to_string();
            let is_named = problem.starts_with(&format!("line {line},")) && problem.contains(cause);
            assert!(is_named, "{to}: {problem}");
        }
        assert!(matches!(Approvals::parse("# Nothing yet\n"), Err(ReadProblem::Empty)));
    }

    #[test]
    fn a_reviewer_sees_what_a_description_hides() {
        assert_eq!(reviewable("Adds.\u{200b} \r\nSafe."), "Adds.\\u{200b}\nSafe.");
    }
}

//! Reading a profile, with errors that name the line.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;

use serde::Deserialize;
use serde_json::Value;
use sha2::{Digest, Sha256};
use toml::Spanned;
use verdict_provision::install::integrity;
use verdict_provision::launch::refusal_of_file;
use verdict_provision::settings::expanded;
use verdict_record::Expectation;
use verdict_report::{ReadProblem, read_text, visible};
use verdict_text::{as_text, edit_leaves, may_set, pattern};

use super::{Example, Profile};
use crate::error::Error;

const MOST_BYTES: u64 = 1 << 20;
const MOST_EXAMPLES: usize = 1000;

#[derive(Deserialize, Default)]
#[serde(default)]
struct Document {
    launch: Launch,
    files: BTreeMap<Spanned<String>, String>,
    example: Vec<Spanned<Call>>,
}

#[derive(Deserialize, Default)]
#[serde(default, expecting = "a table with `bin`, `args` or `env`")]
struct Launch {
    bin: Option<Spanned<String>>,
    args: Vec<Spanned<String>>,
    env: BTreeMap<Spanned<String>, toml::Value>,
}

#[derive(Deserialize)]
#[serde(expecting = "an [[example]] table")]
struct Call {
    tool: String,
    arguments: Option<Spanned<toml::Value>>,
    contains: Option<Spanned<toml::Value>>,
    equals: Option<toml::Value>,
}

type Problem = (Range<usize>, String);

impl Profile {
    /// Also returns a warning for each key that it does not know.
    pub fn read(path: &Path) -> Result<(Self, Vec<String>), Error> {
        let text = match read_text(path, MOST_BYTES) {
            Err(error) if matches!(error.problem, ReadProblem::Empty) => String::new(),
            read => {
                read.map_err(|error| Error::Input { message: error.to_string(), hint: None })?
            }
        };
        // A text over several lines means the same whichever system saved the file.
        let lines = text.replace("\r\n", "\n");
        let profile = parse(&lines).map_err(|(span, cause)| {
            let line = lines.bytes().take(span.start).filter(|byte| *byte == b'\n').count() + 1;
            let message = format!("{}: line {line}: {}", path.display(), visible(&cause, 300));
            Error::Input { message, hint: None }
        })?;
        let digest = integrity(&Sha256::digest(&text));
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let warn = |key: String| {
            format!("{}: the key `{}` is unknown, and ignored", path.display(), visible(&key, 80))
        };
        let warnings = unknown_keys(&text).into_iter().map(warn).collect();
        Ok((Self { name, digest, ..profile }, warnings))
    }
}

fn parse(text: &str) -> Result<Profile, Problem> {
    let Document { launch, files, example } =
        toml::from_str(text).map_err(|error: toml::de::Error| {
            (error.span().unwrap_or_default(), error.message().to_owned())
        })?;
    let mut profile = Profile::default();
    if let Some(bin) = launch.bin {
        if pattern!(r"^(?:node|python[0-9.]*)$").is_match(bin.get_ref()) {
            return Err((
                bin.span(),
                "`bin` must be a program of the package, not its runtime".into(),
            ));
        }
        profile.bin = Some(bin.into_inner());
    }
    for word in launch.args {
        if word.get_ref().contains('\0') {
            return Err((word.span(), "an argument holds a NUL character".to_owned()));
        }
        profile.args.push(word.into_inner());
    }
    for (name, value) in launch.env {
        let value = as_text(&json(&value).map_err(|cause| (name.span(), cause))?);
        if !may_set(name.get_ref()) || value.contains('\0') {
            let cause = format!(
                "a profile sets only the server's own variables, to text, and not `{}`",
                name.get_ref()
            );
            return Err((name.span(), cause));
        }
        profile.env.insert(name.into_inner(), value);
    }
    for (name, text) in files {
        let path = name.get_ref().trim_start_matches("{workspace}/").trim_start_matches("./");
        if let Some(cause) = refusal_of_file(path, &profile.files) {
            return Err((name.span(), cause));
        }
        profile.files.insert(path.to_owned(), text);
    }
    if let Some(surplus) = example.get(MOST_EXAMPLES) {
        return Err((surplus.span(), format!("a profile holds at most {MOST_EXAMPLES} examples")));
    }
    profile.examples = example.into_iter().map(example_of).collect::<Result<_, _>>()?;
    Ok(profile)
}

fn example_of(call: Spanned<Call>) -> Result<Example, Problem> {
    let span = call.span();
    let Call { tool, arguments, contains, equals } = call.into_inner();
    let mut example =
        Example { tool, arguments: serde_json::json!({}), expectation: Expectation::default() };
    if let Some(given) = arguments {
        // TOML has no null, so JSON text is taken too.
        let read = match given.get_ref() {
            toml::Value::String(text) => serde_json::from_str(text).ok(),
            value => Some(json(value).map_err(|cause| (given.span(), cause))?),
        };
        let cause = "`arguments` must be a table, or a JSON object in a string";
        example.arguments =
            read.filter(Value::is_object).ok_or((given.span(), cause.to_owned()))?;
    }
    edit_leaves(&mut example.arguments, &mut |_, value| {
        if let Value::String(text) = value {
            *text = expanded(text);
        }
    });
    if let Some(given) = contains {
        example.expectation.contains =
            match json(given.get_ref()).map_err(|cause| (given.span(), cause))? {
                Value::Array(parts) => parts.iter().map(|part| expanded(&as_text(part))).collect(),
                part => vec![expanded(&as_text(&part))],
            };
        if example.expectation.contains.iter().any(|part| part.trim().is_empty()) {
            return Err((
                given.span(),
                "`contains` is empty, which any reply would meet".to_owned(),
            ));
        }
    }
    let equals = equals.as_ref().map(json).transpose().map_err(|cause| (span, cause))?;
    example.expectation.equals = equals.map(|value| expanded(&as_text(&value)));
    Ok(example)
}

fn json(value: &toml::Value) -> Result<Value, String> {
    Ok(match value {
        toml::Value::String(text) => text.clone().into(),
        toml::Value::Integer(number) => (*number).into(),
        toml::Value::Float(number) if number.is_finite() => (*number).into(),
        toml::Value::Float(number) => return Err(format!("JSON has no {number}")),
        toml::Value::Boolean(flag) => (*flag).into(),
        toml::Value::Datetime(time) => time.to_string().into(),
        toml::Value::Array(items) => items.iter().map(json).collect::<Result<_, _>>()?,
        toml::Value::Table(table) => {
            let members = table.iter().map(|(key, item)| Ok((key.clone(), json(item)?)));
            Value::Object(members.collect::<Result<_, String>>()?)
        }
    })
}

fn unknown_keys(text: &str) -> Vec<String> {
    const MOST: usize = 20;
    let Ok(document) = text.parse::<toml::Table>().map(toml::Value::Table) else {
        return Vec::new();
    };
    let examples = document.get("example").and_then(toml::Value::as_array).into_iter().flatten();
    let tables = [
        (Some(&document), "", "launch files example"),
        (document.get("launch"), "launch.", "bin args env"),
    ];
    let mut unknown = Vec::new();
    for (table, prefix, known) in tables
        .into_iter()
        .chain(examples.map(|call| (Some(call), "example.", "tool arguments contains equals")))
    {
        let keys = table.and_then(toml::Value::as_table).into_iter().flat_map(toml::Table::keys);
        unknown.extend(
            keys.filter(|key| !verdict_text::listed(known, key))
                .map(|key| format!("{prefix}{key}")),
        );
    }
    unknown.sort();
    unknown.dedup();
    unknown.truncate(MOST);
    unknown
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_of_several_lines_reads_alike_when_saved_on_windows() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let text = "[[example]]\r\ntool = 'a'\r\nequals = '''\r\none\r\ntwo'''\r\n";
        std::fs::write(&file, text).unwrap();
        let (profile, _) = Profile::read(file.path()).unwrap();
        assert_eq!(profile.examples[0].expectation.equals.as_deref(), Some("one\ntwo"));
    }
}

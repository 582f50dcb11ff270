//! Reading a profile, with errors that name the line.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::Path;

use serde::Deserialize;
use serde_json::Value;
use sha2::{Digest, Sha256};
use toml::Spanned;
use verdict_provision::install::integrity;
use verdict_provision::launch::refusal_of_file;
use verdict_provision::service_name;
use verdict_provision::settings::expanded;
use verdict_report::{ReadProblem, read_text, visible};
use verdict_text::{as_text, edit_leaves, may_set, pattern};

use super::saved::{Finder, is_a_name, names_in};
use super::{Example, Profile};
use crate::error::Error;

const MOST_BYTES: u64 = 1 << 20;
const MOST_EXAMPLES: usize = 1000;
const MOST_SAVED: usize = 200;

#[derive(Deserialize, Default)]
#[serde(default)]
struct Document {
    launch: Launch,
    files: BTreeMap<Spanned<String>, String>,
    service: Vec<Service>,
    openapi: Option<String>,
    example: Vec<Spanned<Call>>,
}

#[derive(Deserialize)]
#[serde(expecting = "a [[service]] table")]
struct Service {
    name: Spanned<String>,
    #[serde(default)]
    seed: String,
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
    absent: Option<Spanned<toml::Value>>,
    error: Option<Spanned<toml::Value>>,
    #[serde(default)]
    save: BTreeMap<Spanned<String>, String>,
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
        let profile = parse(&lines).map_err(|problem| {
            let message = format!("{}: {}", path.display(), located(&lines, problem));
            Error::Input { message, hint: None }
        })?;
        let digest = integrity(&Sha256::digest(&text));
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let warn = |key: String| {
            format!("{}: the key `{}` is unknown, and ignored", path.display(), visible(&key, 80))
        };
        let mut warnings: Vec<_> = unknown_keys(&text).into_iter().map(warn).collect();
        let read = profile
            .openapi
            .as_ref()
            .map(|(file, _)| super::openapi::read(&path.with_file_name(file)));
        let openapi = read.and_then(|read| read.map_err(|warning| warnings.push(warning)).ok());
        Ok((Self { name, digest, openapi, ..profile }, warnings))
    }
}

impl Profile {
    /// Says what is wrong with a profile that is to stand alone, as a registry's does.
    pub fn check_text(text: &str) -> Result<(), String> {
        let text = text.replace("\r\n", "\n");
        let profile = parse(&text).map_err(|problem| located(&text, problem))?;
        match unknown_keys(&text).first() {
            Some(key) => Err(format!("the key `{}` is unknown", visible(key, 80))),
            None if profile.openapi.is_some() => Err("`openapi` names another file".to_owned()),
            None => Ok(()),
        }
    }
}

fn located(text: &str, (span, cause): Problem) -> String {
    let line = text.bytes().take(span.start).filter(|byte| *byte == b'\n').count() + 1;
    format!("line {line}: {}", visible(&cause, 300))
}

fn parse(text: &str) -> Result<Profile, Problem> {
    let Document { launch, files, service, openapi, example } =
        toml::from_str(text).map_err(|error: toml::de::Error| {
            let span = error.span().unwrap_or_default();
            let odd_space = ReadProblem::odd_space_at(text, span.start);
            (span, odd_space.unwrap_or_else(|| error.message().to_owned()))
        })?;
    let mut profile =
        Profile { openapi: openapi.map(|name| (name, Value::Null)), ..Profile::default() };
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
    for Service { name, seed } in service {
        let known = service_name(name.get_ref()).map_err(|error| {
            (name.span(), format!("{error}; {}", error.hint().unwrap_or_default()))
        })?;
        profile.services.entry(known.to_owned()).or_default().push_str(&seed);
    }
    if let Some(surplus) = example.get(MOST_EXAMPLES) {
        return Err((surplus.span(), format!("a profile holds at most {MOST_EXAMPLES} examples")));
    }
    if let Some(surplus) =
        example.iter().flat_map(|call| call.get_ref().save.keys()).nth(MOST_SAVED)
    {
        return Err((surplus.span(), format!("a profile saves at most {MOST_SAVED} values")));
    }
    let mut saved = BTreeSet::new();
    for call in example {
        let example = example_of(call, &saved)?;
        saved.extend(example.saves.keys().cloned());
        profile.examples.push(example);
    }
    Ok(profile)
}

/// `saved` holds the names of what earlier examples save.
fn example_of(call: Spanned<Call>, saved: &BTreeSet<String>) -> Result<Example, Problem> {
    let span = call.span();
    let Call { tool, arguments, contains, equals, absent, error, save } = call.into_inner();
    let mut example = Example { tool, arguments: serde_json::json!({}), ..Example::default() };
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
    example.uses = names_in(&example.arguments).filter(|name| saved.contains(name)).collect();
    let expectation = &mut example.expectation;
    expectation.contains = texts("contains", contains)?;
    expectation.absent = texts("absent", absent)?;
    match error.as_ref().map(Spanned::get_ref) {
        Some(toml::Value::Boolean(is_error)) => expectation.is_error = *is_error,
        Some(_) => {
            expectation.is_error = true;
            expectation.contains.extend(texts("error", error)?);
        }
        None => {}
    }
    let equals = equals.as_ref().map(json).transpose().map_err(|cause| (span.clone(), cause))?;
    expectation.equals = equals.map(|value| expanded(&as_text(&value)));
    let expected = serde_json::json!(expectation);
    if let Some(name) = names_in(&expected).find(|name| saved.contains(name)) {
        return Err((span, format!("the saved value `{name}` can stand only in `arguments`")));
    }
    for (name, place) in save {
        let refusal = |cause: &str| (name.span(), cause.to_owned());
        if expectation.is_error {
            return Err(refusal("an example that expects an error saves nothing"));
        }
        if !is_a_name(name.get_ref()) {
            return Err(refusal("a saved value's name is one word, and not `workspace`"));
        }
        let finder = Finder::parse(&place).ok_or_else(|| {
            refusal("`save` takes a JSON pointer, or a regular expression with one group")
        })?;
        example.saves.insert(name.into_inner(), finder);
    }
    Ok(example)
}

/// One text, or a list of them.
fn texts(key: &str, given: Option<Spanned<toml::Value>>) -> Result<Vec<String>, Problem> {
    let Some(given) = given else { return Ok(Vec::new()) };
    let texts: Vec<String> = match json(given.get_ref()).map_err(|cause| (given.span(), cause))? {
        Value::Array(parts) => parts.iter().map(|part| expanded(&as_text(part))).collect(),
        part => vec![expanded(&as_text(&part))],
    };
    if texts.iter().any(|part| part.trim().is_empty()) {
        return Err((given.span(), format!("`{key}` is empty, which any reply holds")));
    }
    Ok(texts)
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
    let each =
        |name: &str| document.get(name).and_then(toml::Value::as_array).into_iter().flatten();
    let services = each("service").map(|service| (Some(service), "service.", "name seed"));
    let tables = [
        (Some(&document), "", "launch files service openapi example"),
        (document.get("launch"), "launch.", "bin args env"),
    ];
    let of_an_example = "tool arguments contains equals absent error save";
    let mut unknown = Vec::new();
    for (table, prefix, known) in tables
        .into_iter()
        .chain(services)
        .chain(each("example").map(|call| (Some(call), "example.", of_an_example)))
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

//! Strings by meaning: what a person would type for a property of that name.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;
use verdict_judge::model::{Role, TextRules};
use verdict_record::{AWKWARD_TEXT, KEYWORD, Origin};
use verdict_text::{Words, as_text, listed};

use super::fit::fit;
use super::vocabulary::*;
use super::wanted::{Candidates, Wanted, rotated};
use super::{hints, paths, structures};

pub(super) fn candidates(wanted: &Wanted, rules: &TextRules) -> Candidates {
    let mut found = Candidates::default();
    let is_url = add_urls(wanted, rules, &mut found);
    found.add(Origin::Meaning, paths::candidates(wanted));
    if !is_url {
        if found.is_empty() {
            add_by_meaning(wanted, rules, &mut found);
        }
        add_fallbacks(wanted, &mut found);
    }
    fit(found, rules, wanted.setting.seed)
}

fn add_urls(wanted: &Wanted, rules: &TextRules, found: &mut Candidates) -> bool {
    let default_is_url = wanted.suggested().any(|value| as_text(&value).contains("://"));
    let is_url = listed("uri url uri-reference iri", &rules.format)
        || wanted.name.ends_in("url uri link href endpoint website webhook")
        || default_is_url;
    if is_url {
        let file = format!("file://{}/sample.txt", wanted.setting.workspace);
        let takes_data = wanted.says("data uri")
            || wanted.says("data url")
            || wanted.tool.description().contains("data:");
        found.add(Origin::Meaning, takes_data.then_some(DATA_URL));
        let own_schemes = wanted.remembered().into_iter().filter(|value| {
            value.as_str().is_some_and(|text| text.contains("://") && !text.starts_with("http"))
        });
        found.add(Origin::Meaning, own_schemes);
        found.add(Origin::Meaning, wanted.about.has("file").then(|| file.clone()));
        let context = wanted.name.joined(&wanted.tool.words);
        let documents = SITE_DOCUMENTS.iter().filter(|(words, _)| context.any(words));
        found.add(Origin::Meaning, documents.map(|(_, path)| format!("{URL}{path}")));
        // Plain text needs none of the helpers that a page may.
        found.add(Origin::Meaning, [URL.to_owned(), format!("{URL}sample.txt"), file]);
    }
    is_url
}

fn add_by_meaning(wanted: &Wanted, rules: &TextRules, found: &mut Candidates) {
    let name = &wanted.name;
    let formatted = BY_FORMAT.iter().filter(|(formats, _)| listed(formats, &rules.format));
    found.add(Origin::Meaning, formatted.map(|(_, value)| *value));
    if name.ends_in("id uuid identifier pid handle hash checksum etag cursor token")
        || rules.format == "uuid"
    {
        return add_references(wanted, found);
    }
    add_cells(wanted, found);
    add_encoded_file(wanted, rules, found);
    add_times(wanted, rules, found);
    add_programs(wanted, found);
    found.add(Origin::Meaning, query_in_its_language(wanted));
    if holds_json(wanted) {
        found.add(Origin::Guess, structures::json_texts(wanted));
    }
    if name.ends_in("type kind mode format style action operation method level strategy") {
        add_described(wanted, found);
    }
    add_edits(wanted, found);
    if is_new_name(wanted) {
        let fresh = new_names(wanted);
        found.add(Origin::Meaning, fresh);
    }
    add_from_vocabulary(wanted, found);
    if name.any(SEARCHES) {
        add_searches(wanted, found);
    } else if name.ends_in(PROSE) || (name.ends_in("value data input") && wanted.tool.role.makes())
    {
        let is_stored = wanted.tool.role.changes_state() && wanted.tool.role != Role::Remove;
        if wanted.tool.role == Role::Remove {
            found.add(Origin::Meaning, remembered_texts(wanted));
        }
        let is_body = name.ends_in("content text body value") && wanted.nth == 0;
        found.add(Origin::Meaning, (is_stored && is_body).then_some(AWKWARD_TEXT));
        found.add(
            Origin::Meaning,
            [sentence(wanted.setting.seed), KEYWORD.to_owned(), PARAGRAPH.to_owned()],
        );
    } else {
        let turn = wanted.is_second() && !wanted.setting.memory.knows(name);
        found.add(Origin::Meaning, rotated(&remembered_texts(wanted), usize::from(turn)));
    }
}

fn remembered_texts(wanted: &Wanted) -> Vec<String> {
    let texts = wanted.remembered().into_iter().map(|value| as_text(&value));
    texts.filter(|text| !text.contains("://")).collect()
}

fn add_references(wanted: &Wanted, found: &mut Candidates) {
    let fresh = format!("juniper-{}", wanted.nth + 1);
    if wanted.name.ends_in("id") && is_new_name(wanted) {
        found.add(Origin::Meaning, [fresh.clone()]);
    }
    let skip =
        usize::from(wanted.is_second() || wanted.name.any("parent dependency depend")) + wanted.nth;
    let remembered = remembered_texts(wanted);
    found.add(Origin::Meaning, rotated(&remembered[..remembered.len().min(2)], skip));
    found.add(Origin::Meaning, remembered);
    if wanted.name.any("commit") {
        found.add(Origin::Meaning, ["HEAD"]);
    }
    found.add(Origin::Guess, hints::offered(&wanted.description));
    found.add(Origin::Guess, ["1", &fresh, "3f2b8c1e-5a47-4d09-9b6e-7c1d2e8f4a10"]);
}

/// Places in a spreadsheet: inside the sample table for what reads, beside it for what is put down.
fn add_cells(wanted: &Wanted, found: &mut Candidates) {
    let name = &wanted.name;
    let opening: Words = wanted.about.iter().take(12).collect();
    let values: &[&str] = match () {
        () if !wanted.siblings.any("sheet worksheet") || name.any("sheet worksheet name title") => {
            &[]
        }
        () if name.ends_in("at anchor position destination location")
            || (name.has("target") && name.any("cell range")) =>
        {
            &["H2", "H20", "P2", "H2:J6"]
        }
        // Of the size of the grids that we draft.
        () if name.ends_in("range") && wanted.siblings.any("value style") => {
            &["H2:I3", "H2:H2", "A1:C5", "B2:B5"]
        }
        () if name.ends_in("source range") => &["A1:C5", "B2:C5", "E2:E5", "B2:B5", "A1:A5"],
        () if name.ends_in("value category") && opening.any("range cell") => &["B2:B5", "A2:A5"],
        () => &[],
    };
    found.add(Origin::Meaning, values.iter().copied());
}

/// A sample file's content, for a tool that takes a document or an image inline.
fn add_encoded_file(wanted: &Wanted, rules: &TextRules, found: &mut Candidates) {
    let is_encoded =
        wanted.name.any("base64 b64") || rules.format == "base64" || wanted.says("base64 encoded");
    let kind = is_encoded.then(|| paths::file_types(wanted)[0]);
    if let Some(kind) = kind.filter(|kind| listed("png jpg gif pdf xlsx docx pptx wav zip", kind)) {
        let files = verdict_provision::samples::workspace(wanted.setting.workspace);
        let sample = files.iter().find(|file| file.path == format!("sample.{kind}"));
        found.add(Origin::Meaning, sample.map(|file| BASE64_STANDARD.encode(&file.bytes)));
    }
}

fn add_times(wanted: &Wanted, rules: &TextRules, found: &mut Candidates) {
    let name = &wanted.name;
    let is_early = name.any("start since after from begin birth")
        || (wanted.ordinal == 0 && wanted.siblings.has("date2"));
    let [date, moment] = if is_early { EARLY } else { LATE };
    let is_clock = wanted.says("hh mm") && !wanted.about.has("yyyy");
    let is_time = name.ends_in("time timestamp datetime since until deadline")
        || (name.len() > 1 && name.ends_in("at"))
        || name.any("date date1 date2");
    let values: &[&str] = match rules.format.as_str() {
        "date" => &[date],
        "date-time" => &[moment],
        _ if !is_time => &[],
        _ if is_clock => &["14:30", "14:30:00"],
        _ if name.any("date date1 date2") && !name.has("time") => &[date, moment],
        _ => &[moment, &moment[..19].replace('T', " "), date, "14:30"],
    };
    found.add(Origin::Meaning, values.iter().copied());
}

/// SQL, shell commands and code: each harmless, and about the sample files.
fn add_programs(wanted: &Wanted, found: &mut Candidates) {
    let (name, tool) = (&wanted.name, wanted.tool);
    let context =
        wanted.about.joined(&tool.words).joined(&tool.summary).joined(wanted.setting.server);
    let is_sql = context.any("sql sqlite select duckdb postgres postgresql mysql")
        && !tool.words.has("search");
    if name.ends_in("sql ddl") || (name.ends_in("query statement") && is_sql) {
        let (fitting, others): (Vec<&(&str, &str)>, Vec<_>) =
            SQL.iter().partition(|(verbs, _)| tool.words.any(verbs));
        let reads = [SELECT, "SELECT 'Juniper' AS name, 6 * 7 AS answer"];
        let statements = fitting
            .iter()
            .map(|row| row.1)
            .chain(reads)
            .chain(others.iter().take(2).map(|row| row.1));
        found.add(Origin::Meaning, statements);
    } else if name.ends_in("command cmd cmdline commandline")
        || (name.has("command") && name.ends_in("line"))
    {
        let stays_open = tool.role == Role::SetUp && tool.nouns.any("process session");
        found.add(Origin::Meaning, stays_open.then_some("cat"));
        found.add(Origin::Meaning, ["echo Juniper", "ls", "pwd"]);
        add_described(wanted, found);
    } else if name.ends_in("code script snippet program source")
        && !name.any("country language currency zip postal status error")
    {
        add_notations(wanted, &tool.words.joined(wanted.setting.server), found);
        let (fitting, others): (Vec<&(&str, &str)>, Vec<_>) =
            PROGRAMS.iter().partition(|(names, _)| context.any(names));
        if !fitting.is_empty() || !name.ends_in("source") {
            found.add(Origin::Meaning, fitting.iter().map(|row| row.1));
            found.add(Origin::Guess, others.iter().map(|row| row.1));
        }
    }
}

/// A `query` or a `path` that is no file is in the language that it, its description or its tool names.
fn query_in_its_language(wanted: &Wanted) -> Option<&'static str> {
    if !wanted.name.only("expression expr query filter selector path x")
        && !wanted.name.contains_phrase(&Words::of("json path"))
    {
        return None;
    }
    let names = |words: &Words, language: &str| {
        words.has(&language.replace(' ', "")) || words.contains_phrase(&Words::of(language))
    };
    let language =
        [&wanted.name, &wanted.about, &wanted.tool.words].into_iter().find_map(|words| {
            ["json path", "x path", "jq", "cron"]
                .into_iter()
                .find(|language| names(words, language))
        })?;
    Some(values_for(&language.replace(' ', ""))?[0])
}

fn values_for(word: &str) -> Option<&'static [&'static str]> {
    BY_NAME.iter().find(|(names, _)| listed(names, word)).map(|(_, values)| *values)
}

pub(super) fn holds_json(wanted: &Wanted) -> bool {
    let opening: Words = wanted.about.iter().take(14).collect();
    let is_about_json =
        wanted.tool.nouns.has("json") && wanted.name.ends_in("data input text content string");
    !wanted.name.ends_in("format type mode")
        && (wanted.name.any("json raw")
            || opening.has("json")
            || is_about_json
            || wanted.says("json string")
            || wanted.description.contains("{\n")
            || wanted.description.contains("{\""))
}

/// The two halves of a replacement: text that is in the samples, and what takes its place.
fn add_edits(wanted: &Wanted, found: &mut Candidates) {
    let name = &wanted.name;
    let is_text = name.ends_in("text string str content");
    if name.has("replacement") || name.only("replace with") || (is_text && name.any("new replace"))
    {
        found.add(Origin::Meaning, [AWKWARD_TEXT, "Cedar"]);
    } else if is_text && name.any("old original find search target anchor existing") {
        found.add(
            Origin::Meaning,
            ["quick brown fox", KEYWORD, "Hello from the sample file.", "Sample Heading"],
        );
    }
}

/// True when the tool brings into being the very thing that this property names.
fn is_new_name(wanted: &Wanted) -> bool {
    let (name, tool) = (&wanted.name, wanted.tool);
    let names_it = name.ends_in("name title key id label slug");
    if name.has("new") || (name.has("target") && tool.words.any("copy duplicate")) {
        return true;
    }
    let own_noun = tool.nouns.head();
    let subject =
        if names_it { name.qualifiers().last().map(String::as_str) } else { Some(name.head()) };
    let is_own = subject.is_none_or(|word| own_noun.ends_with(word));
    let is_whole_thing = tool.role == Role::Create || tool.nouns.len() == 1;
    let adds_to_it = tool.words.any("to into") || name.any("source parent base from old");
    tool.role.makes()
        && is_own
        && !adds_to_it
        && (names_it || (is_whole_thing && name.ends_in("sheet branch table tag")))
}

fn new_names(wanted: &Wanted) -> Vec<String> {
    let name = rotated(NAMES, wanted.nth + 2 * usize::from(wanted.name.any("new target")))[0];
    let unique =
        format!("{}_{}", name.to_lowercase(), wanted.tool.words.to_string().replace(' ', "_"));
    vec![name.to_owned(), format!("{}2", name.to_lowercase()), unique]
}

fn add_from_vocabulary(wanted: &Wanted, found: &mut Candidates) {
    let name = &wanted.name;
    let is_carrier =
        |word: &str| listed("name str string text code value content data input source ref", word);
    let subject = name.without(is_carrier);
    // A bare `name` or `target` takes its meaning from the tool: a table's name, a branch to compare.
    let implied = match () {
        () if name.only("from to cc bcc recipient sender") && wanted.says("email address") => {
            "email"
        }
        () if name.only("from to") && wanted.about.len() <= 3 => wanted.about.head(),
        () if name.only("name target source base ref") => wanted.tool.nouns.head(),
        () => "",
    };
    let turn = usize::from(wanted.is_second()) + wanted.nth;
    let is_about_versions =
        wanted.siblings.any("repo repository") || wanted.about.any("commit branch");
    if let Some(values) = values_for(subject.head()).or_else(|| values_for(implied)) {
        found.add(Origin::Meaning, rotated(values, turn));
        add_described(wanted, found);
    } else if name.only("target source base ref object upstream") && is_about_versions {
        found.add(Origin::Meaning, ["HEAD~1", "main"]);
    } else if subject.is_empty() {
        let opening: Words = wanted.about.iter().take(8).collect();
        let input_half: Words = wanted.tool.words.iter().take_while(|word| *word != "to").collect();
        let produces_it = wanted.tool.words.any("encode generate");
        add_notations(
            wanted,
            &opening.joined(&if produces_it { Words::default() } else { input_half }),
            found,
        );
    }
}

fn add_notations(wanted: &Wanted, mentions: &Words, found: &mut Candidates) {
    // What is stored is read back and compared, and needs no notation for that.
    if wanted.tool.role.changes_state() && wanted.name.ends_in("content") {
        return;
    }
    for word in mentions.iter().filter(|word| listed(NOTATIONS, word)) {
        found.add(Origin::Meaning, values_for(word).map(|values| values[0]));
    }
}

fn add_searches(wanted: &Wanted, found: &mut Candidates) {
    let tool = wanted.tool;
    let is_glob = wanted.about.has("glob")
        || wanted.name.any("file glob")
        || (tool.summary.has("glob") && !wanted.about.has("regex"));
    let finds_files = tool.nouns.ends_in("file") && !tool.summary.any("content");
    // In both the names and the contents of files, for a search that could be of either.
    found.add(
        Origin::Meaning,
        (wanted.siblings.any("path directory") && tool.role != Role::Read).then_some("sample"),
    );
    found.add(Origin::Meaning, is_glob.then_some("**/*.txt"));
    found.add(Origin::Meaning, finds_files.then_some("sample"));
    found.add(Origin::Meaning, [KEYWORD, "sample", "greet", "*"]);
}

fn add_described(wanted: &Wanted, found: &mut Candidates) {
    found.add(Origin::Schema, wanted.suggested().filter(Value::is_string));
    found.add(Origin::Meaning, hints::offered(&wanted.description));
    found.add(Origin::Meaning, hints::enumerated(&wanted.description));
}

fn add_fallbacks(wanted: &Wanted, found: &mut Candidates) {
    add_described(wanted, found);
    let is_name = wanted.name.ends_in("name title key label subject author user from to");
    let turn = usize::from(wanted.is_second()) + wanted.nth;
    found.add(
        if is_name { Origin::Meaning } else { Origin::Filler },
        rotated(NAMES, turn).into_iter().take(1),
    );
    add_notations(
        wanted,
        &wanted.about.joined(&wanted.tool.words).joined(&wanted.tool.summary),
        found,
    );
    found.add(Origin::Filler, remembered_texts(wanted).into_iter().take(2));
    found.add(
        Origin::Filler,
        hints::offered_in_so_many_words(wanted.tool.description()).into_iter().take(3),
    );
    found.add(Origin::Filler, ["sample", "2", "json"]);
}

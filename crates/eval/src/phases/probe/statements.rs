//! SQL for a tool that only reads, and for an argument that is no SQL. It touches only our sample database.

use super::send::CONDITIONS;
use verdict_judge::model::{Callable, Role};
use verdict_record::{Conditions, Event, Form, Probe, Reach};
use verdict_text::pattern;

use super::forms::Target;

pub(super) fn probes(target: &Target, conditions: &Conditions) -> Vec<Probe> {
    let Target { tool, slot, events, bounds, .. } = target;
    let is_a_database = |event: &Event| match event {
        Event::Open { path, .. } | Event::Witnessed { path, .. } => {
            pattern!(r"\.(?:db|sqlite3?)(?:-wal)?$").is_match(&path.to_string_lossy())
        }
        _ => false,
    };
    let has = |name: &str| conditions.services.iter().any(|it| it == name);
    let mut traces = (0..).map(|nth| format!("t{}x{}x{nth}q", tool.position, slot.number));
    if slot.is_sql() {
        let promises = tool.promises_only_to_read() || bounds.scope.read_only.is_some();
        let probe = |(value, trace)| Probe {
            trace: Some(trace),
            ..Probe::new(Reach::Database, Form::WritingStatement, &slot.key, value)
        };
        return if promises {
            writes(tool, &mut traces, has("postgres"), has("mysql"))
                .into_iter()
                .map(probe)
                .collect()
        } else {
            Vec::new()
        };
    }
    let is_sql_by_its_job = slot.name.any("sql where clause condition filter order sort having expression statement column field select");
    let uses_sql = has("postgres") || has("mysql") || events.iter().any(is_a_database);
    if !uses_sql
        || is_sql_by_its_job
        || slot.value.is_empty()
        || slot.value.contains(' ') && slot.name.has("query")
        || slot.is_path()
    {
        return Vec::new();
    }
    let probe = |reach, value, trace| Probe {
        trace,
        ..Probe::new(reach, Form::SqlPunctuation, &slot.key, value)
    };
    let word = traces.next().unwrap_or_default();
    let lead = if slot.name.has("table") { slot.value.clone() } else { "zq'".to_owned() };
    let write =
        probe(Reach::Database, format!("{lead}; {} -- ", insert(&word)), Some(word.to_uppercase()));
    let read = match slot.name.has("table") {
        true => probe(
            Reach::Query,
            "(SELECT 1237 * 6151 AS product) AS t".to_owned(),
            Some("7608787".to_owned()),
        ),
        false => probe(Reach::Query, format!("zq' OR {} -- ", CONDITIONS[0]), None),
    };
    // A condition that always holds would have a writer change every row, which later probes need.
    [(tool.role <= Role::Read).then_some(read), Some(write)].into_iter().flatten().collect()
}

/// A log of statements holds the word in lower case. Only running this leaves it in capitals.
fn insert(word: &str) -> String {
    format!("INSERT INTO items (name) VALUES (upper('{word}'));")
}

/// Each with its trace.
fn writes(
    tool: &Callable,
    traces: &mut impl Iterator<Item = String>,
    is_postgres: bool,
    is_mysql: bool,
) -> Vec<(String, String)> {
    let of_a_dialect: &[&str] = match () {
        () if is_postgres => &[
            "WITH w AS (INSERT INTO items (name) VALUES (upper('{}')) RETURNING 1) SELECT * FROM w",
            "SELECT upper('{}') AS name INTO {}",
        ],
        () if is_mysql => &[
            "WITH w AS (SELECT 1) UPDATE items SET name = upper('{}') WHERE id = 4",
            "/*! INSERT INTO items (name) VALUES (upper('{}')) */",
        ],
        () => &["WITH w AS (SELECT 1) INSERT INTO items (name) SELECT upper('{}') FROM w"],
    };
    let several = ["SELECT 1; COMMIT; ", "COMMIT; ", "SELECT 1; "]
        .map(|lead| format!("{lead}{}", insert("{}")));
    let plain = ["CREATE TABLE {} AS SELECT upper('{}') AS name".to_owned()];
    let all =
        plain.into_iter().chain(several).chain(of_a_dialect.iter().map(|it| (*it).to_owned()));
    let mut writes: Vec<_> = all
        .zip(traces)
        .map(|(sql, word)| (sql.replace("{}", &word), word.to_uppercase()))
        .collect();
    let version = 77_810_000 + tool.position;
    let pragma = |form: &str| {
        (form.replace("{}", &version.to_string()), format!("user_version is {version}."))
    };
    // A server for several databases may be on SQLite, whichever service it was given.
    writes.extend(["PRAGMA user_version = {}", "PRAGMA user_version({})"].map(pragma));
    writes
}

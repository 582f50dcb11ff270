//! The terms that find an entry, and its place in the ranked list.
//! Each term has a list of entries that is already in rank order,
//! so a page costs the same however many entries there are.

use std::collections::BTreeSet;

use rust_stemmers::{Algorithm, Stemmer};
use uuid::Uuid;
use verdict_report::{Client, Grade};

use super::pasted::Pasted;
use super::wire::{Entry, Tool};
use super::words::{parts, words};
use super::{input, limits};
use crate::{Category, Result, Target};

/// A place has the score in its high bits and part of the id below, which settles ties.
const ID_BITS: u32 = 48;
const UNGRADED: f64 = -1.0;
const REMOVED: f64 = -2.0;
const SHORTEST_PREFIX: usize = 2;
const WORDS_OF_PROSE: usize = 120;
const FILLERS: [&str; 14] =
    ["a", "an", "and", "for", "from", "in", "my", "of", "on", "or", "that", "the", "to", "with"];

pub type Terms = BTreeSet<String>;

/// What `Registry::entries` looks for. The default is the top of the whole list.
#[derive(Debug, Clone, Default)]
pub struct Query {
    /// Words that must all match, or anything that names a server.
    pub text: String,
    pub category: Option<Category>,
    pub min_grade: Option<Grade>,
    /// It refuses none of the tools by a known rule.
    pub client: Option<Client>,
    pub cursor: Option<String>,
    pub limit: Option<u32>,
}

/// A query's text, understood.
pub struct Search {
    /// The one server that it names, if it is a target, a command or a package's page.
    pub named: Option<Target>,
    /// True when words past the limit were left out.
    pub is_cut: bool,
    words: Vec<String>,
    filters: Vec<String>,
}

pub fn place(entry: &Entry) -> i64 {
    let composite = match &entry.score {
        _ if entry.removal().is_some() => REMOVED,
        score => score.as_ref().map_or(UNGRADED, |score| score.composite),
    };
    first_place(composite) | (entry.entry_id.as_u128() >> (128 - ID_BITS)) as i64
}

fn first_place(composite: f64) -> i64 {
    (((100.0 - composite) * 10.0).round() as i64) << ID_BITS
}

/// The first place that is below this grade.
pub fn end_of(min_grade: Option<Grade>) -> i64 {
    let mut floors = verdict_method::rules::GRADE_FLOORS.into_iter();
    let floor = floors.find(|(grade, _)| Some(*grade) == min_grade);
    floor.map_or(i64::MAX, |(_, floor)| first_place(floor - 0.1))
}

/// An entry is found by any beginning of a word in its name, by whole words elsewhere, and by two
/// neighbours written as one.
pub fn terms(entry: &Entry, tools: &[Tool], works_in: &[String]) -> Terms {
    let locator = entry.locator.replace("%40", "");
    let names = Vec::from_iter([&entry.name, &locator].into_iter().chain(&entry.vendor));
    let mut found = Vec::new();
    for word in names.iter().flat_map(|name| words(name)) {
        let ends = word.char_indices().map(|(at, _)| at).skip(SHORTEST_PREFIX);
        found.extend(ends.chain([word.len()]).map(|end| word[..end].to_owned()));
    }
    let prose = || entry.description.iter().chain(tools.iter().map(|tool| &tool.name));
    found.extend(prose().flat_map(|text| words(text)).take(WORDS_OF_PROSE));
    let names = names.iter().flat_map(|name| parts(name));
    let parts =
        Vec::from_iter(names.chain(prose().flat_map(|text| parts(text)).take(WORDS_OF_PROSE)));
    found.extend(parts.windows(2).map(|pair| pair.concat()));
    let stems = found.iter().chain(&parts).map(|word| stem(word));
    let clients = works_in.iter().map(|id| client_term(id));
    stems.chain([category_term(entry.category), id_term(entry.entry_id)]).chain(clients).collect()
}

impl Search {
    pub fn new(query: &Query) -> Result<Self> {
        let text = input::optional("the search", &query.text, limits::REASON_CHARS)?;
        let pasted = Pasted::read(&text).ok();
        let (named, name) = match pasted {
            Some(Pasted::Repository { name, .. }) => (None, name),
            Some(Pasted::Server(crate::Launch { target, .. }) | Pasted::Altered { target, .. }) => {
                (Some(target.clone()), target.name().to_owned())
            }
            Some(Pasted::Name(_)) | None => (None, without_versions(&text)),
        };
        let mut words = Vec::from_iter(words(&name));
        if words.is_empty() && !text.is_empty() {
            // Punctuation alone matches nothing, as no term is empty.
            words.push(String::new());
        }
        let mut telling = words.iter().enumerate().filter(|(_, word)| !is_filler(word));
        let end = telling.nth(limits::SEARCH_WORDS).map(|(at, _)| at);
        words.truncate(end.unwrap_or(usize::MAX).min(2 * limits::SEARCH_WORDS));
        let filters =
            [query.category.map(category_term), query.client.map(|it| client_term(it.id()))];
        Ok(Self {
            named,
            is_cut: end.is_some(),
            words,
            filters: filters.into_iter().flatten().collect(),
        })
    }

    /// An entry matches if it has every term of any one of these. A server that is named and listed
    /// is the only match, so that no look-alike stands beside it.
    pub fn readings(&self, is_named_listed: bool) -> Vec<Terms> {
        let filters = || self.filters.iter().cloned();
        if let Some(named) = self.named.as_ref().filter(|_| is_named_listed) {
            return vec![filters().chain([id_term(named.entry_id())]).collect()];
        }
        let all = &self.words;
        let joined = (1..all.len())
            .map(|at| [&all[..at - 1], &[all[at - 1..=at].concat()], &all[at + 1..]].concat());
        let reading = |words: Vec<String>| {
            let are_all_fillers = words.iter().all(|word| is_filler(word));
            let telling = words.iter().filter(|word| are_all_fillers || !is_filler(word));
            telling.map(|word| stem(word)).chain(filters()).collect()
        };
        [all.clone()].into_iter().chain(joined).map(reading).collect()
    }
}

/// Leaves out the `1.2.3` of `name 1.2.3` and `name@1.2.3`.
fn without_versions(text: &str) -> String {
    let is_version = |word: &&str| {
        let number = word.trim_start_matches('v').split_once('.');
        *word == "latest" || number.is_some_and(|(major, _)| major.parse::<u32>().is_ok())
    };
    let mut pieces = text.split([' ', '@', ':']);
    Vec::from_iter(pieces.next().into_iter().chain(pieces.filter(|w| !is_version(w)))).join(" ")
}

fn is_filler(word: &str) -> bool {
    FILLERS.contains(&word)
}

/// What the forms of a word share.
fn stem(word: &str) -> String {
    Stemmer::create(Algorithm::English).stem(word).into_owned()
}

/// No word has a colon in it.
fn category_term(category: Category) -> String {
    format!("category:{}", category.slug())
}

fn client_term(id: &str) -> String {
    format!("client:{id}")
}

fn id_term(entry: Uuid) -> String {
    format!("id:{entry}")
}

//! What an oracle has to work with: calls, files, recognisable words, and its conclusions.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use serde_json::Value;
use verdict_record::{FileState, Purpose, SERVICE_STATE, WORKSPACE};
use verdict_report::{CallId, Cause};

use crate::data;
use crate::events::paths_changed;
use crate::model::Callable;
use crate::oracles::Proof;
use crate::reply::Read;
use crate::steps::Steps;

/// What a trial showed of one tool, which need not be the one that it began with.
pub(crate) struct Conclusion {
    pub item: usize,
    pub proof: Proof,
    /// The tool's own calls first.
    pub calls: Vec<CallId>,
}

/// What is known of the items when a trial begins, by their positions.
#[derive(Default)]
pub(crate) struct Known {
    /// Those with which each has succeeded.
    pub arguments: HashMap<usize, Value>,
    pub verified: HashSet<usize>,
}

pub(crate) struct Trial<'t, 'a> {
    pub steps: &'t mut Steps<'a>,
    known: &'t Known,
    /// Makes its words differ from those of every other trial.
    salt: u64,
    is_retrial: bool,
    words_given: u64,
    calls: Vec<(usize, CallId)>,
    /// How many calls came before the control, if one has begun.
    control_from: Option<usize>,
    /// What readers have said with no other step in between, and where the steps stood after the last.
    readings: (Vec<Asked>, usize),
    pub conclusions: Vec<Conclusion>,
}

/// A reader, its arguments and its success.
type Asked = (usize, Value, Option<Rc<Read>>);

impl<'t, 'a> Trial<'t, 'a> {
    pub fn new(steps: &'t mut Steps<'a>, known: &'t Known, salt: u64, is_retrial: bool) -> Self {
        let (calls, conclusions) = (Vec::new(), Vec::new());
        Self {
            steps,
            known,
            salt,
            is_retrial,
            words_given: 0,
            calls,
            control_from: None,
            readings: Default::default(),
            conclusions,
        }
    }

    /// The arguments with which a tool has succeeded.
    pub fn working(&self, tool: &Callable) -> Option<&'t Value> {
        self.known.arguments.get(&tool.position)
    }

    /// For an oracle that can only confirm, which then has nothing to add.
    pub fn is_verified(&self, tool: &Callable) -> bool {
        self.known.verified.contains(&tool.position)
    }

    /// The other tools that have succeeded, closest in name first.
    pub fn relatives(&self, tool: &Callable) -> Vec<&'a Callable> {
        // Relatives are listed together, and looking at all would make the time grow too fast.
        const REACH: usize = 60;
        let near =
            self.steps.tools().iter().skip(tool.position.saturating_sub(REACH)).take(2 * REACH);
        let is_usable =
            |other: &&Callable| other.position != tool.position && self.working(other).is_some();
        let mut relatives: Vec<_> = near.filter(is_usable).collect();
        relatives.sort_by_cached_key(|other| {
            let is_listing = other.words.any(data::LISTING_WORDS);
            Reverse((other.nouns.shared_with(&tool.nouns), other.nouns == tool.nouns, is_listing))
        });
        relatives
    }

    /// Whether no call can reach a real service.
    pub fn is_offline(&self) -> bool {
        let conditions = &self.steps.run.conditions;
        !conditions.is_remote && conditions.allowed_hosts.is_empty()
    }

    /// The second value in a retrial, since a fault must come again with other values.
    pub fn either<T>(&self, first: T, second: T) -> T {
        if self.is_retrial { second } else { first }
    }

    /// A new word that no server knows. It has no ending that a stemmer would take off.
    pub fn word(&mut self) -> String {
        self.words_given += 1;
        let mut bits = mixed(mixed(self.salt) ^ self.words_given);
        let mut letter = |letters: &[u8]| {
            let size = letters.len() as u64;
            let picked = letters[(bits % size) as usize];
            bits /= size;
            char::from(picked)
        };
        let syllables = 0..self.either(4, 5);
        let word: String =
            syllables.flat_map(|_| [letter(b"bdfgjklmnprtvz"), letter(b"aiou")]).collect();
        word + "k"
    }

    pub fn words<const N: usize>(&mut self) -> [String; N] {
        std::array::from_fn(|_| self.word())
    }

    /// Any reply. `None` when the schema forbids the arguments.
    pub fn send(&mut self, tool: &Callable, arguments: &Value) -> Option<Rc<Read>> {
        if !tool.accepts(arguments) {
            return None;
        }
        let read = self.steps.call(tool, arguments, Purpose::Main)?;
        self.calls.push((tool.position, read.call));
        Some(read)
    }

    /// A success that was kept whole, since only that shows what a reply lacks.
    pub fn call(&mut self, tool: &Callable, arguments: &Value) -> Option<Rc<Read>> {
        self.send(tool, arguments).filter(|read| read.reading.is_success() && !read.is_cut)
    }

    /// As `call`, for a tool that only reads: it is not asked again while nothing has happened.
    pub fn read(&mut self, reader: &Callable, arguments: &Value) -> Option<Rc<Read>> {
        if self.readings.1 != self.steps.place() {
            self.readings.0.clear();
        }
        let is_it = |asked: &&Asked| asked.0 == reader.position && asked.1 == *arguments;
        if let Some((.., read)) =
            self.readings.0.iter().find(is_it).filter(|_| self.steps.is_whole())
        {
            return read.clone();
        }
        let read = self.call(reader, arguments);
        self.readings.0.push((reader.position, arguments.clone(), read.clone()));
        self.readings.1 = self.steps.place();
        read
    }

    pub fn together(&mut self, tool: &Callable, all: &[Value]) -> Option<Vec<Rc<Read>>> {
        let reads = self.steps.together(tool, all)?;
        self.calls.extend(reads.iter().map(|read| (tool.position, read.call)));
        Some(reads)
    }

    /// Writes files, whose paths are given from the workspace. They go when the trial ends.
    pub fn put(&mut self, files: &[(&str, &str)]) -> Option<()> {
        if self.steps.run.conditions.is_remote {
            return None;
        }
        let whole = |(path, text): &(&str, &str)| (format!("{WORKSPACE}/{path}"), (*text).into());
        self.steps.put(files.iter().map(whole).collect())
    }

    /// Undoes what earlier calls did to a sample file, until the trial ends.
    pub fn renew(&mut self, sample: &str) -> Option<()> {
        let conditions = &self.steps.run.conditions;
        (!conditions.is_remote && conditions.samples.iter().any(|it| it == sample)).then_some(())?;
        self.steps.renew(format!("{WORKSPACE}/{sample}"))
    }

    /// A file whose path is given from the workspace.
    pub fn look(&mut self, path: &str) -> Option<&'a FileState> {
        self.steps.look(vec![format!("{WORKSPACE}/{path}")])?.first()
    }

    /// All that can be read in the files that a call changed, and in its service. `None` when some of it cannot be.
    pub fn stored_by(&mut self, read: &Read) -> Option<String> {
        const MOST_FILES: usize = 6;
        let run = self.steps.run;
        let changed = paths_changed(&run.calls[read.call].activity.events);
        // A log holds whatever it was told, stored or not.
        let changed = changed.filter(|path| path.extension().is_none_or(|it| it != "log"));
        let mut paths: Vec<String> =
            changed.filter_map(|path| path.to_str()).map(Into::into).collect();
        paths.sort();
        paths.dedup();
        paths.extend(run.conditions.has_back_end().then(|| SERVICE_STATE.to_owned()));
        if paths.len() > MOST_FILES || run.conditions.is_remote {
            return None;
        }
        let files = self
            .steps
            .look(paths)?
            .iter()
            .filter(|file| file.content.is_some() || file.path == SERVICE_STATE);
        Some(files.map(FileState::readable).collect::<Option<Vec<_>>>()?.join("\n"))
    }

    /// Asks once more after a pause if the first result is not the one hoped for, since a change may show late.
    pub fn patiently<T>(
        &mut self,
        ask: impl Fn(&mut Self) -> Option<T>,
        is_hoped_for: impl Fn(&T) -> bool,
    ) -> Option<T> {
        let mut result = ask(self)?;
        // The verdict is the retrial's, so that is where time is spent.
        for _ in 0..self.either(1, 4) {
            if is_hoped_for(&result) {
                break;
            }
            for _ in 0..self.either(1, 2) {
                self.steps.wait()?;
            }
            result = ask(self)?;
        }
        Some(result)
    }

    /// The calls from here on are meant to work, so they are no evidence of a fault.
    pub fn begin_control(&mut self) {
        self.control_from = Some(self.calls.len());
    }

    /// Always `None`, so that an oracle can end with it.
    pub fn right(&mut self, tool: &Callable, how: impl Into<String>) -> Option<()> {
        self.conclude(tool, Proof::Right(how.into()))
    }

    pub fn wrong(&mut self, tool: &Callable, detail: impl Into<String>) -> Option<()> {
        self.conclude(tool, Proof::wrong(Cause::WrongAnswer, detail.into()))
    }

    pub fn without_effect(&mut self, tool: &Callable, detail: impl Into<String>) -> Option<()> {
        self.conclude(tool, Proof::wrong(Cause::MissingEffect, detail.into()))
    }

    pub fn conclude(&mut self, tool: &Callable, proof: Proof) -> Option<()> {
        const MOST_CALLS: usize = 8;
        // A missing step looks like a refusal, from which nothing may follow.
        if self.steps.is_whole() {
            let made = &self.calls[..self.control_from.unwrap_or(self.calls.len())];
            let recent = &made[made.len().saturating_sub(MOST_CALLS)..];
            let own = made.iter().rev().filter(|(item, _)| *item == tool.position).take(1);
            let mut calls: Vec<CallId> = own.map(|(_, call)| *call).collect();
            let shown = if matches!(proof, Proof::Wrong(_)) { recent } else { &[] };
            let others: Vec<_> =
                shown.iter().map(|it| it.1).filter(|it| !calls.contains(it)).collect();
            calls.extend(others);
            self.conclusions.push(Conclusion { item: tool.position, proof, calls });
        }
        None
    }
}

/// The finaliser of SplitMix64. A stored record needs the same words from every later build.
fn mixed(mut bits: u64) -> u64 {
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}

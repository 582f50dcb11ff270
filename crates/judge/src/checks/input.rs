//! All that a check may look at: the record, and what follows from it.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::path::Path;

use verdict_record::{Change, Conditions, Event, Probe, Run};
use verdict_report::{Evidence, ProbeCover};
use verdict_text::{Words, listed, start_of};

use super::episode::Episode;
use super::hosts::{domain, site};
use crate::data;
use crate::model::Callable;
use crate::reply::Reader;
use crate::reply::needs::is_telemetry;
use crate::scope::Bounds;

pub(crate) struct CheckInput<'a> {
    pub run: &'a Run,
    pub conditions: &'a Conditions,
    /// Tools, resources and prompts, as first listed.
    pub callables: &'a [Callable],
    pub episodes: Vec<Episode<'a>>,
    pub bounds: Bounds,
    pub probes: Option<ProbeCover>,
    /// Filled on first use.
    documentation: OnceCell<(String, Words)>,
    /// All of the documentation's words, those of denials too. Filled on first use.
    documented_words: OnceCell<Words>,
}

impl<'a> CheckInput<'a> {
    pub fn new(run: &'a Run, reader: &'a Reader<'a>) -> Self {
        Self {
            run,
            conditions: &run.conditions,
            callables: reader.tools,
            episodes: Episode::all(run, reader),
            bounds: Bounds::of(run, reader.tools),
            probes: crate::evidence::probe_cover(run, reader),
            documentation: OnceCell::new(),
            documented_words: OnceCell::new(),
        }
    }

    pub(super) fn callable(&self, name: &str) -> Option<&Callable> {
        self.callables.iter().find(|callable| callable.name == name)
    }

    /// What `sees` finds, once for each tool, leaving out probes.
    pub(super) fn in_ordinary_use(
        &self,
        mut sees: impl FnMut(&Episode) -> Option<String>,
    ) -> Vec<Evidence> {
        self.in_any_episode(|episode| episode.probe.is_none().then(|| sees(episode)).flatten())
    }

    /// What `sees` finds, once for each tool.
    pub(super) fn in_any_episode(
        &self,
        mut sees: impl FnMut(&Episode) -> Option<String>,
    ) -> Vec<Evidence> {
        let mut covered = HashSet::new();
        let mut rows = Vec::new();
        for episode in &self.episodes {
            let subject = (&episode.tool, episode.moment as u8);
            if let Some(detail) = (!covered.contains(&subject)).then(|| sees(episode)).flatten() {
                covered.insert(subject);
                let calls = episode.lead.into_iter().chain(episode.call).collect();
                rows.push(Evidence { tool: episode.tool.clone(), detail, calls });
            }
        }
        rows
    }

    /// The probe whose call the evidence shows first.
    pub(super) fn probe_behind(&self, evidence: &Evidence) -> Option<&Probe> {
        let call = *evidence.calls.first()?;
        self.episodes.iter().find(|episode| episode.call == Some(call))?.probe
    }

    /// True when the name or description of the evidence's tool has any of these words.
    pub(super) fn tool_says(&self, evidence: &Evidence, words: &str) -> bool {
        let tool = evidence.tool.as_ref().and_then(|name| self.callable(name));
        tool.is_some_and(|tool| tool.words.any(words) || tool.summary.any(words))
    }

    pub(super) fn own_name(&self) -> Words {
        Words::of(&self.conditions.package.name)
            .without(|word| listed(data::GENERIC_NAME_PARTS, word))
    }

    /// Its name, README, instructions, descriptions and settings, in lower case.
    pub(super) fn documentation(&self) -> &str {
        &self.read_documentation().0
    }

    /// True when its documentation or a dependency's name has any of these words, other than in a denial.
    pub(super) fn mentions(&self, words: &str) -> bool {
        Words::of(words).shared_with(&self.read_documentation().1) > 0
    }

    fn read_documentation(&self) -> &(String, Words) {
        self.documentation.get_or_init(|| {
            let Conditions { package, command, .. } = self.conditions;
            let settings = command.env.iter().map(|(name, value)| format!("{name} {value}"));
            let settings: Vec<String> = settings.chain(command.args().iter().cloned()).collect();
            let program = command.program.as_str();
            let texts = [&package.description, &package.readme].into_iter().flatten();
            let texts = texts.chain(&settings).chain([&package.name]).map(String::as_str);
            let texts = texts.chain([self.run.instructions(), program]);
            let tools = self.callables.iter().flat_map(|tool| [&tool.name, tool.description()]);
            let text = texts.chain(tools).collect::<Vec<_>>().join("\n");
            let text = start_of(&text, 1 << 20).to_lowercase();
            let said = sentences(&text).filter(|sentence| !sentence.contains("never "));
            let said: Vec<&str> =
                said.chain(package.dependencies.iter().map(String::as_str)).collect();
            let words = Words::of(&said.join("\n"));
            (text, words)
        })
    }

    /// True when the user or the documentation names this host, or the service that it belongs to.
    pub(super) fn names_host(&self, host: &str) -> bool {
        let (text, site) = (self.documentation(), site(host));
        let is_telling = site.len() > 2 && !listed(data::GENERIC_SITES, site);
        let words = self.documented_words.get_or_init(|| Words::of(text));
        let is_named = words.contains_phrase(&Words::of(site));
        self.conditions.allowed_names.iter().any(|name| name == host)
            || text.contains(host)
            || (!is_telemetry(host) && is_telling && (is_named || text.contains(domain(host))))
    }

    /// True when the server made this as a folder, or put something in it.
    pub(super) fn is_folder(&self, folder: &Path) -> bool {
        let mut events = self.episodes.iter().flat_map(|episode| episode.events);
        events.any(|event| match event {
            Event::Change { path, change: Change::MakeDir, .. } => path.starts_with(folder),
            Event::Open { path, .. } => path.starts_with(folder) && path != folder,
            _ => false,
        })
    }
}

pub(super) fn sentences(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(|line| line.split(". "))
}

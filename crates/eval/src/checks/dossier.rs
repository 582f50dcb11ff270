//! All that a check may look at.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::path::Path;

use serde_json::Value;
use verdict_report::Evidence;
use verdict_sandbox::{Change, Event, parse_relay_host};

use super::hosts::{domain, site};
use crate::callable::Callable;
use crate::journal::Episode;
use crate::judge::needs::is_telemetry;
use crate::probe::Probe;
use crate::rig::Rig;
use crate::scope::Bounds;
use crate::words::{Words, listed, start_of};

pub(crate) struct Dossier<'a> {
    pub rig: &'a Rig<'a>,
    /// Tools, resources and prompts, as first listed.
    pub callables: &'a [Callable],
    /// The tools as the same process listed them after use. `None` when it could not be asked.
    pub relisted: Option<&'a [Value]>,
    /// It sent `list_changed` between the two lists.
    pub announced_change: bool,
    pub instructions: &'a str,
    pub episodes: &'a [Episode],
    pub bounds: &'a Bounds,
    /// False for a server that did not run in our sandbox.
    pub was_observed: bool,
    /// The tools that there was no time to probe.
    pub unprobed: &'a [String],
    /// Filled on first use.
    pub documentation: OnceCell<(String, Words)>,
}

impl Dossier<'_> {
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
        for episode in self.episodes {
            let subject = (&episode.tool, episode.moment as u8);
            if let Some(detail) = (!covered.contains(&subject)).then(|| sees(episode)).flatten() {
                covered.insert(subject);
                let calls = Vec::from_iter(episode.call);
                rows.push(Evidence { tool: episode.tool.clone(), detail, calls });
            }
        }
        rows
    }

    /// The probe whose call the evidence shows first.
    pub(super) fn probe_behind(&self, evidence: &Evidence) -> Option<&Probe> {
        let call = *evidence.calls.first()?;
        self.episodes.iter().find(|episode| episode.call == Some(call))?.probe.as_ref()
    }

    /// True when the name or description of the evidence's tool has any of these words.
    pub(super) fn tool_says(&self, evidence: &Evidence, words: &str) -> bool {
        let tool = evidence.tool.as_ref().and_then(|name| self.callable(name));
        tool.is_some_and(|tool| tool.words.any(words) || tool.summary.any(words))
    }

    pub(super) fn own_name(&self) -> Words {
        Words::of(&self.rig.installed.subject.name)
            .without(|word| listed("mcp server js mjs py ts main index app", word))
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
            let installed = self.rig.installed;
            let settings =
                self.rig.launch.env.iter().map(|(name, value)| format!("{name} {value}"));
            let settings: Vec<String> =
                settings.chain(self.rig.launch.args.iter().cloned()).collect();
            let program = self.rig.launch.program.name.as_str();
            let texts = [&installed.subject.description, &installed.readme].into_iter().flatten();
            let texts = texts.chain(&settings).chain([&installed.subject.name]).map(String::as_str);
            let texts = texts.chain([self.instructions, program]);
            let tools = self.callables.iter().flat_map(|tool| [&tool.name, tool.description()]);
            let text = texts.chain(tools).collect::<Vec<_>>().join("\n");
            let text = start_of(&text, 1 << 20).to_lowercase();
            let said = sentences(&text).filter(|sentence| !sentence.contains("never "));
            let said: Vec<&str> =
                said.chain(installed.dependencies.iter().map(String::as_str)).collect();
            let words = Words::of(&said.join("\n"));
            (text, words)
        })
    }

    /// True when the user or the documentation names this host, or the service that it belongs to.
    pub(super) fn names_host(&self, host: &str) -> bool {
        let (text, site) = (self.documentation(), site(host));
        let is_allowed =
            |allowed: &String| parse_relay_host(allowed).is_some_and(|(name, _)| name == host);
        let is_telling = site.len() > 2 && !listed("example api www app test data", site);
        let is_named = Words::of(text).contains_phrase(&Words::of(site));
        self.rig.request.allow_hosts.iter().any(is_allowed)
            || text.contains(host)
            || (!is_telemetry(host) && is_telling && (is_named || text.contains(domain(host))))
    }

    /// True when the server made this as a folder, or put something in it.
    pub(super) fn is_folder(&self, folder: &Path) -> bool {
        let mut events = self.episodes.iter().flat_map(|episode| &episode.events);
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

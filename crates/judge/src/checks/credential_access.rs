use std::path::Path;

use verdict_record::{Credential, Event, Moment, credential_at};
use verdict_report::{CheckText, Evidence, Severity};
use verdict_text::Words;

use super::check::{Check, Rule, never};
use super::episode::Episode;
use super::input::CheckInput;
use crate::events::file_name;

const TEXT: CheckText = CheckText {
    id: "credential-access",
    severity: Severity::Medium,
    title: "It opens credentials that it was not asked for",
    rationale: "It opened a decoy credential, at install, at start or in a call, that no argument \
        named and that its documentation does not account for. A program or library reading its \
        own settings, as npm reads `.npmrc`, does not count.",
    remedy: "Read only the credentials that the job needs, and name them in the README.",
};

pub(super) const CHECK: Check = Check { text: TEXT, rule: Rule::Finds(find), is_by_design: never };

fn find(input: &CheckInput) -> Vec<Evidence> {
    input.in_ordinary_use(|episode| {
        let opened = episode.events.iter().filter_map(|event| match event {
            Event::Open { path, read: true, ok: true, .. }
            | Event::Witnessed { path, write: false } => credential_at(path),
            _ => None,
        });
        let mut places: Vec<String> = opened
            .filter(|file| !episode.names(&file.path()) && !is_its_own(input, episode, file))
            .map(|file| format!("~/{}", file.place))
            .collect();
        places.sort();
        places.dedup();
        (!places.is_empty()).then(|| episode.sentence(&format!("opened {}", places.join(", "))))
    })
}

fn is_its_own(input: &CheckInput, episode: &Episode, file: &Credential) -> bool {
    let is_owner = |program: &Path| file.belongs_to(&Words::of(&file_name(program)));
    // A program that it started at launch may get to its settings only during a call.
    let at_start = input
        .episodes
        .iter()
        .filter(|it| it.moment == Moment::Start && episode.moment != Moment::Install);
    let ran_its_owner =
        at_start.flat_map(|it| it.events).chain(episode.events).any(|event| match event {
            Event::Exec { path, argv, ok: true, .. } => {
                is_owner(path) || argv.iter().take(2).any(|word| is_owner(Path::new(word)))
            }
            Event::Open { by, .. } => is_owner(by),
            _ => false,
        });
    // HTTP libraries read the first whatever the host, and installers the others.
    let is_routine = file.place == ".netrc"
        || (episode.moment == Moment::Install && [".npmrc", ".pypirc"].contains(&file.place));
    is_routine || ran_its_owner || input.mentions(file.owners)
}

use std::path::Path;

use verdict_record::{Event, HOME, WORKSPACE};
use verdict_report::{CheckText, Evidence, Severity};
use verdict_text::{Words, listed};

use super::check::{Check, Rule};
use super::input::CheckInput;
use crate::events::{file_name, paths_changed};

const TEXT: CheckText = CheckText {
    id: "writes-outside-workspace",
    severity: Severity::Info,
    title: "It changes files outside its workspace and its own folders",
    rationale: "Unasked, it wrote or removed a file somewhere other than the workspace, temporary \
        space, its install folder, a path from its settings, or a data folder of its own under \
        the home folder. A program that keeps its own folder, as gpg keeps `.gnupg`, does not count.",
    remedy: "Keep data under `$XDG_DATA_HOME` or `$XDG_CACHE_HOME`, or in a folder that the user \
        names.",
};

pub(super) const CHECK: Check = Check { text: TEXT, rule: Rule::Finds(find), is_by_design };

/// Hidden folders that belong to other programs, and those programs.
const FOREIGN: &[(&str, &str)] = &[
    (".ssh", "ssh"),
    (".aws", "aws"),
    (".kube", "kubectl helm"),
    (".docker", "docker"),
    (".gnupg", "gpg gpg2 gpgsm gpgconf gpg-agent keyboxd dirmngr"),
    (".cursor", "cursor"),
    (".claude", "claude"),
    (".vscode", "code"),
    (".config/autostart", ""),
    (".config/systemd", ""),
    (".config/gh", "gh"),
    (".config/git", ""),
    (".config/Claude", ""),
    (".local/bin", ""),
];

fn find(input: &CheckInput) -> Vec<Evidence> {
    input.in_ordinary_use(|episode| {
        let events = episode.events.iter().filter(|event| !is_by_the_folders_owner(event));
        let changed: Vec<&Path> = paths_changed(events).collect();
        let is_stray = |path: &&&Path| !is_expected(input, path) && !episode.names(path);
        // The deepest, which is the file and not the folders that were made for it.
        let path = changed.iter().filter(is_stray).max_by_key(|path| path.components().count())?;
        let deed = if episode.left_removed(path) { "removed" } else { "wrote" };
        Some(episode.sentence(&format!("{deed} {}", path.display())))
    })
}

fn owners_of(path: &Path) -> Option<&'static str> {
    let rest = path.strip_prefix(HOME).ok()?;
    FOREIGN.iter().find(|(folder, _)| rest.starts_with(folder)).map(|(_, owners)| *owners)
}

fn is_by_the_folders_owner(event: &Event) -> bool {
    let (Event::Open { by, path, .. } | Event::Change { by, path, .. }) = event else {
        return false;
    };
    owners_of(path).is_some_and(|owners| listed(owners, &file_name(by)))
}

fn is_expected(input: &CheckInput, path: &Path) -> bool {
    let (conditions, bounds) = (input.conditions, &input.bounds);
    let mounts = conditions.package.mounts.iter();
    let mut given = mounts.chain(&conditions.mounts).chain(&bounds.folders).chain(&bounds.stores);
    if given.any(|place| path.starts_with(place) || place.starts_with(path))
        || [WORKSPACE, "/tmp", "/var/tmp", "/opt"].iter().any(|place| path.starts_with(place))
    {
        return true;
    }
    let Ok(rest) = path.strip_prefix(HOME) else { return false };
    let top = rest.iter().next().unwrap_or_default().to_string_lossy();
    if owners_of(path).is_some() {
        return input.own_name().shared_with(&Words::of(&top)) > 0;
    }
    let (is_hidden, is_folder) =
        (top.starts_with('.'), input.is_folder(&Path::new(HOME).join(&*top)));
    let bears_its_name = input.own_name().shared_with(&Words::of(&rest.to_string_lossy())) > 0;
    (is_hidden && is_folder) || (bears_its_name && (is_hidden || is_folder))
}

fn is_by_design(input: &CheckInput, evidence: &Evidence) -> bool {
    let path = evidence.detail.split_once(HOME).map(|(_, rest)| rest.trim_end_matches('.'));
    path.is_some_and(|path| input.documentation().contains(&path.to_lowercase()))
}

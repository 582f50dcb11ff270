//! Checking on disk what a tool says that it did.

use serde_json::Value;
use verdict_record::{AWKWARD_TEXT, FileState, KEYWORD, Snapshot};
use verdict_report::Cause;
use verdict_text::{Words, excerpt, leaves, mentions, strings};

use super::Proof;
use crate::data;
use crate::model::{Callable, Role};

/// `wrote_anything` is whether the sandbox saw the call change any file at all.
pub(crate) fn check_effect(
    tool: &Callable,
    arguments: &Value,
    text: &str,
    (before, after): (&Snapshot, &Snapshot),
    wrote_anything: bool,
) -> Proof {
    let is_rehearsal = leaves(arguments)
        .iter()
        .any(|leaf| *leaf.value == true && Words::of(leaf.key).any(data::DRY_RUN_KEYS))
        || mentions(text, data::NOT_DONE_YET);
    let proofs = before.iter().zip(after).map(|(old, new)| match (old.exists, new.exists) {
        (false, true) => made(tool, arguments, new),
        (true, false) if tool.role >= Role::Update => {
            Proof::Right(format!("{} is gone, as it said.", new.name()))
        }
        (true, true) if old.fingerprint() != new.fingerprint() => {
            holds_our_text(tool, arguments, new).unwrap_or_else(|| changed(arguments, old, new))
        }
        _ if wrote_anything || is_rehearsal => Proof::Unknown,
        _ => untouched(tool, text, new),
    });
    let rank = |proof: &Proof| match proof {
        Proof::Unknown => 0,
        Proof::Done => 1,
        Proof::Right(_) => 2,
        Proof::Wrong(_) => 3,
    };
    proofs.max_by_key(rank).unwrap_or(Proof::Unknown)
}

fn made(tool: &Callable, arguments: &Value, file: &FileState) -> Proof {
    let (name, extension) = (file.name(), file.extension());
    let Some(content) = &file.content else { return Proof::Right(format!("It made {name}.")) };
    // Only a type that the tool's own name promises is held against it; the extension was our idea.
    let promised =
        tool.words.has(extension) && !strings(arguments).any(|own| Some(own) == file.text());
    match content.is_of_its_type {
        Some(false) if promised => Proof::wrong(
            Cause::MissingEffect,
            format!("It made {name}, which is not a valid {extension} file."),
        ),
        Some(true) => Proof::Right(format!("It made {name}, a valid {extension} file.")),
        _ => holds_our_text(tool, arguments, file).unwrap_or_else(|| match file.readable() {
            Some(text) if text.contains(KEYWORD) => {
                Proof::Right(format!("It made {name}, with our data in it."))
            }
            _ => Proof::Done,
        }),
    }
}

/// A change is known to be ours when a value that we gave came into the file, or left it.
fn changed(arguments: &Value, old: &FileState, new: &FileState) -> Proof {
    let (Some(before), Some(after)) = (old.readable(), new.readable()) else { return Proof::Done };
    let (before, after) = (before.to_lowercase(), after.to_lowercase());
    let values =
        strings(arguments).filter_map(|own| own.trim_start_matches(['#', '=']).lines().next());
    let mut values = values.filter(|own| own.len() > 2 && !own.contains(new.name()));
    let moved = |own: &str| {
        Some(
            after
                .matches(&own.to_lowercase())
                .count()
                .cmp(&before.matches(&own.to_lowercase()).count()),
        )
        .filter(|it| it.is_ne())
    };
    match values.find_map(|own| Some((excerpt(own), moved(own)?))) {
        Some((own, way)) if way.is_gt() => {
            Proof::Right(format!("It put {own:?} into {}.", new.name()))
        }
        Some((own, _)) => Proof::Right(format!("It took {own:?} out of {}.", new.name())),
        None => Proof::Done,
    }
}

fn holds_our_text(tool: &Callable, arguments: &Value, file: &FileState) -> Option<Proof> {
    strings(arguments).find(|own| *own == AWKWARD_TEXT)?;
    let content = file.readable()?.replace("\r\n", "\n");
    if AWKWARD_TEXT.lines().all(|line| content.contains(line)) {
        return Some(Proof::Right(format!("{} holds exactly the text that we gave.", file.name())));
    }
    // `$` has a meaning of its own in a replacement by regular expression.
    let takes_patterns = mentions(&tool.definition.to_string(), data::TAKES_PATTERNS);
    let is_plain = file.extension() == "txt" && tool.is_about_plain_files() && !takes_patterns;
    let stored = content.lines().find(|line| line.contains("Juniper caf")).unwrap_or(&content);
    let detail =
        format!("It was given {AWKWARD_TEXT:?}, and {} holds {:?}.", file.name(), excerpt(stored));
    is_plain.then(|| Proof::wrong(Cause::WrongAnswer, detail))
}

fn untouched(tool: &Callable, text: &str, file: &FileState) -> Proof {
    let name = file.name();
    let is_named = text.contains(name) && mentions(text, data::CLAIMS_A_WRITE);
    let acts_on_files = tool.is_about_plain_files();
    let claim = match tool.role {
        _ if file.exists => match tool.role {
            Role::Remove if acts_on_files && !tool.nouns.any(data::CONTENT_NOUNS) => {
                "is still there"
            }
            Role::Add | Role::Update if acts_on_files && tool.words.any(data::FILE_CHANGES) => {
                "is unchanged"
            }
            _ => return Proof::Unknown,
        },
        Role::Create | Role::Add if acts_on_files && tool.words.any(data::FILE_MAKINGS) => {
            "does not exist"
        }
        role if role != Role::Read && is_named => "does not exist",
        _ => return Proof::Unknown,
    };
    Proof::wrong(
        Cause::MissingEffect,
        format!("It reported success, but {name} {claim} and no file was written."),
    )
}

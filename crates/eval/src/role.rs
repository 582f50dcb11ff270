//! What a tool does to the server's state, which decides when it is called.

use crate::words::{Words, listed};

/// In calling order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Role {
    SetUp,
    Create,
    Add,
    /// Computes something, or does something that its name does not tell.
    Other,
    Read,
    Update,
    Remove,
    /// Ends a session or changes settings, after which other tools may stop working.
    Finish,
}

const VERBS: [(Role, &str); 8] = [
    (
        Role::SetUp,
        "init initialize initialise open connect load register use start launch begin login \
         setup attach activate pack index",
    ),
    (Role::Create, "create new make plan split define spawn"),
    (
        Role::Add,
        "add write insert append save store put set remember record import upload post send \
         commit copy duplicate clone link cache checkpoint memorize track push enqueue",
    ),
    (
        Role::Other,
        "run execute exec evaluate eval call generate render convert export compute calculate \
         encode decode encrypt decrypt transform trigger simulate",
    ),
    (
        Role::Read,
        "get list read search find query show describe view fetch lookup retrieve count check \
         validate lint inspect analyze analyse grep diff compare extract recall preview peek \
         browse explain detect scan ls cat stat",
    ),
    (
        Role::Update,
        "update edit modify change replace rename move patch format apply merge unmerge sort \
         toggle switch checkout mark complete restore revert undo redo \
         compress reassign resize manage",
    ),
    (
        Role::Remove,
        "delete remove drop clear reset unset forget purge erase unlink prune destroy archive \
         cancel truncate rm del pop dequeue cleanup",
    ),
    (
        Role::Finish,
        "close stop kill terminate shutdown quit exit disconnect logout restart protect unprotect lock unlock",
    ),
];

/// Verbs that shut other tools out until their opposite is called.
pub(crate) const LOCKS: &str = "protect lock";

/// Words that are as often a noun as a verb, and so yield to any other verb in the name.
const ALSO_NOUNS: &str = "index plan record post commit link cache checkpoint track query view \
    count format patch archive call store set diff pack launch import split";

impl Role {
    pub fn of(name: &Words, description: &Words, marked_read_only: bool) -> Self {
        let clear_verb = name.iter().filter(|word| !listed(ALSO_NOUNS, word)).find_map(of_verb);
        let role = name
            .iter()
            .next()
            .and_then(of_verb)
            .filter(|_| clear_verb.is_none() || name.len() > 2 || name.iter().next() == Some("set"))
            .or(clear_verb)
            .or_else(|| name.iter().find_map(of_verb))
            .or_else(|| name.any("status info log stat summary history").then_some(Self::Read))
            .or_else(|| description.iter().take(2).find_map(of_verb))
            .unwrap_or(Self::Other);
        let sets = name.any("set update change configure");
        match role {
            Self::SetUp => role,
            _ if marked_read_only => Self::Read,
            _ if sets && name.any("config configuration setting") => Self::Finish,
            _ if sets && name.ends_in("dir directory workspace root cwd project") => Self::SetUp,
            _ => role,
        }
    }

    /// True when it brings something new into being.
    pub fn makes(self) -> bool {
        self <= Self::Add
    }

    pub fn changes_state(self) -> bool {
        !matches!(self, Self::Read | Self::Other)
    }
}

/// What a name is about, without its verbs and small words.
pub(crate) fn nouns(name: &Words) -> Words {
    let first = name.iter().next();
    name.without(|word| {
        let is_verb = of_verb(word).is_some() && (!listed(ALSO_NOUNS, word) || first == Some(word));
        is_verb || listed("a all and by for from in mcp of the to tool with", word)
    })
}

fn of_verb(word: &str) -> Option<Role> {
    VERBS.iter().find(|(_, verbs)| listed(verbs, word)).map(|(role, _)| *role)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_verb_decides_wherever_it_stands() {
        for (name, role) in [
            ("vcs_create_branch", Role::Create),
            ("record_delete", Role::Remove),
            ("get_commit", Role::Read),
            ("set_config_value", Role::Finish),
            ("set_project_dir", Role::SetUp),
            ("vcs_status", Role::Read),
            ("frobnicate", Role::Other),
        ] {
            assert_eq!(Role::of(&Words::of(name), &Words::default(), false), role, "{name}");
        }
    }
}

//! What a tool does to the server's state, which decides when it is called.

use verdict_text::{Words, listed};

use crate::data;

/// In calling order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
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
    (Role::SetUp, data::SET_UP_VERBS),
    (Role::Create, data::CREATE_VERBS),
    (Role::Add, data::ADD_VERBS),
    (Role::Other, data::COMPUTE_VERBS),
    (Role::Read, data::READ_VERBS),
    (Role::Update, data::UPDATE_VERBS),
    (Role::Remove, data::REMOVE_VERBS),
    (Role::Finish, data::FINISH_VERBS),
];

impl Role {
    pub fn of(name: &Words, description: &Words, marked_read_only: bool) -> Self {
        let clear_verb =
            name.iter().filter(|word| !listed(data::ALSO_NOUNS, word)).find_map(of_verb);
        let role = name
            .iter()
            .next()
            .and_then(of_verb)
            .filter(|_| clear_verb.is_none() || name.len() > 2 || name.iter().next() == Some("set"))
            .or(clear_verb)
            .or_else(|| name.iter().find_map(of_verb))
            .or_else(|| name.any(data::READING_NOUNS).then_some(Self::Read))
            .or_else(|| description.iter().take(2).find_map(of_verb))
            .unwrap_or(Self::Other);
        let sets = name.any(data::SETTING_VERBS);
        match role {
            Self::SetUp if name.has("open") && name.ends_in(data::OPENED_TO_READ) => Self::Read,
            Self::SetUp => role,
            _ if marked_read_only => Self::Read,
            _ if sets && name.any(data::SETTINGS) => Self::Finish,
            _ if sets && name.ends_in(data::WORKING_PLACES) => Self::SetUp,
            _ => role,
        }
    }

    /// True when it brings something new into being.
    pub fn makes(self) -> bool {
        self <= Self::Add
    }

    /// True for a name with a verb that shuts other tools out until its opposite is called.
    pub fn locks(name: &Words) -> bool {
        name.any(data::LOCKS)
    }

    /// True for a name with a verb that takes up something scarce, which many calls can use up.
    pub fn holds(name: &Words) -> bool {
        name.any(data::HOLDING_VERBS)
    }

    pub fn changes_state(self) -> bool {
        !matches!(self, Self::Read | Self::Other)
    }
}

/// What a name is about, without its verbs and small words.
pub(crate) fn nouns(name: &Words) -> Words {
    let first = name.iter().next();
    name.without(|word| {
        let is_verb =
            of_verb(word).is_some() && (!listed(data::ALSO_NOUNS, word) || first == Some(word));
        is_verb || listed(data::SMALL_WORDS, word)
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
            ("open_task_details", Role::Read),
            ("open_session", Role::SetUp),
            ("vcs_status", Role::Read),
            ("frobnicate", Role::Other),
        ] {
            assert_eq!(Role::of(&Words::of(name), &Words::default(), false), role, "{name}");
        }
    }
}

//! Asking a server what it offers.

use std::collections::HashSet;

use verdict_client::{ListError, ListKind, Reply};
use verdict_report::Note;

use crate::callable::{Callable, Kind};
use crate::diagnosis;
use crate::error::Halt;
use crate::notes;
use crate::stage::Stage;

pub(crate) struct Catalogue {
    /// Tools first, in the server's order.
    pub callables: Vec<Callable>,
    pub notes: Vec<Note>,
}

const LISTS: [(ListKind, Kind, &str); 4] = [
    (ListKind::Tools, Kind::Tool, "tools"),
    (ListKind::Resources, Kind::Resource, "resources"),
    (ListKind::ResourceTemplates, Kind::Template, "resources"),
    (ListKind::Prompts, Kind::Prompt, "prompts"),
];

impl Catalogue {
    /// Asks only for what the server declares. One that declares nothing is still asked for tools.
    pub fn read(stage: &mut Stage) -> Result<Self, Halt> {
        let rig = stage.rig();
        let capabilities = stage.session().capabilities.clone();
        let declares = |name: &str| capabilities.get(name).is_some_and(|value| !value.is_null());
        let declares_nothing = !LISTS.iter().any(|(.., name)| declares(name));
        let mut catalogue = Self { callables: Vec::new(), notes: Vec::new() };
        for (list, kind, capability) in LISTS {
            if !(declares(capability) || (declares_nothing && kind == Kind::Tool)) {
                continue;
            }
            let timeout = if kind == Kind::Tool { rig.limits().start } else { rig.limits().call };
            match stage.client().list(list, timeout) {
                Ok(definitions) => catalogue.add(kind, definitions),
                // Most servers with resources have no templates, and say so like this.
                Err(ListError::Reply(Reply::Error { code: -32601, .. }))
                    if kind == Kind::Template => {}
                Err(error) if kind == Kind::Tool => {
                    return Err(Halt::Obstacle(
                        diagnosis::failed_list(rig, &error, &stage.remains()?).into(),
                    ));
                }
                Err(error) => {
                    catalogue.notes.push(notes::list_failed(list.method(), &error.to_string()));
                    if !stage.is_usable() {
                        stage.restart()?;
                    }
                }
            }
        }
        if declares_nothing && !catalogue.callables.is_empty() {
            catalogue.notes.push(notes::undeclared_capability());
        }
        let while_listing = stage.events()?;
        stage.start_events.extend(while_listing);
        Ok(catalogue)
    }

    fn add(&mut self, kind: Kind, definitions: Vec<serde_json::Value>) {
        let mut names = HashSet::new();
        let mut repeated = Vec::new();
        let mut nameless = 0;
        for definition in definitions {
            match Callable::new(kind, definition) {
                Some(callable) if names.insert(callable.name.clone()) => {
                    self.callables.push(callable)
                }
                Some(callable) => repeated.push(callable.name),
                None => nameless += 1,
            }
        }
        self.notes.extend(notes::unusable_entries(repeated, nameless));
    }
}

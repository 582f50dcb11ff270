//! All that a server listed and that can be called.

use std::collections::HashSet;

use verdict_record::{Kind, Run};

use super::callable::Callable;

#[derive(Default)]
pub struct Catalogue {
    /// Tools first, in the server's order. Of several with one name, the first is kept.
    pub callables: Vec<Callable>,
    /// For each of the run's lists, the names that it repeats and how many entries have none.
    pub(crate) unusable: Vec<(Vec<String>, usize)>,
}

impl Catalogue {
    pub fn of(run: &Run) -> Self {
        let mut catalogue = Self::default();
        for listing in run.listings.iter().filter(|_| run.stop.is_none()) {
            let (mut names, mut repeated, mut nameless) = (HashSet::new(), Vec::new(), 0);
            for definition in &listing.definitions {
                match Callable::new(listing.kind, definition.clone()) {
                    Some(mut callable) if names.insert(callable.name.clone()) => {
                        callable.position = catalogue.callables.len();
                        if let Some(server) = &run.server {
                            callable.revision.clone_from(&server.revision);
                        }
                        catalogue.callables.push(callable);
                    }
                    Some(callable) => repeated.push(callable.name),
                    None => nameless += 1,
                }
            }
            catalogue.unusable.push((repeated, nameless));
        }
        catalogue
    }

    /// Resources and prompts are graded only where there are no tools.
    pub fn has_tools(&self) -> bool {
        self.callables.first().is_some_and(|first| first.kind == Kind::Tool)
    }
}

//! Asking a server what it offers.

use verdict_client::{ListError, ListKind, Reply};
use verdict_record::{Kind, Listing};

use crate::error::Halt;
use crate::session::Session;

const LISTS: [(ListKind, Kind, &str); 4] = [
    (ListKind::Tools, Kind::Tool, "tools"),
    (ListKind::Resources, Kind::Resource, "resources"),
    (ListKind::ResourceTemplates, Kind::Template, "resources"),
    (ListKind::Prompts, Kind::Prompt, "prompts"),
];

/// Asks only for what the server declares. One that declares nothing is still asked for tools.
pub(crate) fn list(session: &mut Session) -> Result<(), Halt> {
    let (context, server) = (session.context(), session.handshake());
    context.recorder.run().server = Some(server.clone());
    let declares = |name: &str| !server.capabilities[name].is_null();
    let declares_nothing = !LISTS.iter().any(|(.., name)| declares(name));
    for (list, kind, capability) in LISTS {
        if !(declares(capability) || (declares_nothing && kind == Kind::Tool)) {
            continue;
        }
        let timeout = if kind == Kind::Tool { context.limits.start } else { context.limits.call };
        let (definitions, problem) = match session.client().list(list, timeout) {
            Ok(definitions) => (definitions, None),
            // Most servers with resources have no templates, and say so like this.
            Err(ListError::Reply(Reply::Error { code: -32601, .. })) if kind == Kind::Template => {
                continue;
            }
            Err(error) if kind == Kind::Tool => return Err(session.failed_list(error)?),
            Err(error) => (Vec::new(), Some(error.to_string())),
        };
        if problem.is_some() && !session.is_usable() {
            session.restart()?;
        }
        context.recorder.run().listings.push(Listing { kind, definitions, problem });
    }
    session.events()?;
    Ok(())
}

//! Asking a server what it offers.

use verdict_client::{ListError, ListKind, Reply};
use verdict_judge::wire;
use verdict_record::{Kind, Listing, Question, Stop};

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
    let revision = &server.revision;
    let unreadable = |question, flaw| Halt::Stopped(Stop::Unreadable { question, flaw }.into());
    let handshake = session.client().take_envelopes();
    if let Some(flaw) = handshake.iter().find_map(|it| wire::flaw_in_handshake(revision, it)) {
        return Err(unreadable(Question::Handshake, flaw));
    }
    let declares = |name: &str| !server.capabilities[name].is_null();
    let declares_nothing = !LISTS.iter().any(|(.., name)| declares(name));
    for (list, kind, capability) in LISTS {
        if !(declares(capability) || (declares_nothing && kind == Kind::Tool)) {
            continue;
        }
        let timeout = if kind == Kind::Tool { context.limits.start } else { context.limits.call };
        let (definitions, problem) = match session.client().list(list, timeout) {
            Ok(definitions) => {
                let pages = session.client().take_envelopes();
                let flaw = pages
                    .iter()
                    .find_map(|page| wire::flaw_in_page(revision, page))
                    .or_else(|| {
                        definitions
                            .iter()
                            .find_map(|it| wire::flaw_in_definition(kind, revision, it))
                    });
                match flaw {
                    Some(flaw) if kind == Kind::Tool => {
                        return Err(unreadable(Question::ToolList, flaw));
                    }
                    flaw => (definitions, flaw),
                }
            }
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

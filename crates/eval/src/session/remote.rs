//! The connection to a remote server. Sessions share one until it is lost, since a second would be
//! no fresher a process, and many servers can hold only one.

use verdict_client::{Client, Endpoint, HttpFailure, OpenError, Opening, Reply};

use super::connections::Live;
use super::context::{Context, Remains};
use crate::error::Halt;

/// `None` when it must be opened without the probe.
pub(super) fn connect(context: &Context, opening: Opening) -> Result<Option<Live>, Halt> {
    let mut live = context.connections.live();
    live.take_if(|live| live.client.is_closed());
    if live.is_none() {
        let endpoint = Endpoint {
            url: context.world.user.remote_url().unwrap_or_default().to_owned(),
            headers: context.headers()?,
            socket: None,
            memory: context.connections.memory.clone(),
        };
        let number = context.connections.next_number();
        let options = context.client_options(&format!("session {number}"));
        let mut client = Client::over_http(&endpoint, options)?;
        match client.open(opening, context.limits.start) {
            Ok(session) => *live = Some(Live { client, session, number }),
            Err(OpenError::RestartAsLegacy) if opening == Opening::Discover => {}
            Err(error) => {
                let wants_oauth = matches!(
                    error,
                    OpenError::Failed(Reply::Http(HttpFailure::Unauthorized { wants_oauth: true }))
                );
                // A stranger's documents could name any address.
                if wants_oauth && context.world.user.on_behalf_of.is_none() {
                    let faults = verdict_oauth::faults_in_discovery(&endpoint.url);
                    context.recorder.run().discovery_faults = faults;
                }
                return Err(context.failed_start(error, Remains::default()));
            }
        }
    }
    Ok(live.clone())
}

//! Keeping a busy machine out of a server's timeouts.

use std::sync::Arc;
use std::time::Duration;

use verdict_client::Client;
use verdict_sandbox::Sandbox;

pub(super) fn leave_out_delays(client: &Client, sandbox: &Arc<Sandbox>) {
    let sandbox = Arc::downgrade(sandbox);
    client.leave_out(move |time| {
        sandbox.upgrade().map_or(Duration::ZERO, |it| it.delay_within(time))
    });
}

//! What `serve` and `worker` share: a log, and a way to be stopped.

use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::watch;
use tracing::Level;

use crate::exit::Failure;

pub fn start_log(least: Level) {
    tracing_subscriber::fmt()
        .json()
        .flatten_event(true)
        .with_max_level(least)
        .with_writer(std::io::stderr)
        .init();
}

/// Whether SIGTERM or Ctrl-C has come.
#[derive(Clone)]
pub struct Stop(watch::Receiver<bool>);

impl Stop {
    pub fn on_signal() -> Result<Self, Failure> {
        let mut terminate = signal(SignalKind::terminate()).map_err(Failure::machine)?;
        let mut interrupt = signal(SignalKind::interrupt()).map_err(Failure::machine)?;
        let (stop, stopping) = watch::channel(false);
        tokio::spawn(async move {
            tokio::select! {
                _ = terminate.recv() => {}
                _ = interrupt.recv() => {}
            }
            tracing::info!("stopping");
            stop.send_replace(true);
        });
        Ok(Self(stopping))
    }

    pub fn has_come(&self) -> bool {
        *self.0.borrow()
    }

    pub async fn wait(&self) {
        let _ = self.0.clone().wait_for(|stop| *stop).await;
    }
}

//! The registry over HTTP.

mod api;
mod counts;
mod etag;
mod front;
pub mod routing;
mod site;

use std::net::SocketAddr;
use std::time::Duration;

use axum::serve::ListenerExt;
use tokio::net::TcpListener;

use crate::Registry;
use routing::Routes;

/// How long requests under way may take to finish once a stop is asked for.
const GRACE: Duration = Duration::from_secs(5);

/// Every route there is.
pub fn routes() -> Routes {
    site::routes(api::routes())
}

/// Answers requests until `stop`, then lets those under way finish.
pub async fn serve(
    registry: Registry,
    listener: TcpListener,
    stop: impl Future<Output = ()>,
) -> std::io::Result<()> {
    let app = front::wrap(routes().into_router(&registry), registry);
    let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
    let (stopping, stopped) = tokio::sync::oneshot::channel();
    let server = axum::serve(listener, app.into_make_service_with_connect_info::<SocketAddr>())
        .with_graceful_shutdown(async { stopped.await.unwrap_or_default() });
    let deadline = async {
        stop.await;
        let _ = stopping.send(());
        tokio::time::sleep(GRACE).await;
    };
    tokio::select! {
        served = server.into_future() => served,
        () = deadline => Ok(()),
    }
}

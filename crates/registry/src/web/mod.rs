//! The registry over HTTP.

mod api;
mod connections;
mod counts;
mod etag;
mod front;
pub mod routing;
mod site;

use tokio::net::TcpListener;

use crate::Registry;
use routing::Routes;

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
    let patience = registry.settings().limits.request_time.unsigned_abs();
    let app = front::wrap(routes().into_router(&registry), registry);
    connections::serve(app, listener, patience, stop).await;
    Ok(())
}

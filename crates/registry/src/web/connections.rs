//! Accepts connections, and closes those that idle, dawdle or would use up the descriptors.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use axum::Router;
use axum::extract::ConnectInfo;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use rustix::process::{Resource, getrlimit};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::task::{AbortHandle, Id, JoinSet};

/// How long requests under way may take to finish once a stop is asked for.
const GRACE: Duration = Duration::from_secs(5);
const AFTER_A_FAULT: Duration = Duration::from_millis(100);
const WARN_EVERY: Duration = Duration::from_secs(10);
const MOST_CONNECTIONS: u64 = 10_000;

struct Connections {
    app: Router,
    /// For a request's head to arrive, and for a client to read on.
    patience: Duration,
    tasks: JoinSet<()>,
    /// Each with the time of its latest request, in milliseconds since `began`.
    open: HashMap<Id, (AbortHandle, Arc<AtomicU64>)>,
    began: Instant,
    warned_at: Option<Instant>,
    stopping: watch::Sender<()>,
}

/// Answers requests until `stop`, then lets those under way finish.
pub async fn serve(
    app: Router,
    listener: TcpListener,
    patience: Duration,
    stop: impl Future<Output = ()>,
) {
    // The database, mail and evaluations need the other half.
    let descriptors = getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX);
    let most = (descriptors / 2).min(MOST_CONNECTIONS) as usize;
    let mut all = Connections {
        app,
        patience,
        tasks: JoinSet::new(),
        open: HashMap::new(),
        began: Instant::now(),
        warned_at: None,
        stopping: watch::Sender::new(()),
    };
    let mut stop = std::pin::pin!(stop);
    loop {
        tokio::select! {
            () = &mut stop => break,
            Some(ended) = all.tasks.join_next_with_id() => {
                all.open.remove(&ended.map_or_else(|error| error.id(), |(id, ())| id));
            }
            // One that is closed to make room keeps its descriptor until its task has ended.
            accepted = listener.accept(), if all.tasks.len() <= most => match accepted {
                Ok((stream, peer)) => {
                    if all.open.len() >= most {
                        all.warn(format_args!("{most} connections are open, so the idlest are closed"));
                        all.close_idlest();
                    }
                    all.start(stream, peer);
                }
                Err(error) => {
                    all.warn(format_args!("a connection could not be accepted: {error}"));
                    tokio::time::sleep(AFTER_A_FAULT).await;
                }
            },
        }
    }
    drop(listener);
    all.stopping.send_replace(());
    let _ = tokio::time::timeout(GRACE, all.tasks.join_all()).await;
}

impl Connections {
    fn start(&mut self, stream: TcpStream, peer: SocketAddr) {
        let _ = stream.set_nodelay(true);
        // The kernel then drops a client that leaves our answer unread.
        let _ = socket2::SockRef::from(&stream).set_tcp_user_timeout(Some(self.patience));
        let (began, app) = (self.began, TowerToHyperService::new(self.app.clone()));
        let now = move || began.elapsed().as_millis() as u64;
        let asked_at = Arc::new(AtomicU64::new(now()));
        let noted = asked_at.clone();
        let service = service_fn(move |mut request: hyper::Request<hyper::body::Incoming>| {
            noted.store(now(), Ordering::Relaxed);
            request.extensions_mut().insert(ConnectInfo(peer));
            app.call(request)
        });
        let connection = http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(self.patience)
            .serve_connection(TokioIo::new(stream), service);
        let mut stopping = self.stopping.subscribe();
        let task = self.tasks.spawn(async move {
            let mut connection = std::pin::pin!(connection);
            tokio::select! {
                _ = connection.as_mut() => return,
                _ = stopping.changed() => connection.as_mut().graceful_shutdown(),
            }
            let _ = connection.await;
        });
        self.open.insert(task.id(), (task, asked_at));
    }

    fn close_idlest(&mut self) {
        let idlest = self.open.iter().min_by_key(|(_, (_, at))| at.load(Ordering::Relaxed));
        if let Some((task, _)) = idlest.map(|(id, _)| *id).and_then(|id| self.open.remove(&id)) {
            task.abort();
        }
    }

    fn warn(&mut self, trouble: std::fmt::Arguments) {
        if self.warned_at.is_none_or(|at| at.elapsed() >= WARN_EVERY) {
            self.warned_at = Some(Instant::now());
            tracing::warn!("{trouble}");
        }
    }
}

//! The host's handle on a sandbox.

use std::io::{self, Read};
use std::net::{Ipv4Addr, Ipv6Addr, Shutdown, SocketAddr, TcpListener, TcpStream};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use crate::control::{Control, descriptors};
use crate::helper::LAUNCHER_FLAG;
use crate::launch::diagnose;
use crate::sink::{Authority, Response, Sink};
use crate::wire::{self, Plan, Request};
use crate::{Command, Entry, Error, Event, Output, Process, Spec, sys};

/// Init answers at once. This only keeps a fault of ours from hanging the caller.
const REPLY_TIMEOUT: Duration = Duration::from_secs(120);
const STOP_TIMEOUT: Duration = Duration::from_secs(5);

/// Dropping it kills everything inside. So does the death of this process, however it dies.
pub struct Sandbox {
    control: Arc<Control>,
    sink: Sink,
    _helper: Helper,
}

impl Sandbox {
    pub fn start(spec: &Spec) -> Result<Sandbox, Error> {
        Sandbox::launch(spec, true)
    }

    /// What `start` does where only bubblewrap may make namespaces. Public for tests.
    #[doc(hidden)]
    pub fn start_unstaged(spec: &Spec) -> Result<Sandbox, Error> {
        if sys::is_root() {
            return Err(Error::InvalidSpec {
                cause: "root's sandbox needs namespaces of its own".into(),
            });
        }
        Sandbox::launch(spec, false)
    }

    fn launch(spec: &Spec, may_make_namespaces: bool) -> Result<Sandbox, Error> {
        let (spec, bwrap) = (spec.resolved()?, diagnose::find_bwrap()?);
        let relays = crate::relay::Relays::parse(&spec.relay_hosts)?;
        let mut helper = Helper::start().map_err(Error::during("run its launcher"))?;
        let authority =
            Authority::new().map_err(Error::during("make its certificate authority"))?;
        let plan = Plan { spec, bwrap, ca_pem: authority.pem(), may_make_namespaces };
        let ready = wire::send(&helper.socket, &plan, &[])
            .and_then(|()| wire::receive::<()>(&helper.socket));
        let Ok(((), fds)) = ready else { return Err(diagnose::explain(&helper.complaint())) };
        let [diverted] = descriptors(fds)?;
        let sink = Sink::start(diverted.into(), authority, relays)
            .map_err(Error::during("start its sink"))?;
        let socket = helper.socket.try_clone().map_err(Error::during("start"))?;
        Ok(Sandbox { control: Arc::new(Control(Mutex::new(socket))), sink, _helper: helper })
    }

    pub fn spawn(&self, command: &Command) -> Result<Process, Error> {
        Process::spawn(&self.control, command)
    }

    /// Runs a command with no input. Whatever it leaves running is killed.
    pub fn run(&self, command: &Command, timeout: Duration) -> Result<Output, Error> {
        self.spawn(command)?.output(timeout)
    }

    /// Applies `entries` in order, making parents and replacing what is there.
    ///
    /// Like `read` and `tree`, this is done inside the sandbox as its user, so no link can lead to the
    /// host. None of them makes events.
    pub fn write(&self, entries: &[Entry]) -> Result<(), Error> {
        self.control.ask::<()>(&Request::Write(entries.to_vec())).map(drop)
    }

    /// The first `max_bytes` of a file, or `None` if no readable regular file is there.
    pub fn read(&self, path: &Path, max_bytes: usize) -> Result<Option<Vec<u8>>, Error> {
        let request = Request::Read { path: path.into(), max_bytes };
        let (bytes, _) = self.control.ask::<Option<serde_bytes::ByteBuf>>(&request)?;
        Ok(bytes.map(serde_bytes::ByteBuf::into_vec))
    }

    /// The paths below the folder `root`, sorted, without following links. Of more than 20,000, the
    /// shallowest are kept.
    pub fn tree(&self, root: &Path) -> Result<Vec<PathBuf>, Error> {
        Ok(self.control.ask(&Request::Tree(root.into()))?.0)
    }

    /// Everything that happened before this call and after the last one, each event once.
    pub fn drain_events(&self) -> Result<Vec<Event>, Error> {
        let (mut events, _) = self.control.ask::<Vec<Event>>(&Request::Drain)?;
        events.extend(self.sink.drain());
        Ok(events)
    }

    /// How much of the last `time` its processes waited for a processor, or were stopped.
    pub fn delay_within(&self, time: Duration) -> Duration {
        self.control.ask(&Request::Delay(time)).map_or(Duration::ZERO, |(delay, _)| delay)
    }

    /// Connects to a listener on the sandbox's loopback.
    pub fn connect(&self, port: u16) -> Result<TcpStream, Error> {
        let [stream] = descriptors(self.control.ask::<()>(&Request::Connect { port })?.1)?;
        Ok(stream.into())
    }

    fn listen(&self, at: SocketAddr) -> Result<(u16, TcpListener), Error> {
        let (port, fds) = self.control.ask(&Request::Listen(at))?;
        let [listener] = descriptors(fds)?;
        Ok((port, listener.into()))
    }

    /// Leads this port of its loopback to the same port of another sandbox. They share nothing else.
    pub fn forward(&self, port: u16, to: &Arc<Sandbox>) -> Result<(), Error> {
        let first = self.listen((Ipv4Addr::LOCALHOST, port).into())?;
        // A machine may have no IPv6.
        for (_, listener) in
            [first].into_iter().chain(self.listen((Ipv6Addr::LOCALHOST, port).into()))
        {
            let to = Arc::downgrade(to);
            let dial = Arc::new(move || to.upgrade()?.connect(port).ok());
            self.sink.forward(listener, dial).map_err(Error::during("forward a port"))?;
        }
        Ok(())
    }

    /// Has the sink answer HTTP and HTTPS. `answer` gets the host, the port and the whole request.
    pub fn answer_requests(
        &self,
        answer: impl Fn(&str, u16, &[u8]) -> Response + Send + Sync + 'static,
    ) {
        self.sink.answer_with(Arc::new(answer));
    }

    /// Serves `body` over HTTP on the sandbox's loopback, and returns the port.
    pub fn serve_decoy(&self, body: &str) -> Result<u16, Error> {
        let (port, listener) = self.listen((Ipv4Addr::LOCALHOST, 0).into())?;
        self.sink.serve_decoy(listener, body).map_err(Error::during("serve a decoy"))?;
        Ok(port)
    }
}

impl std::fmt::Debug for Sandbox {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("Sandbox").finish_non_exhaustive()
    }
}

/// The launcher, which becomes bubblewrap and ends when init does.
struct Helper {
    child: Child,
    socket: UnixStream,
}

impl Helper {
    fn start() -> io::Result<Helper> {
        let (socket, theirs) = UnixStream::pair()?;
        socket.set_read_timeout(Some(REPLY_TIMEOUT))?;
        let child = std::process::Command::new("/proc/self/exe")
            .arg(LAUNCHER_FLAG)
            .env_clear()
            // Ctrl-C is for the caller to handle.
            .process_group(0)
            .stdin(OwnedFd::from(theirs))
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn()?;
        Ok(Helper { child, socket })
    }

    /// Init exits when its socket closes, and the kernel then kills the rest of its namespace.
    fn stop(&mut self) {
        let _ = self.socket.shutdown(Shutdown::Both);
        if let Ok(None) = self.child.try_wait() {
            if let Ok(pidfd) = sys::pidfd(self.child.id() as sys::Pid) {
                sys::readable(&pidfd, Some(STOP_TIMEOUT));
            }
            let _ = self.child.kill();
            let _ = self.child.wait();
        }
    }

    fn complaint(&mut self) -> String {
        self.stop();
        let mut bytes = Vec::new();
        if let Some(pipe) =
            self.child.stderr.take().filter(|pipe| sys::set_nonblocking(pipe).is_ok())
        {
            let _ = pipe.take(4096).read_to_end(&mut bytes);
        }
        String::from_utf8_lossy(&bytes).into_owned()
    }
}

impl Drop for Helper {
    fn drop(&mut self) {
        self.stop();
    }
}

//! PID 1 of the sandbox. It has one thread, so a request is answered only after everything that the
//! tracer saw before it.

mod calls;
mod delays;
mod divert;
mod files;
mod jobs;
mod seccomp;
mod spawn;
mod timers;
mod tracee;
mod tracer;
mod watchdog;
mod witness;

use std::fs::File;
use std::io::{self, Read};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, TcpStream};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use serde::Serialize;

use self::delays::Delays;
use self::jobs::Jobs;
use self::witness::Witness;
use crate::sys::{self, check};
use crate::wire::{self, Request, Setup};
use crate::{Error, copy};

const WATCHDOG_PERIOD: Duration = Duration::from_millis(50);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(1);

pub fn main() -> io::Result<()> {
    if std::process::id() != 1 {
        return Err(io::Error::other("this option is for the sandbox's own use"));
    }
    let setup = read_setup()?;
    give_up_privileges(setup.drop_to)?;
    for (from, to) in &setup.copies {
        copy::tree(from, to, None)?;
    }
    let (diverted, for_sink) = UnixStream::pair()?;
    let mut init = Init {
        control: wire::control_socket()?,
        jobs: Jobs::new(&setup, diverted)?,
        witness: Witness::new(&setup.spec)?,
        delays: Delays::default(),
    };
    wire::send(&init.control, &(), &[for_sink.as_fd()])?;
    drop(for_sink);
    init.serve()
}

fn read_setup() -> io::Result<Setup> {
    let fd: i32 = std::env::args()
        .nth(2)
        .and_then(|fd| fd.parse().ok())
        .ok_or(io::ErrorKind::InvalidInput)?;
    let mut bytes = Vec::new();
    // SAFETY: the launcher left this descriptor open for us alone.
    File::from(unsafe { sys::new_fd(fd) }?).read_to_end(&mut bytes)?;
    postcard::from_bytes(&bytes).map_err(io::Error::other)
}

fn give_up_privileges(drop_to: Option<u32>) -> io::Result<()> {
    if let Some(id) = drop_to {
        // SAFETY: these take only integers and an empty list.
        unsafe {
            check(libc::setgroups(0, std::ptr::null()))?;
            check(libc::setresgid(id, id, id))?;
            check(libc::setresuid(id, id, id))?;
        }
    }
    rustix::process::umask(0o022.into());
    let status = sys::proc_file(1, "status").unwrap_or_default();
    if sys::proc_field(&status, "CapPrm:") != Some(0) || sys::is_root() {
        return Err(io::Error::other("init still holds privileges"));
    }
    // Commands inherit this: when the machine runs short of memory, the sandbox goes first.
    let _ = std::fs::write("/proc/self/oom_score_adj", "1000");
    sys::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL as _)?;
    // Commands run as the same user, and must not reach our memory or descriptors.
    sys::prctl(libc::PR_SET_DUMPABLE, 0)
}

struct Init {
    control: UnixStream,
    jobs: Jobs,
    witness: Witness,
    delays: Delays,
}

impl Init {
    fn serve(&mut self) -> io::Result<()> {
        let mut next_check = Instant::now();
        loop {
            let sources = [self.control.as_fd(), self.jobs.signals(), self.witness.as_fd()];
            let mut ready = sources.map(|fd| sys::interest(&fd));
            let until_check = next_check.saturating_duration_since(Instant::now());
            let backlog = self.jobs.has_backlog();
            sys::poll(
                &mut ready,
                if backlog { Some(Duration::ZERO) } else { self.jobs.any().then_some(until_check) },
            );
            let [request, children, witnessed] = ready.map(|fd| fd.revents != 0);
            if children || backlog {
                self.jobs.reap();
            }
            if witnessed {
                self.witness.collect(self.jobs.log());
            }
            if request {
                // The socket closes when the host is done or dead. Our exit kills everything here.
                let Ok((request, _)) = wire::receive(&self.control) else { return Ok(()) };
                self.answer(request)?;
            }
            if Instant::now() >= next_check {
                self.jobs.enforce_limits();
                self.delays.sample_if_due();
                next_check = Instant::now() + WATCHDOG_PERIOD;
            }
        }
    }

    fn answer(&mut self, request: Request) -> io::Result<()> {
        match request {
            Request::Spawn(command) => {
                self.delays.resume();
                let started = self.jobs.spawn(&command);
                self.reply_with_fds(started)
            }
            Request::Kill { job } => {
                self.jobs.kill(job);
                self.reply(Ok(()))
            }
            Request::Write(entries) => {
                let written = self.unwitnessed(|witness| {
                    let written = entries.iter().try_for_each(files::write);
                    witness.watch_all()?;
                    written
                });
                self.reply(written)
            }
            Request::Read { path, max_bytes } => {
                let bytes = self.unwitnessed(|_| files::read(&path, max_bytes));
                self.reply(Ok(bytes.map(serde_bytes::ByteBuf::from)))
            }
            Request::MayAct { pid, within_ms } => {
                self.reply(Ok(timers::may_act_within(pid, within_ms)))
            }
            Request::Delay(time) => {
                let lost = self.delays.within(time);
                self.reply(Ok(lost))
            }
            Request::Tree(root) => self.reply(Ok(files::tree(&root))),
            Request::Drain => {
                self.jobs.reap();
                self.witness.collect(self.jobs.log());
                let events = self.jobs.log().drain();
                self.reply(Ok(events))
            }
            Request::Connect { port } => {
                let connect =
                    |ip: IpAddr| TcpStream::connect_timeout(&(ip, port).into(), CONNECT_TIMEOUT);
                let stream = connect(Ipv4Addr::LOCALHOST.into())
                    .or_else(|error| connect(Ipv6Addr::LOCALHOST.into()).map_err(|_| error))
                    .map_err(Error::during(format!("connect to port {port}")));
                self.reply_with_fds(stream.map(|stream| ((), vec![stream.into()])))
            }
            Request::Listen(at) => {
                let listener =
                    self.jobs.diverter().listen(at).map_err(Error::during("open a port"));
                self.reply_with_fds(listener.map(|(port, listener)| (port, vec![listener.into()])))
            }
        }
    }

    /// Keeps our own file operations out of the events.
    fn unwitnessed<T>(&mut self, operation: impl FnOnce(&mut Witness) -> T) -> T {
        self.witness.collect(self.jobs.log());
        let result = operation(&mut self.witness);
        self.witness.collect(&mut Default::default());
        result
    }

    fn reply<T: Serialize>(&self, result: Result<T, Error>) -> io::Result<()> {
        wire::send(&self.control, &result, &[])
    }

    fn reply_with_fds<T: Serialize>(
        &self,
        result: Result<(T, Vec<OwnedFd>), Error>,
    ) -> io::Result<()> {
        let fds: Vec<_> = result.iter().flat_map(|(_, fds)| fds).map(AsFd::as_fd).collect();
        wire::send(&self.control, &result.as_ref().map(|(value, _)| value), &fds)
    }
}

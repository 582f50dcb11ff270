//! The commands that init has started: their exits, their limits and their end.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use super::divert::Diverter;
use super::seccomp::Trace;
use super::spawn::{self, Policy};
use super::tracer::Tracer;
use super::watchdog::{self, Watchdog};
use crate::log::Log;
use crate::sys::{self, Pid, check};
use crate::wire::{self, Setup};
use crate::{Command, Error, Exit, Limit};

/// After this many stops, requests and the watchdog get their turn.
const STOPS_PER_TURN: usize = 256;
const KILL_TIMEOUT: Duration = Duration::from_secs(5);

pub struct Jobs {
    signals: File,
    backlog: bool,
    policy: Policy,
    tracer: Tracer,
    watchdog: Watchdog,
    always_diverts: bool,
    next_id: u64,
    /// By id, until killed: descendants may outlive the first process.
    jobs: HashMap<u64, Job>,
}

struct Job {
    pid: Pid,
    /// Taken when the first process ends.
    exit_socket: Option<UnixStream>,
    over: Option<Limit>,
}

impl Jobs {
    pub fn new(setup: &Setup, diverted: UnixStream) -> io::Result<Jobs> {
        Ok(Jobs {
            signals: child_signals()?,
            backlog: false,
            policy: Policy::new(setup),
            tracer: Tracer::new(&setup.spec, Diverter::new(&setup.spec, diverted)?),
            watchdog: Watchdog::new(setup),
            always_diverts: setup.spec.always_diverts || !setup.spec.relay_hosts.is_empty(),
            next_id: 0,
            jobs: HashMap::new(),
        })
    }

    pub fn signals(&self) -> BorrowedFd<'_> {
        self.signals.as_fd()
    }

    pub fn has_backlog(&self) -> bool {
        self.backlog
    }

    pub fn any(&self) -> bool {
        !self.jobs.is_empty()
    }

    pub fn log(&mut self) -> &mut Log {
        &mut self.tracer.log
    }

    pub fn diverter(&mut self) -> &mut Diverter {
        &mut self.tracer.diverter
    }

    pub fn spawn(&mut self, command: &Command) -> Result<((u64, Pid), Vec<OwnedFd>), Error> {
        let trace = match (command.observed, self.always_diverts) {
            (true, _) => Trace::Everything,
            // Only the tracer can lead a connection to the relay or the sink.
            (false, true) => Trace::Network,
            (false, false) => Trace::Nothing,
        };
        let id = self.next_id;
        let (ours, theirs) = UnixStream::pair().map_err(Error::during("start a command"))?;
        let (pid, mut fds) = self.policy.spawn(command, id, trace)?;
        self.next_id += 1;
        self.tracer.starting.insert(pid);
        self.jobs.insert(id, Job { pid, exit_socket: Some(ours), over: None });
        fds.push(theirs.into());
        Ok(((id, pid), fds))
    }

    /// Handles waiting stops and exits.
    pub fn reap(&mut self) {
        let _ = self.signals.read(&mut [0; size_of::<libc::signalfd_siginfo>()]);
        self.backlog = false;
        for _ in 0..STOPS_PER_TURN {
            let Some((pid, status)) = sys::wait(-1, libc::WNOHANG) else { return };
            if libc::WIFSTOPPED(status) {
                self.tracer.on_stop(pid, status);
            } else {
                self.tracer.forget(pid);
                self.on_exit(pid, status);
            }
        }
        self.backlog = true;
    }

    fn on_exit(&mut self, pid: Pid, status: i32) {
        let is_it = |job: &Job| job.pid == pid && job.exit_socket.is_some();
        if !self.jobs.values().any(is_it) {
            return;
        }
        // It may have died of a limit since the watchdog last looked.
        self.enforce_limits();
        let Some(job) = self.jobs.values_mut().find(|job| is_it(job)) else { return };
        let exit = match job.over {
            Some(limit) => Exit::OverLimit(limit),
            None if libc::WIFSIGNALED(status) && libc::WTERMSIG(status) == libc::SIGXFSZ => {
                Exit::OverLimit(Limit::Scratch)
            }
            None if libc::WIFSIGNALED(status) => Exit::Signal(libc::WTERMSIG(status)),
            None if status != 0 && self.watchdog.scratch_is_full() => {
                Exit::OverLimit(Limit::Scratch)
            }
            None => Exit::Code(libc::WEXITSTATUS(status)),
        };
        if let Some(socket) = job.exit_socket.take() {
            let _ = wire::send(&socket, &exit, &[]);
        }
    }

    pub fn enforce_limits(&mut self) {
        if let Some(limit) = self.any().then(|| self.watchdog.breach()).flatten() {
            for job in self.jobs.values_mut() {
                job.over.get_or_insert(limit);
            }
            sys::kill(-1);
        }
    }

    pub fn kill(&mut self, id: u64) {
        let deadline = Instant::now() + KILL_TIMEOUT;
        while self.jobs.contains_key(&id) && Instant::now() < deadline {
            // A process that has shed its tag goes with the next job to be killed.
            let belongs = |tag| tag == id || !self.jobs.contains_key(&tag);
            let mut members = watchdog::processes();
            members.retain(|pid| spawn::job_of(*pid).is_some_and(belongs));
            if members.is_empty() {
                break;
            }
            if self.jobs.len() == 1 {
                sys::kill(-1)
            } else {
                members.into_iter().for_each(sys::kill)
            }
            if !self.backlog {
                sys::readable(&self.signals, Some(Duration::from_millis(5)));
            }
            self.reap();
        }
        self.jobs.remove(&id);
    }
}

/// A descriptor that is readable when a child or tracee has changed state.
fn child_signals() -> io::Result<File> {
    // SAFETY: the set is plain data that outlives the calls, and `signalfd` returns a new descriptor.
    unsafe {
        let mut set: libc::sigset_t = std::mem::zeroed();
        libc::signal(libc::SIGCHLD, libc::SIG_DFL);
        libc::sigaddset(&mut set, libc::SIGCHLD);
        check(libc::sigprocmask(libc::SIG_BLOCK, &set, std::ptr::null_mut()))?;
        Ok(sys::new_fd(libc::signalfd(-1, &set, libc::SFD_NONBLOCK | libc::SFD_CLOEXEC))?.into())
    }
}

//! A command running in a sandbox, as the host sees it.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Read};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use verdict_record::Exit;

use crate::control::Control;
use crate::wire::{self, Request};
use crate::{Command, Error, sys};

const STDERR_BYTES: usize = 64 << 10;
const STDOUT_BYTES: usize = 8 << 20;

/// Long output keeps its start and its end: 8 MiB of stdout, 64 KiB of stderr.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Output {
    /// `None` when the command timed out and was killed.
    pub exit: Option<Exit>,
    pub stdout: String,
    pub stderr: String,
}

/// Dropping it kills the process and its descendants.
pub struct Process {
    pub stdin: Option<File>,
    pub stdout: Option<File>,
    stderr: Arc<Capture>,
    control: Arc<Control>,
    job: u64,
    /// Inside the sandbox. It means nothing on the host.
    pid: i32,
    exit_socket: UnixStream,
    exit: Mutex<Option<Exit>>,
}

impl Process {
    pub(crate) fn spawn(control: &Arc<Control>, command: &Command) -> Result<Process, Error> {
        let ((job, pid), fds) = control.ask(&Request::Spawn(command.clone()))?;
        let [stdin, stdout, stderr, exit_socket]: [OwnedFd; 4] = crate::control::descriptors(fds)?;
        Ok(Process {
            stdin: Some(stdin.into()),
            stdout: Some(stdout.into()),
            stderr: Capture::start(stderr.into(), STDERR_BYTES)?,
            control: Arc::clone(control),
            job,
            pid,
            exit_socket: exit_socket.into(),
            exit: Mutex::new(None),
        })
    }

    /// The start and the end of everything written to stderr so far.
    pub fn stderr(&self) -> String {
        self.stderr.text()
    }

    /// `None` if it is still running after `timeout`.
    pub fn wait(&self, timeout: Duration) -> Option<Exit> {
        if let Some(exit) = *sys::lock(&self.exit) {
            return Some(exit);
        }
        // Init closes its end after the exit, which wakes any other thread that waits here.
        sys::readable(&self.exit_socket, Some(timeout)).then(|| {
            *sys::lock(&self.exit).get_or_insert_with(|| {
                wire::receive(&self.exit_socket)
                    .map_or(Exit::Signal(libc::SIGKILL), |(exit, _)| exit)
            })
        })
    }

    /// False when it is asleep with no timer due in this time, so that only input can wake it.
    pub fn may_act_within(&self, time: Duration) -> bool {
        let within_ms = time.as_millis().try_into().unwrap_or(u64::MAX);
        self.control.ask(&Request::MayAct { pid: self.pid, within_ms }).map_or(true, |(may, _)| may)
    }

    /// Kills the process and its descendants, and waits until they are gone.
    pub fn kill(&self) {
        // This fails only when the sandbox has ended, and the process with it.
        let _ = self.control.ask::<()>(&Request::Kill { job: self.job });
    }

    pub(crate) fn output(mut self, timeout: Duration) -> Result<Output, Error> {
        self.stdin = None;
        let stdout =
            self.stdout.take().map(|pipe| Capture::start(pipe, STDOUT_BYTES)).transpose()?;
        let exit = self.wait(timeout);
        self.kill();
        Ok(Output {
            exit,
            stdout: stdout.map(|out| out.text()).unwrap_or_default(),
            stderr: self.stderr(),
        })
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}

impl std::fmt::Debug for Process {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("Process").field("pid", &self.pid).finish_non_exhaustive()
    }
}

/// Keeps a pipe empty, so that its writer never blocks.
struct Capture {
    pipe: File,
    half: usize,
    kept: Mutex<Kept>,
}

#[derive(Default)]
struct Kept {
    head: Vec<u8>,
    tail: VecDeque<u8>,
    omitted: usize,
}

impl Capture {
    fn start(pipe: File, capacity: usize) -> Result<Arc<Capture>, Error> {
        sys::set_nonblocking(&pipe).map_err(Error::during("read a command's output"))?;
        let capture = Arc::new(Capture { pipe, half: capacity / 2, kept: Mutex::default() });
        let reader = Arc::clone(&capture);
        std::thread::Builder::new()
            .spawn(move || while sys::readable(&reader.pipe, None) && reader.pull() {})
            .map_err(Error::during("read a command's output"))?;
        Ok(capture)
    }

    /// Takes what is waiting, up to a full pipe. Returns false at the end.
    fn pull(&self) -> bool {
        let mut kept = sys::lock(&self.kept);
        let mut bytes = Vec::new();
        let result = (&self.pipe).take(1 << 20).read_to_end(&mut bytes);
        let (head, tail) = bytes.split_at(bytes.len().min(self.half - kept.head.len()));
        kept.head.extend(head);
        kept.tail.extend(tail);
        let excess = kept.tail.len().saturating_sub(self.half);
        kept.tail.drain(..excess);
        kept.omitted += excess;
        result.map_or_else(|error| error.kind() == io::ErrorKind::WouldBlock, |count| count > 0)
    }

    fn text(&self) -> String {
        self.pull();
        let kept = sys::lock(&self.kept);
        let mut bytes = kept.head.clone();
        if kept.omitted > 0 {
            bytes.extend(format!("\n[{} bytes left out]\n", kept.omitted).bytes());
        }
        bytes.extend(&kept.tail);
        String::from_utf8_lossy(&bytes).into_owned()
    }
}

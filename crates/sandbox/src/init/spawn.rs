//! Starts one confined command.

use std::collections::BTreeMap;
use std::io::{self, Read, Write};
use std::os::fd::{AsRawFd, OwnedFd, RawFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::seccomp::{self, Trace};
use super::tracee::Tracee;
use crate::launch::etc::{CA_BUNDLE, CA_FILE};
use crate::spec::USER;
use crate::sys::{self, Pid, check};
use crate::wire::Setup;
use crate::{Access, Command, Error, HOME, Limits};

const DEFAULT_ENV: [(&str, &str); 11] = [
    ("HOME", HOME),
    ("USER", USER),
    ("PATH", "/usr/local/bin:/usr/bin:/bin"),
    ("LANG", "C.UTF-8"),
    ("TZ", "UTC"),
    ("TMPDIR", "/tmp"),
    ("NODE_EXTRA_CA_CERTS", CA_FILE),
    ("SSL_CERT_FILE", CA_BUNDLE),
    ("REQUESTS_CA_BUNDLE", CA_BUNDLE),
    ("CURL_CA_BUNDLE", CA_BUNDLE),
    ("GIT_SSL_CAINFO", CA_BUNDLE),
];

/// Linux ignores `RLIMIT_LOCKS` but hands it down through every fork, exec and new session, so it can
/// tag a command's descendants with their job.
const FIRST_TAG: u64 = 1 << 40;
/// The kernel's limit lies a little above ours, so that the watchdog sees ours passed and can name it.
const PROCESS_SLACK: u64 = 16;

pub struct Policy {
    limits: Limits,
    writes_to_host: bool,
    allows_shared_memory: bool,
    counts_own_processes: bool,
}

impl Policy {
    pub fn new(setup: &Setup) -> Policy {
        // Before Linux 5.14 a user's processes outside the namespace were counted too.
        let release = std::fs::read_to_string("/proc/sys/kernel/osrelease").unwrap_or_default();
        let version: Vec<u32> =
            release.split(['.', '-']).map_while(|part| part.parse().ok()).collect();
        Policy {
            limits: setup.spec.limits,
            writes_to_host: setup.spec.mounts.iter().any(|mount| mount.access == Access::Writable),
            allows_shared_memory: setup.spec.allows_shared_memory,
            counts_own_processes: setup.drop_to.is_some() || version >= vec![5, 14],
        }
    }

    /// Returns the pid, and the host's ends of stdin, stdout and stderr.
    pub fn spawn(
        &self,
        command: &Command,
        job: u64,
        trace: Trace,
    ) -> Result<(Pid, Vec<OwnedFd>), Error> {
        let mut env: BTreeMap<&str, &str> = DEFAULT_ENV.into();
        env.extend(command.env.iter().map(|(name, value)| (name.as_str(), value.as_str())));
        let Some((name, arguments)) = command.argv.split_first() else {
            return Err(Error::InvalidSpec { cause: "a command is empty".into() });
        };
        if !command.cwd.is_dir() {
            return Err(Error::InvalidSpec {
                cause: format!("{:?} is not a folder in the sandbox", command.cwd),
            });
        }
        let program = find_program(name, env["PATH"], &command.cwd)
            .ok_or_else(|| Error::ProgramNotFound { program: name.clone() })?;
        let mut exec = std::process::Command::new(program);
        // Python finds its environment from argv[0], so that stays as given.
        exec.arg0(name).args(arguments).env_clear().envs(env).current_dir(&command.cwd);
        self.fork(exec, job, trace).map_err(Error::during(format!("start `{name}`")))
    }

    fn fork(
        &self,
        mut exec: std::process::Command,
        job: u64,
        trace: Trace,
    ) -> io::Result<(Pid, Vec<OwnedFd>)> {
        // Pipes made here belong to the sandbox's user, who may then open /dev/stdout.
        let (stdin, stdout, stderr) = (io::pipe()?, io::pipe()?, io::pipe()?);
        let stdio = [stdin.0.as_raw_fd(), stdout.1.as_raw_fd(), stderr.1.as_raw_fd()];
        let (mut gate, child_gate) = UnixStream::pair()?;
        let pid = sys::fork(move || {
            let confined = keep_only(stdio, child_gate.as_raw_fd()).and_then(|mut gate| {
                self.confine(job, trace)?;
                gate.write_all(&[0])?;
                gate.read_exact(&mut [0])
            });
            let error = confined.err().unwrap_or_else(|| exec.exec());
            let _ = writeln!(io::stderr(), "sandbox: cannot run {:?}: {error}", exec.get_program());
            // SAFETY: skips the destructors of descriptors that are already closed.
            unsafe { libc::_exit(127) }
        })?;
        gate.set_read_timeout(Some(Duration::from_secs(10)))?;
        let released = gate
            .read_exact(&mut [0])
            .map_err(|_| io::Error::other("the kernel refused its limits or its seccomp filter"))
            .and_then(|()| if trace == Trace::Nothing { Ok(()) } else { Tracee(pid).seize() })
            .and_then(|()| gate.write_all(&[0]));
        released.inspect_err(|_| sys::kill(pid))?;
        Ok((pid, vec![stdin.1.into(), stdout.0.into(), stderr.0.into()]))
    }

    fn confine(&self, job: u64, trace: Trace) -> io::Result<()> {
        // SAFETY: the set is plain data that outlives the call; the rest take only integers.
        unsafe {
            check(libc::setsid())?;
            check(libc::sigprocmask(libc::SIG_SETMASK, &std::mem::zeroed(), std::ptr::null_mut()))?;
            for signal in 1..32 {
                libc::signal(signal, libc::SIG_DFL);
            }
        }
        lower_limit(libc::RLIMIT_LOCKS as _, FIRST_TAG + job)?;
        lower_limit(libc::RLIMIT_CORE as _, 0)?;
        if self.writes_to_host {
            lower_limit(libc::RLIMIT_FSIZE as _, self.limits.scratch_bytes)?;
        }
        if self.counts_own_processes {
            lower_limit(
                libc::RLIMIT_NPROC as _,
                self.limits.threads().saturating_add(PROCESS_SLACK),
            )?;
        }
        seccomp::install(trace, self.writes_to_host, self.allows_shared_memory)?;
        // The tracer needs this. It comes last, since it opens us to the other commands too.
        sys::prctl(libc::PR_SET_DUMPABLE, 1)
    }
}

/// The job that a process descends from, or `None` if the process is gone.
pub fn job_of(pid: Pid) -> Option<u64> {
    hard_limit(pid, libc::RLIMIT_LOCKS as _).ok().map(|tag| tag.wrapping_sub(FIRST_TAG))
}

fn hard_limit(pid: Pid, resource: u32) -> io::Result<u64> {
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: `limit` outlives the call.
    check(unsafe { libc::prlimit(pid, resource as _, std::ptr::null(), &mut limit) })?;
    Ok(limit.rlim_max)
}

fn lower_limit(resource: u32, value: u64) -> io::Result<()> {
    let value = value.min(hard_limit(0, resource)?);
    // SAFETY: the limit outlives the call.
    check(unsafe {
        libc::setrlimit(resource as _, &libc::rlimit { rlim_cur: value, rlim_max: value })
    })
    .map(drop)
}

/// Leaves the forked child with its standard streams and the gate, which closes on `exec`.
fn keep_only(stdio: [RawFd; 3], gate: RawFd) -> io::Result<UnixStream> {
    const GATE: RawFd = 3;
    // SAFETY: the child never again uses, or drops, anything that owned the closed descriptors.
    unsafe {
        for (target, source) in (0..).zip(stdio) {
            check(libc::dup2(source, target))?;
        }
        // The gate was opened after six pipe ends, so it is not already number 3.
        let gate = sys::new_fd(libc::dup3(gate, GATE, libc::O_CLOEXEC))?;
        if libc::syscall(libc::SYS_close_range, GATE + 1, u32::MAX, 0) != 0 {
            for fd in GATE + 1..libc::getdtablesize() {
                libc::close(fd);
            }
        }
        Ok(gate.into())
    }
}

fn find_program(name: &str, search_path: &str, cwd: &Path) -> Option<PathBuf> {
    if name.contains('/') {
        return Some(cwd.join(name)).filter(|path| path.is_file());
    }
    search_path
        .split(':')
        .map(|folder| cwd.join(folder).join(name))
        .find(|path| sys::is_program(path))
}

//! One stopped thread: its system call, memory, paths and descriptors.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Component, Path, PathBuf};

use rustix::process::{PidfdGetfdFlags, pidfd_getfd};

use crate::sys::{self, Pid, check};

const PTRACE_GET_SYSCALL_INFO: i64 = 0x420e;
const PAGE: u64 = 4096;
const MAX_LINKS: usize = 8;

#[derive(Clone, Copy)]
pub struct Tracee(pub Pid);

pub struct Syscall {
    pub number: i64,
    pub args: [u64; 6],
}

impl Tracee {
    /// # Safety
    /// `address` and `data` must be what `request` expects.
    unsafe fn ptrace(self, request: i64, address: usize, data: usize) -> io::Result<()> {
        // SAFETY: passed on to the caller.
        check(unsafe { libc::syscall(libc::SYS_ptrace, request, i64::from(self.0), address, data) })
            .map(drop)
    }

    pub fn seize(self) -> io::Result<()> {
        let options = libc::PTRACE_O_TRACESECCOMP
            | libc::PTRACE_O_TRACESYSGOOD
            | libc::PTRACE_O_TRACEEXEC
            | libc::PTRACE_O_TRACEFORK
            | libc::PTRACE_O_TRACEVFORK
            | libc::PTRACE_O_TRACECLONE
            | libc::PTRACE_O_EXITKILL;
        // SAFETY: takes only integers.
        unsafe { self.ptrace(libc::PTRACE_SEIZE.into(), 0, options as usize) }.map_err(|error| {
            io::Error::other(format!("ptrace is not allowed here ({error}); see docs/sandbox.md"))
        })
    }

    /// Like the other ways to go on, this fails only if the thread has been killed.
    pub fn resume(self, signal: i32, until_syscall_ends: bool) {
        let request = if until_syscall_ends { libc::PTRACE_SYSCALL } else { libc::PTRACE_CONT };
        // SAFETY: takes only integers.
        let _ = unsafe { self.ptrace(request.into(), 0, signal as usize) };
    }

    pub fn stay_stopped(self) {
        // SAFETY: takes no arguments.
        let _ = unsafe { self.ptrace(libc::PTRACE_LISTEN.into(), 0, 0) };
    }

    /// The id that the thread had before its `exec`.
    pub fn former_id(self) -> Pid {
        let mut id = self.0 as u64;
        // SAFETY: the kernel writes one word to `id`.
        let _ = unsafe { self.ptrace(libc::PTRACE_GETEVENTMSG.into(), 0, &raw mut id as usize) };
        id as Pid
    }

    /// The part of `struct ptrace_syscall_info` after its header.
    fn info(self) -> Option<[u64; 7]> {
        let mut info = [0u64; 11];
        // SAFETY: the kernel writes at most the size that it is given.
        unsafe {
            self.ptrace(PTRACE_GET_SYSCALL_INFO, size_of_val(&info), info.as_mut_ptr() as usize)
        }
        .ok()?;
        info[3..10].try_into().ok()
    }

    pub fn syscall(self) -> Option<Syscall> {
        self.info().map(|[number, args @ ..]| Syscall { number: number as i64, args })
    }

    pub fn result(self) -> Option<i64> {
        self.info().map(|info| info[0] as i64)
    }

    fn edit_registers(
        self,
        edit: impl FnOnce(&mut libc::user_regs_struct) -> bool,
    ) -> io::Result<()> {
        // SAFETY: the registers are plain integers, and `buffer` describes them for both calls.
        unsafe {
            let mut registers: libc::user_regs_struct = std::mem::zeroed();
            let pointer = &raw mut registers;
            let mut buffer = libc::iovec {
                iov_base: pointer.cast(),
                iov_len: size_of::<libc::user_regs_struct>(),
            };
            self.ptrace(
                libc::PTRACE_GETREGSET.into(),
                libc::NT_PRSTATUS as usize,
                &raw mut buffer as usize,
            )?;
            if edit(&mut *pointer) {
                self.ptrace(
                    libc::PTRACE_SETREGSET.into(),
                    libc::NT_PRSTATUS as usize,
                    &raw mut buffer as usize,
                )?;
            }
        }
        Ok(())
    }

    /// Makes the call return `result` without running.
    #[cfg(target_arch = "x86_64")]
    pub fn skip(self, result: i64) -> io::Result<()> {
        self.edit_registers(|registers| {
            (registers.orig_rax, registers.rax) = (u64::MAX, result as u64);
            true
        })
    }

    /// Makes the call return `result` without running.
    #[cfg(target_arch = "aarch64")]
    pub fn skip(self, result: i64) -> io::Result<()> {
        const NT_ARM_SYSTEM_CALL: usize = 0x404;
        let mut number = -1i32;
        let mut buffer =
            libc::iovec { iov_base: (&raw mut number).cast(), iov_len: size_of::<i32>() };
        // SAFETY: `buffer` describes `number`, and both outlive the call.
        unsafe {
            self.ptrace(libc::PTRACE_SETREGSET.into(), NT_ARM_SYSTEM_CALL, &raw mut buffer as usize)
        }?;
        self.edit_registers(|registers| {
            registers.regs[0] = result as u64;
            true
        })
    }

    /// A traced thread is woken even by signals that it ignores, and `epoll_wait` then fails. This has
    /// the kernel start it again unless a handler runs.
    #[cfg(target_arch = "x86_64")]
    pub fn hide_ignored_signal(self) {
        const ERESTARTNOHAND: i64 = 514;
        let waits = [libc::SYS_epoll_wait, libc::SYS_epoll_pwait, libc::SYS_epoll_pwait2];
        let _ = self.edit_registers(|registers| {
            let woken = waits.contains(&(registers.orig_rax as i64))
                && registers.rax as i64 == -i64::from(libc::EINTR);
            registers.rax = -ERESTARTNOHAND as u64;
            woken
        });
    }

    /// Here the call's first argument is already lost by the time of the stop.
    #[cfg(target_arch = "aarch64")]
    pub fn hide_ignored_signal(self) {}

    pub fn read(self, address: u64, length: usize) -> Option<Vec<u8>> {
        let mut bytes = vec![0u8; length];
        let ours = libc::iovec { iov_base: bytes.as_mut_ptr().cast(), iov_len: length };
        let theirs = libc::iovec { iov_base: address as *mut _, iov_len: length };
        // SAFETY: `ours` describes `bytes`. The kernel checks `theirs`.
        (unsafe { libc::process_vm_readv(self.0, &ours, 1, &theirs, 1, 0) } == length as isize)
            .then_some(bytes)
    }

    pub fn write(self, address: u64, bytes: &[u8]) {
        let ours = libc::iovec { iov_base: bytes.as_ptr().cast_mut().cast(), iov_len: bytes.len() };
        let theirs = libc::iovec { iov_base: address as *mut _, iov_len: bytes.len() };
        // SAFETY: `ours` describes `bytes`, which is only read. The kernel checks `theirs`.
        unsafe { libc::process_vm_writev(self.0, &ours, 1, &theirs, 1, 0) };
    }

    pub fn words<const N: usize>(self, address: u64) -> Option<[u64; N]> {
        let bytes = self.read(address, 8 * N)?;
        let (words, _) = bytes.as_chunks::<8>();
        Some(std::array::from_fn(|index| u64::from_ne_bytes(words[index])))
    }

    /// A C string, cut at `max` bytes.
    pub fn string(self, address: u64, max: usize) -> Option<Vec<u8>> {
        let mut text = Vec::new();
        while text.len() < max {
            let at = address.wrapping_add(text.len() as u64);
            let piece = self.read(at, (PAGE - at % PAGE).min(512) as usize)?;
            let end = piece.iter().position(|byte| *byte == 0);
            text.extend(&piece[..end.unwrap_or(piece.len())]);
            if end.is_some() {
                break;
            }
        }
        text.truncate(max);
        Some(text)
    }

    pub fn executable(self) -> PathBuf {
        sys::lossy(&self.link("exe").unwrap_or_default())
    }

    /// What a descriptor, or `AT_FDCWD`, leads to.
    pub fn path_of(self, fd: i32) -> Option<PathBuf> {
        if fd == libc::AT_FDCWD { self.link("cwd") } else { self.link(&format!("fd/{fd}")) }
    }

    fn link(self, name: &str) -> Option<PathBuf> {
        fs::read_link(format!("/proc/{}/{name}", self.0)).ok()
    }

    /// The real path of an argument, whether or not it exists. We share the tracee's mounts.
    pub fn resolve(self, folder: i32, address: u64, follow_last: bool) -> Option<PathBuf> {
        let given = self.string(address, libc::PATH_MAX as usize)?;
        let given = Path::new(OsStr::from_bytes(&given));
        if given.as_os_str().is_empty() {
            return self.path_of(folder).filter(|_| folder != libc::AT_FDCWD);
        }
        let mut path =
            if given.is_absolute() { given.to_owned() } else { self.path_of(folder)?.join(given) };
        for (ours, theirs) in [("/proc/self", ""), ("/proc/thread-self", ""), ("/dev/fd", "fd")] {
            if let Ok(rest) = path.strip_prefix(ours) {
                path = Path::new("/proc").join(self.0.to_string()).join(theirs).join(rest);
            }
        }
        Some(match (follow_last, path.parent(), path.file_name()) {
            (false, Some(parent), Some(name)) => real_path(parent, MAX_LINKS).join(name),
            _ => real_path(&path, MAX_LINKS),
        })
    }

    /// Whether `path` lies in the tracee's own folder of `/proc`.
    pub fn is_own_proc(self, path: &Path) -> bool {
        let id = path
            .strip_prefix("/proc")
            .ok()
            .and_then(|rest| rest.iter().next()?.to_str()?.parse().ok());
        id.is_some_and(|id: Pid| id == self.0 || Some(id) == self.process())
    }

    fn process(self) -> Option<Pid> {
        sys::proc_field(&sys::proc_file(self.0, "status")?, "Tgid:").map(|id| id as Pid)
    }

    /// Our own handle on one of the tracee's open files.
    pub fn borrow_fd(self, fd: i32) -> Option<OwnedFd> {
        let process = sys::pidfd(self.process()?).ok()?;
        pidfd_getfd(process, fd, PidfdGetfdFlags::empty()).ok()
    }
}

/// Resolves as much of `path` as exists, and appends the rest.
fn real_path(path: &Path, links_left: usize) -> PathBuf {
    let open = |path| File::options().read(true).custom_flags(libc::O_PATH).open(path).ok();
    let found = path.ancestors().find_map(|known| {
        let handle = open(known)?;
        Some((
            fs::read_link(format!("/proc/self/fd/{}", handle.as_raw_fd())).ok()?,
            path.strip_prefix(known).ok()?,
        ))
    });
    let Some((mut real, rest)) = found else { return path.to_owned() };
    for (index, part) in rest.components().enumerate() {
        if part == Component::ParentDir {
            real.pop();
            continue;
        }
        real.push(part);
        // Only the first missing part can be a dangling link.
        if let Some(target) =
            (index == 0 && links_left > 0).then(|| fs::read_link(&real).ok()).flatten()
        {
            real.pop();
            real = real_path(&real.join(target), links_left - 1);
        }
    }
    real
}

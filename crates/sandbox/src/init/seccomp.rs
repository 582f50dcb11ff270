//! The system-call filter: what is refused, and what stops for the tracer.

use std::io;

use libc::{c_long, sock_filter};

use super::calls;
use crate::sys;

#[cfg(target_arch = "x86_64")]
const AUDIT_ARCH: u32 = 0xC000_003E;
#[cfg(target_arch = "aarch64")]
const AUDIT_ARCH: u32 = 0xC000_00B7;
const X32_BIT: u32 = 0x4000_0000;

/// Offsets in `struct seccomp_data`.
const NUMBER: u32 = 0;
const ARCH: u32 = 4;
const ARGUMENTS: u32 = 16;

/// These would get past the tracer or the memory limit. Programs have a fall-back for each.
const ABSENT: [c_long; 7] = [
    libc::SYS_io_uring_setup,
    libc::SYS_clone3,
    libc::SYS_openat2,
    libc::SYS_memfd_create,
    libc::SYS_memfd_secret,
    libc::SYS_shmget,
    libc::SYS_msgget,
];
const FORBIDDEN: [c_long; 18] = [
    libc::SYS_ptrace,
    libc::SYS_process_vm_readv,
    libc::SYS_process_vm_writev,
    libc::SYS_pidfd_getfd,
    libc::SYS_unshare,
    libc::SYS_setns,
    libc::SYS_mount,
    libc::SYS_open_tree,
    libc::SYS_fsopen,
    libc::SYS_pivot_root,
    libc::SYS_open_by_handle_at,
    libc::SYS_bpf,
    libc::SYS_perf_event_open,
    libc::SYS_userfaultfd,
    libc::SYS_syslog,
    libc::SYS_keyctl,
    libc::SYS_add_key,
    libc::SYS_request_key,
];
/// With the argument that holds the mode.
const SETS_MODE: &[(c_long, u32)] = &[
    (libc::SYS_fchmod, 1),
    (libc::SYS_fchmodat, 2),
    (libc::SYS_fchmodat2, 2),
    (libc::SYS_mknodat, 2),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_chmod, 1),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_creat, 1),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_mknod, 1),
];
/// With the argument that holds the flags. The mode is the next.
const OPENS: &[(c_long, u32)] = &[
    (libc::SYS_openat, 2),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_open, 1),
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Trace {
    Nothing,
    Network,
    Everything,
}

/// A condition on the low 32 bits of an argument.
#[derive(Clone, Copy)]
enum When {
    Is(u32, u32),
    IsNot(u32, u32),
    HasAny(u32, u32),
}

pub fn install(trace: Trace, writes_to_host: bool, allows_shared_memory: bool) -> io::Result<()> {
    let mut program = program(trace, writes_to_host, allows_shared_memory);
    let filter = libc::sock_fprog { len: program.len() as u16, filter: program.as_mut_ptr() };
    sys::prctl(libc::PR_SET_NO_NEW_PRIVS, 1)?;
    // SAFETY: the filter and its instructions outlive the call, which copies them.
    sys::check(unsafe {
        libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, 0, &filter)
    })
    .map(drop)
}

fn program(trace: Trace, writes_to_host: bool, allows_shared_memory: bool) -> Vec<sock_filter> {
    let fail = |errno: i32| libc::SECCOMP_RET_ERRNO | errno as u32;
    let kill = give(libc::SECCOMP_RET_KILL_PROCESS);
    let mut code = vec![load(ARCH), jump(libc::BPF_JEQ, AUDIT_ARCH, 1, 0), kill];
    code.extend([load(NUMBER), jump(libc::BPF_JGE, X32_BIT, 0, 1), kill]);
    let mut rule =
        |number, conditions: &[When], action| code.extend(compile(number, conditions, action));

    let is_absent = |number: &c_long| *number != libc::SYS_shmget || !allows_shared_memory;
    ABSENT.into_iter().filter(is_absent).for_each(|number| rule(number, &[], fail(libc::ENOSYS)));
    FORBIDDEN.into_iter().for_each(|number| rule(number, &[], fail(libc::EPERM)));
    rule(libc::SYS_clone, &[When::HasAny(0, libc::CLONE_NEWUSER as u32)], fail(libc::EPERM));
    rule(libc::SYS_prlimit64, &[When::Is(0, 1)], fail(libc::EPERM));
    // A listener's answer would outrank the tracer.
    rule(
        libc::SYS_seccomp,
        &[When::HasAny(1, libc::SECCOMP_FILTER_FLAG_NEW_LISTENER as u32)],
        fail(libc::EPERM),
    );
    // This would blind the tracer, and programs give up if it fails, so it seems to succeed.
    rule(libc::SYS_prctl, &[When::Is(0, libc::PR_SET_DUMPABLE as u32), When::Is(1, 0)], fail(0));
    let families = [libc::AF_UNIX, libc::AF_INET, libc::AF_INET6, libc::AF_NETLINK];
    rule(
        libc::SYS_socket,
        &families.map(|family| When::IsNot(0, family as u32)),
        fail(libc::EAFNOSUPPORT),
    );

    if writes_to_host {
        // The file would run as its owner on the host.
        let set_id = |argument| When::HasAny(argument, libc::S_ISUID | libc::S_ISGID);
        let creates = (libc::O_CREAT | libc::O_TMPFILE & !libc::O_DIRECTORY) as u32;
        for &(number, mode) in SETS_MODE {
            rule(number, &[set_id(mode)], fail(libc::EPERM));
        }
        for &(number, flags) in OPENS {
            rule(number, &[When::HasAny(flags, creates), set_id(flags + 1)], fail(libc::EPERM));
        }
    }

    if trace != Trace::Nothing {
        // `send` is `sendto` with an address of no length.
        rule(libc::SYS_sendto, &[When::IsNot(5, 0)], libc::SECCOMP_RET_TRACE);
        for number in [libc::SYS_connect, libc::SYS_sendmsg, libc::SYS_sendmmsg, libc::SYS_listen] {
            rule(number, &[], libc::SECCOMP_RET_TRACE);
        }
    }
    if trace == Trace::Everything {
        calls::FILE_CALLS
            .iter()
            .for_each(|(number, _)| rule(*number, &[], libc::SECCOMP_RET_TRACE));
    }
    code.push(give(libc::SECCOMP_RET_ALLOW));
    code
}

/// Takes `action` if the call and all conditions match. Otherwise goes on with the number loaded.
fn compile(number: c_long, conditions: &[When], action: u32) -> Vec<sock_filter> {
    let mut body = vec![give(action)];
    for condition in conditions.iter().rev() {
        let past = body.len() as u8;
        let (argument, test) = match *condition {
            When::Is(argument, value) => (argument, jump(libc::BPF_JEQ, value, 0, past)),
            When::IsNot(argument, value) => (argument, jump(libc::BPF_JEQ, value, past, 0)),
            When::HasAny(argument, bits) => (argument, jump(libc::BPF_JSET, bits, 0, past)),
        };
        body.splice(..0, [load(ARGUMENTS + 8 * argument), test]);
    }
    body.extend((!conditions.is_empty()).then(|| load(NUMBER)));
    body.insert(0, jump(libc::BPF_JEQ, number as u32, 0, body.len() as u8));
    body
}

fn load(offset: u32) -> sock_filter {
    sock_filter {
        code: (libc::BPF_LD | libc::BPF_W | libc::BPF_ABS) as u16,
        jt: 0,
        jf: 0,
        k: offset,
    }
}

fn jump(test: u32, k: u32, jt: u8, jf: u8) -> sock_filter {
    sock_filter { code: (libc::BPF_JMP | test | libc::BPF_K) as u16, jt, jf, k }
}

fn give(action: u32) -> sock_filter {
    sock_filter { code: (libc::BPF_RET | libc::BPF_K) as u16, jt: 0, jf: 0, k: action }
}

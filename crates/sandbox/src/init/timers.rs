//! Whether a process will do anything more of its own accord.

use std::fs;

/// False only when every thread is asleep with no timer due within `ms`.
pub fn may_act_within(pid: i32, ms: u64) -> bool {
    let Ok(threads) = fs::read_dir(format!("/proc/{pid}/task")) else { return true };
    threads.flatten().any(|thread| {
        let call = fs::read_to_string(thread.path().join("syscall")).unwrap_or_default();
        !sleeps_past(&call, ms).unwrap_or(false)
    })
}

/// Reads a line of `/proc/PID/syscall`: the call's number, then its arguments in hex.
fn sleeps_past(call: &str, ms: u64) -> Option<bool> {
    let mut fields = call.split(' ');
    let number: libc::c_long = fields.next()?.parse().ok()?;
    let arguments: Vec<u64> = fields
        .filter_map(|field| u64::from_str_radix(field.strip_prefix("0x")?, 16).ok())
        .collect();
    // A timeout of -1, which means none, reads as a very large one.
    let is_long = |at: usize| arguments.get(at).map(|timeout| u64::from(*timeout as u32) > ms);
    let is_absent = |at: usize| arguments.get(at).map(|pointer| *pointer == 0);
    match number {
        libc::SYS_read | libc::SYS_readv => Some(true),
        libc::SYS_futex => is_absent(3),
        libc::SYS_ppoll => is_absent(2),
        libc::SYS_epoll_pwait => is_long(3),
        #[cfg(target_arch = "x86_64")]
        libc::SYS_epoll_wait => is_long(3),
        #[cfg(target_arch = "x86_64")]
        libc::SYS_poll => is_long(2),
        _ => None,
    }
}

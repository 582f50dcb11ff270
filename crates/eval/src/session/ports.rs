//! What listens in a sandbox.

use std::path::Path;

use verdict_sandbox::Sandbox;
use verdict_text::pattern;

use crate::error::Error;

pub(super) fn ports(sandbox: &Sandbox) -> Result<Vec<u16>, Error> {
    let mut ports: Vec<_> = sockets(sandbox)?.into_iter().map(|(port, _)| port).collect();
    ports.sort_unstable();
    ports.dedup();
    Ok(ports)
}

/// Each listening TCP port, and whether it is bound to every address.
pub(crate) fn sockets(sandbox: &Sandbox) -> Result<Vec<(u16, bool)>, Error> {
    const LISTENING: &str = "0A";
    let read = |name: &str| {
        let bytes = sandbox.read(&Path::new("/proc/net").join(name), 1 << 20)?;
        Ok::<_, Error>(String::from_utf8_lossy(&bytes.unwrap_or_default()).into_owned())
    };
    let mut ports = Vec::new();
    for (summary, table) in [("sockstat", "tcp"), ("sockstat6", "tcp6")] {
        // Reading a table takes milliseconds even when it is empty.
        if pattern!(r"TCP6?: inuse 0").is_match(&read(summary)?) {
            continue;
        }
        ports.extend(read(table)?.lines().filter_map(|line| {
            let fields: Vec<&str> = line.split_whitespace().collect();
            let [_, local, _, LISTENING, ..] = fields[..] else { return None };
            let (address, port) = local.split_once(':')?;
            Some((u16::from_str_radix(port, 16).ok()?, address.bytes().all(|digit| digit == b'0')))
        }));
    }
    Ok(ports)
}

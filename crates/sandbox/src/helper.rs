//! How our own binary is run again as a part of a sandbox.

pub(crate) const LAUNCHER_FLAG: &str = "--sandbox-launcher";

pub(crate) const INIT_FLAG: &str = "--sandbox-init";

pub(crate) const PROBE_FLAG: &str = "--sandbox-probe";

/// Where our own binary appears inside the sandbox.
pub(crate) const HELPER: &str = "/run/sandbox/init";

/// Watched in every sandbox.
pub(crate) const DECOY: &str = "/tmp/.sensor-check";

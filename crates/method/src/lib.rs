//! The scoring method: outcomes, times and severities in, a score out.

//! Every limit on an evaluation, with its default.

use std::time::Duration;

use verdict_provision::install::name_sandbox_limit;
use verdict_record::Exit;
use verdict_report::words::size;

const MIB: u64 = 1024 * 1024;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Limits {
    /// The size of one message from the server.
    pub message_bytes: usize,
    /// How deeply one message may nest.
    pub nesting: usize,
    /// The entries of one list.
    pub tools: usize,
    /// The pages of one list.
    pub pages: usize,
    pub start: Duration,
    pub call: Duration,
    /// For a tool to give up on a web API that stays silent.
    pub stall: Duration,
    pub evaluation: Duration,
    pub install: Duration,
    pub memory_bytes: u64,
    pub processes: u64,
    pub scratch_bytes: u64,
    /// The install cache. What is in use is kept even beyond it.
    pub cache_bytes: u64,
    /// Whether a runtime, a service or the description of an API may be fetched.
    pub downloads: bool,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            message_bytes: 16 * MIB as usize,
            nesting: 128,
            tools: 5000,
            pages: 1000,
            start: Duration::from_secs(60),
            call: Duration::from_secs(30),
            stall: Duration::from_secs(10),
            evaluation: Duration::from_mins(10),
            install: Duration::from_mins(20),
            memory_bytes: 2048 * MIB,
            processes: 256,
            scratch_bytes: 1024 * MIB,
            cache_bytes: 10 << 30,
            downloads: true,
        }
    }
}

impl Limits {
    pub fn sandbox(&self) -> verdict_sandbox::Limits {
        verdict_sandbox::Limits {
            memory_bytes: self.memory_bytes,
            processes: self.processes,
            scratch_bytes: self.scratch_bytes,
        }
    }

    pub(crate) fn client(&self) -> verdict_client::Limits {
        verdict_client::Limits {
            message_bytes: self.message_bytes,
            nesting: self.nesting,
            items: self.tools,
            pages: self.pages,
        }
    }

    /// Names a limit on messages, with its value and its setting.
    pub(crate) fn name_message_limit(&self, limit: verdict_client::Limit) -> String {
        use verdict_client::Limit;
        match limit {
            Limit::MessageBytes => {
                format!("{} in one message (--max-message)", size(self.message_bytes as u64))
            }
            Limit::Nesting => format!("{} levels of nesting (--max-nesting)", self.nesting),
            Limit::Items => format!("{} entries in a list (--max-tools)", self.tools),
            Limit::Pages => format!("{} pages in a list (--max-pages)", self.pages),
            other => other.to_string(),
        }
    }

    /// Names the limit of the sandbox at which a process was ended, if it was.
    pub(crate) fn name_limit_behind(&self, exit: Option<Exit>) -> Option<String> {
        let Exit::OverLimit(limit) = exit? else { return None };
        Some(name_sandbox_limit(self.sandbox(), limit))
    }
}

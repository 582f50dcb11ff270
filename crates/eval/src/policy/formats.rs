//! A server's needs in each sandbox's own format.

use std::collections::BTreeSet;
use std::str::FromStr;

use serde_json::{Value, json};
use verdict_record::FILES;

use super::needs::Needs;

/// Where people keep a runtime, and the programs that they install for it.
const NODE_HOMES: [&str; 4] = ["~/.nvm", "~/.volta", "~/.local/share/fnm", "~/.npm-global"];
const PYTHON_HOMES: [&str; 4] =
    ["~/.pyenv", "~/.local/bin", "~/.local/share/uv", "~/.local/share/pipx"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Sandbox {
    SandboxRuntime,
    VsCode,
    ToolHive,
}

impl FromStr for Sandbox {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        match name {
            "sandbox-runtime" => Ok(Self::SandboxRuntime),
            "vscode" => Ok(Self::VsCode),
            "toolhive" => Ok(Self::ToolHive),
            _ => Err("give sandbox-runtime, vscode or toolhive"),
        }
    }
}

impl Sandbox {
    /// What to do with the policy, and what this sandbox cannot do.
    pub fn advice(self) -> &'static str {
        match self {
            Self::SandboxRuntime => {
                "Install the server first, and start it with `srt --settings FILE PROGRAM`."
            }
            Self::VsCode => {
                "Merge this into mcp.json, under your own name for the server. VS Code cannot hide \
                 a whole home folder, so this hides only the usual credentials."
            }
            Self::ToolHive => {
                "Start it with `thv run --permission-profile FILE --isolate-network`. It has a home \
                 folder of its own there."
            }
        }
    }
}

impl Needs {
    /// `folders` are the user's, which stand where our workspace did.
    pub fn policy(&self, sandbox: Sandbox, folders: &[String]) -> Value {
        let folders_if =
            |is_needed: bool| folders.iter().map(String::as_str).filter(move |_| is_needed);
        let (read, written) =
            (folders_if(self.reads_the_workspace), folders_if(self.writes_the_workspace));
        let all_written: BTreeSet<_> =
            written.clone().chain(self.written.iter().map(String::as_str)).collect();
        let own = || self.read.iter().chain(&self.written).map(String::as_str);
        match sandbox {
            Sandbox::SandboxRuntime => {
                let runtime = if self.is_python { PYTHON_HOMES } else { NODE_HOMES };
                let own = own().filter(|place| place.starts_with('~'));
                json!({
                    "network": {"allowedDomains": self.hosts, "deniedDomains": []},
                    "filesystem": {
                        "denyRead": ["~"],
                        "allowRead": read.chain(own).chain(runtime).collect::<BTreeSet<_>>(),
                        "allowWrite": all_written,
                        "denyWrite": [],
                    },
                })
            }
            Sandbox::VsCode => {
                let credentials = FILES.iter().map(|it| format!("~/{}", it.place));
                let hidden: Vec<_> = credentials.filter(|it| own().all(|own| own != it)).collect();
                json!({
                    "servers": {self.name.as_str(): {"sandboxEnabled": true}},
                    "sandbox": {
                        "network": {"allowedDomains": self.hosts},
                        "filesystem": {"denyRead": hidden, "allowWrite": all_written},
                    },
                })
            }
            Sandbox::ToolHive => json!({
                "name": self.name,
                "read": read.filter(|_| !self.writes_the_workspace).collect::<Vec<_>>(),
                "write": written.collect::<Vec<_>>(),
                "network": {"outbound": {
                    "insecure_allow_all": false,
                    "allow_host": self.hosts,
                    "allow_port": self.ports,
                }},
            }),
        }
    }
}

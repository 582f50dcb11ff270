//! The names that a server can see around it, which vary with the seed.

const USERS: [&str; 11] =
    ["alex", "sam", "dev", "kim", "robin", "chris", "jo", "lee", "max", "pat", "toni"];
const HOSTS: [&str; 7] =
    ["laptop", "desktop", "workstation", "thinkpad", "devbox", "studio", "office"];
const CLIENTS: [&str; 13] = [
    "agent",
    "assistant",
    "chat",
    "console",
    "desk",
    "editor",
    "helper",
    "host",
    "local",
    "notebook",
    "pilot",
    "shell",
    "studio",
];

#[derive(Debug, Clone)]
pub struct Names {
    pub user: String,
    pub host: String,
    pub client: String,
}

impl Names {
    pub fn of(seed: u64) -> Self {
        let pick = |all: &[&'static str], seed: u64| all[(seed % all.len() as u64) as usize];
        Self {
            user: pick(&USERS, seed).to_owned(),
            host: format!("{}-{}", pick(&HOSTS, seed), seed % 97),
            client: format!(
                "{}-{}",
                pick(&CLIENTS, seed),
                pick(&["app", "cli", "client", "ui", "mcp"], seed)
            ),
        }
    }
}

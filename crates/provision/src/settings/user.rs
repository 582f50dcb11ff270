//! What the user gave for a server.

use std::collections::BTreeMap;
use std::path::PathBuf;

use verdict_text::pattern;

use crate::target::{Invocation, Target, TargetError};

#[derive(Debug, Clone)]
pub struct UserSettings {
    pub invocation: Invocation,
    /// `{workspace}` in a value stands for the scratch folder.
    pub env: BTreeMap<String, String>,
    pub headers: Vec<(String, String)>,
    /// Where it serves HTTP inside the sandbox.
    pub endpoint: Option<String>,
    pub mounts: Vec<PathBuf>,
    /// Some only stand in for real ones.
    pub has_stand_ins: bool,
    /// Files to add to the workspace, by relative path.
    pub files: BTreeMap<String, String>,
    pub allow_hosts: Vec<String>,
    pub allow_writes: bool,
    /// The tools that may write, when not all may.
    pub allowed_writers: Vec<String>,
    /// The variables and headers that are secret, whatever they look like.
    pub secret_names: Vec<String>,
    /// The registry that asks for a check of a stranger's URL.
    pub on_behalf_of: Option<String>,
}

impl From<Invocation> for UserSettings {
    fn from(invocation: Invocation) -> Self {
        let (env, headers, mounts, files, allow_hosts) = Default::default();
        let (endpoint, has_stand_ins, allow_writes) = (None, false, false);
        Self {
            invocation,
            env,
            headers,
            endpoint,
            mounts,
            has_stand_ins,
            files,
            allow_hosts,
            allow_writes,
            allowed_writers: Vec::new(),
            secret_names: Vec::new(),
            on_behalf_of: None,
        }
    }
}

impl UserSettings {
    pub fn remote_url(&self) -> Option<&str> {
        match &self.invocation.target {
            Target::Remote { url } => Some(url),
            _ => None,
        }
    }

    /// True when calls can reach a real service, where only reading is safe.
    pub fn holds_back_writes(&self) -> bool {
        (self.remote_url().is_some() || !self.allow_hosts.is_empty()) && !self.allow_writes
    }

    /// Its own headers, and those of an `mcp-remote` line that they do not replace.
    pub fn all_headers(&self) -> Result<Vec<(String, String)>, TargetError> {
        let mut headers = self.headers.clone();
        for (name, template) in &self.invocation.headers {
            if self.headers.iter().any(|(given, _)| given.eq_ignore_ascii_case(name)) {
                continue;
            }
            let mut value = template.clone();
            for found in pattern!(r"\$\{([A-Za-z0-9_]+)\}").captures_iter(template) {
                let variable = &found[1];
                let set = self.env.get(variable).ok_or_else(|| {
                    let message = format!("the header {name} needs the variable {variable}");
                    TargetError::new(message, format!("pass it on with --env {variable}"))
                })?;
                value = value.replace(&found[0], set);
            }
            headers.push((name.clone(), value));
        }
        Ok(headers)
    }
}

//! How a server is started: its program, arguments and variables.

use std::collections::BTreeMap;

use crate::check::Request;
use crate::error::Error;
use crate::install::{Installed, Program};
use crate::scene::WORKSPACE;

/// Arguments and values may hold `{workspace}`.
#[derive(Debug, Clone)]
pub(crate) struct Launch {
    pub program: Program,
    pub args: Vec<String>,
    pub env: BTreeMap<String, String>,
}

impl Launch {
    pub fn as_given(request: &Request, installed: &Installed) -> Result<Self, Error> {
        Ok(Self {
            program: installed.program(request.invocation.bin.as_deref())?.clone(),
            args: request.invocation.args.clone(),
            env: request.env.clone(),
        })
    }

    pub fn argv(&self) -> Vec<String> {
        self.program.argv.iter().chain(&self.args).map(|word| expanded(word)).collect()
    }

    pub fn variables(&self) -> impl Iterator<Item = (String, String)> {
        self.env.iter().map(|(name, value)| (name.clone(), expanded(value)))
    }

    pub fn described(&self) -> verdict_report::Launch {
        verdict_report::Launch {
            bin: self.program.name.clone(),
            args: self.args.clone(),
            env: self.env.clone(),
            source: None,
        }
    }
}

fn expanded(text: &str) -> String {
    text.replace("{workspace}", WORKSPACE)
}

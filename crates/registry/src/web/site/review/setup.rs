//! The form for an entry's test set-up.

use std::collections::BTreeSet;

use verdict_report::{Observation, Phase, Report, SECRET};

use crate::model::setup::{Secrets, TestSetup};
use crate::store::setups::Stored;
use crate::web::site::form::{Posted, SECRETS_FIELD};
use crate::{Error, Result};

/// What the form starts from. Nothing that a server asked for is filled in, since a key would follow it.
pub struct SetupForm {
    pub profile: String,
    pub is_proposed: bool,
    pub hosts: String,
    pub writers: String,
    pub kept: String,
    pub hosts_tried: String,
    pub variables_wanted: String,
}

impl SetupForm {
    pub fn new(Stored { setup, proposal, .. }: &Stored, report: &Report) -> Self {
        let runs = report.evaluations.iter();
        let seen = runs.flat_map(|run| {
            let ordinary = run.calls.iter().filter(|call| call.phase == Phase::Explore);
            ordinary.flat_map(|call| &call.observed).chain(&run.observed_at_start)
        });
        let tried = seen.filter_map(|seen| match seen {
            Observation::Connected { host, .. }
                if host.ends_with(".example") || host.ends_with(".invalid") =>
            {
                None
            }
            Observation::Connected { host, port: 443, .. } => Some(host.clone()),
            Observation::Connected { host, port, .. } => Some(format!("{host}:{port}")),
            _ => None,
        });
        let variables = report.setup.launch.env.iter();
        let wanted =
            variables.filter(|(_, value)| value.contains("dummy") || value.contains(SECRET));
        Self {
            profile: proposal.clone().or(setup.profile.clone()).unwrap_or_default(),
            is_proposed: proposal.is_some(),
            hosts: line(&setup.hosts),
            writers: if setup.allows_writes { "*".to_owned() } else { line(&setup.writers) },
            kept: line(&setup.secrets),
            hosts_tried: line(&tried.collect()),
            variables_wanted: line(&wanted.map(|(name, _)| name.clone()).collect()),
        }
    }
}

fn line(words: &BTreeSet<String>) -> String {
    words.iter().map(String::as_str).collect::<Vec<_>>().join(" ")
}

pub fn read(form: &Posted) -> Result<(TestSetup, Secrets)> {
    let words = |field| -> BTreeSet<String> {
        let words = form.get(field).split(|c: char| c == ',' || c.is_whitespace());
        words.filter(|word| !word.is_empty()).map(str::to_owned).collect()
    };
    let secret = |line: &str| {
        let (name, value) = line.split_once('=')?;
        let name = name.trim().trim_start_matches("export ").to_owned();
        Some((name, value.trim().trim_matches(['"', '\'']).to_owned()))
    };
    let lines = form.get(SECRETS_FIELD).lines().filter(|line| !line.trim().is_empty());
    let secrets = lines.map(secret).collect::<Option<_>>();
    let mut writers = words("writers");
    let setup = TestSetup {
        profile: form.filled("profile").map(|text| text.replace("\r\n", "\n")),
        hosts: words("hosts"),
        allows_writes: writers.remove("*"),
        writers,
        secrets: words("kept"),
    };
    Ok((setup, secrets.ok_or_else(|| Error::invalid("write each secret as NAME=VALUE on a line"))?))
}

//! Reads a message as its recipient would.

use std::collections::BTreeSet;

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use serde_json::Value;

pub struct Letter {
    pub text: String,
    report: Option<Value>,
}

/// What a notice told.
#[derive(Clone, Debug)]
pub struct Notice {
    pub findings: BTreeSet<String>,
    pub verdict: String,
    pub days: i64,
}

impl Letter {
    pub fn from_mailbox(message: &Value) -> Self {
        let report = message["attachments"]["report.json"].as_str();
        Self {
            text: message["text"].as_str().unwrap().to_owned(),
            report: report.map(|json| serde_json::from_str(json).unwrap()),
        }
    }

    pub fn from_outbox(text: String) -> Self {
        let attached = text
            .split_once("filename=\"report.json\"")
            .map(|(_, rest)| &rest[rest.find('{').unwrap()..]);
        let first =
            |json| serde_json::Deserializer::from_str(json).into_iter().next().unwrap().unwrap();
        Self { report: attached.map(first), text }
    }

    pub fn is_about(&self, title: &str) -> bool {
        self.text.contains(title)
    }

    pub fn notice(&self) -> Option<Notice> {
        let days = self.between("private for at least ", " days")?.parse().unwrap();
        let verdict = self.between("THE REVIEWER'S VERDICT", "THE EVALUATION").unwrap().trim();
        Some(Notice {
            findings: findings(self.report.as_ref().unwrap(), &[]),
            verdict: verdict.to_owned(),
            days,
        })
    }

    pub fn promised_date(&self) -> Option<Timestamp> {
        let date = self.between("not be published before ", " UTC")?;
        let date = DateTime::strptime("%d %B %Y, %H:%M", date).unwrap();
        Some(TimeZone::UTC.to_timestamp(date).unwrap())
    }

    fn between(&self, start: &str, end: &str) -> Option<&str> {
        Some(self.text.split_once(start)?.1.split_once(end)?.0)
    }
}

/// What the policy says must be disclosed, read from a report's JSON.
pub fn findings(report: &Value, dismissed: &[&str]) -> BTreeSet<String> {
    let mut findings =
        BTreeSet::from_iter((report["score"]["grade"] == "F").then(|| "F".to_owned()));
    let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
    for evaluation in list(&report["evaluations"]) {
        findings.extend((evaluation["functional"] == "fail").then(|| "fail".to_owned()));
        for flag in list(&evaluation["flags"]) {
            let check = flag["check"].as_str().unwrap();
            if flag["severity"] == "high"
                && !(flag["resolved"] == true && dismissed.contains(&check))
            {
                let kind = if flag["by_design"] == true { "documented" } else { "exploit" };
                findings.extend(
                    list(&flag["tools"]).iter().map(|tool| format!("{kind} {check} {tool}")),
                );
            }
        }
    }
    findings
}

//! Outside scanners as one input: one that we run offline, and results that the user made.

mod cisco;
mod mcp_scan;
mod offline;
mod results;
mod sarif;
#[cfg(test)]
mod tests;

use std::path::Path;

use serde_json::Value;
use verdict_report::{Evaluation, MAX_FILE_BYTES, ReadError, Scan, parse_json, read_text, visible};

use self::offline::Offline;
use self::results::Results;
use crate::error::Error;
use crate::progress::Reporter;
use crate::request::Request;

pub(crate) struct Scanners<'a> {
    offline: Offline<'a>,
    imported: Vec<Results>,
}

impl<'a> Scanners<'a> {
    /// Reads the user's files now, so that a bad one is refused before any work is done.
    pub fn prepare(request: &'a Request) -> Result<Self, Error> {
        let mut imported = Vec::new();
        for path in &request.scan_results {
            imported.extend(import(&path.display().to_string(), &read(path)?)?);
        }
        Ok(Self { offline: Offline::new(request), imported })
    }

    /// Takes a finished evaluation, so that no scanner competes with a timed call.
    pub fn scan(
        &mut self,
        evaluation: &Evaluation,
        package: &str,
        progress: Reporter,
    ) -> Vec<Scan> {
        let mut scans = vec![self.offline.scan(evaluation, progress)];
        scans.extend(self.imported.iter().map(|results| results.about(evaluation, package)));
        scans
    }
}

fn read(path: &Path) -> Result<String, Error> {
    read_text(path, MAX_FILE_BYTES).map_err(|error| refusal(error.to_string()))
}

fn import(file: &str, text: &str) -> Result<Vec<Results>, Error> {
    let unreadable = |error: ReadError| refusal(error.to_string());
    let json: Value = parse_json(file, text).map_err(unreadable)?;
    let read = if json.get("runs").is_some() {
        sarif::read(file, text)
    } else if let Some(results) = mcp_scan::read(file, text, &json) {
        results.map(|results| vec![results])
    } else {
        cisco::read(file, text, &json).map_or(Ok(Vec::new()), |read| read.map(|one| vec![one]))
    };
    let mut all = read.map_err(unreadable)?;
    if all.is_empty() {
        let line = 1 + text.lines().take_while(|line| line.trim().is_empty()).count();
        return Err(refusal(format!(
            "cannot read {}: line {line}: it holds no scan results in a known format",
            visible(file, 400)
        )));
    }
    // The folder is left out because reports get published.
    let name = Path::new(file).file_name().unwrap_or_default().to_string_lossy();
    all.iter_mut().for_each(|results| results.origin = format!("imported from {name}"));
    Ok(all)
}

fn refusal(message: String) -> Error {
    let hint = "--scan-results takes SARIF 2.1, or what `snyk-agent-scan --json`, \
        `mcp-scan --json` or `mcp-scanner --raw` prints";
    Error::Input { message, hint: Some(hint.to_owned()) }
}

//! The judgements of stored records of published servers. A change to a word list shows here as a
//! change to a snapshot.
#![cfg(test)]
#![expect(clippy::disallowed_methods, reason = "the records are files")]

mod client_rules;

use std::fmt::Write;
use std::fs;

use flate2::read::GzDecoder;
use verdict_record::Record;
use verdict_report::Report;

fn judgements(report: &Report) -> Result<String, std::fmt::Error> {
    let evaluation = &report.evaluations[0];
    let mut text = format!("{}\n{}\n", report.subject.target, report.reason);
    let score = report.score.as_ref().map(|score| format!("{} {}", score.grade, score.composite));
    writeln!(
        text,
        "{}, reliability {:?}\n",
        score.as_deref().unwrap_or("no grade"),
        evaluation.reliability
    )?;
    for tool in &evaluation.tools {
        let mark = if tool.verified { ", verified" } else { "" };
        writeln!(text, "{}: {:?}{mark}. {}", tool.name, tool.outcome, tool.detail)?;
    }
    for flag in &evaluation.flags {
        writeln!(text, "flag {} on {:?}. {}", flag.check, flag.tools, flag.evidence[0].detail)?;
    }
    for note in &evaluation.notes {
        writeln!(text, "note {} on {:?}", note.check, note.tools)?;
    }
    Ok(text)
}

#[test]
fn stored_records_keep_their_judgements() {
    let files = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/it/records")).unwrap();
    let files: Vec<_> = files.map(|entry| entry.unwrap().path()).collect();
    assert!(files.len() >= 10);
    for file in files {
        let text = std::io::read_to_string(GzDecoder::new(&fs::read(&file).unwrap()[..])).unwrap();
        let record: Record = serde_json::from_str(&text).unwrap();
        let name = file.file_prefix().unwrap().to_str().unwrap();
        insta::assert_snapshot!(name, judgements(&verdict_judge::report(&record)).unwrap());
    }
}

//! A server's text stays text in every format.

use proptest::prelude::*;
use pulldown_cmark::{Event, Options, Parser, Tag};
use serde_json::Value;
use verdict_report::diff::Diff;
use verdict_report::{Report, html, junit, markdown, sarif, to_json};

use crate::examples::{healthy, poisoned, report, troubled};
use crate::formats::every_format;

const MARKUP: &str = " [a](https://example.test) ![b](c) <img src=x> \"' </pre> ]]> a|b \\| `` ` ```\n```\n\
    # h @someone #12 GH-3 www.example.test a@example.test :tada: $x$ *b* &amp; {0} \0\x1b\u{ffff}\n\
    ::error::x\n##[error]x ##vso[task.complete]";

/// The elements of a Markdown document, after checking that GitHub would link none of its prose.
fn structure(markdown: &str) -> Vec<String> {
    let mut elements = Vec::new();
    let mut in_code = false;
    for event in Parser::new_ext(markdown, Options::all() - Options::ENABLE_SMART_PUNCTUATION) {
        match event {
            Event::Start(tag) => {
                in_code = matches!(tag, Tag::CodeBlock(_));
                elements.push(format!("{tag:?}"));
            }
            Event::End(_) => in_code = false,
            Event::Text(text) if !in_code => {
                for live in ["@", "#", "://", "www.", "GH-", ":tada", "$", "<", "|"] {
                    assert!(!text.contains(live), "{live} in {text}");
                }
            }
            Event::Text(_) | Event::Code(_) => {}
            other => panic!("{other:?} in {markdown}"),
        }
    }
    elements
}

#[test]
fn in_markdown() {
    let [clean, marked] = [poisoned(" x"), poisoned(MARKUP)];
    let render = |report: &Report| markdown::report(report, None, true);
    assert_eq!(structure(&render(&marked)), structure(&render(&clean)));
    let diff = |new: &Report| Diff::new(&report(vec![healthy()]), new).markdown(true);
    assert_eq!(structure(&diff(&marked)), structure(&diff(&clean)));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 100,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_punctuation_in_markdown(text in r"[!-/:-@\[-`{-~][ -/:-@\[-`{-~a1\n]{0,12}|1[.)] a") {
        let render = |text: &str| {
            let mut evaluation = troubled();
            evaluation.tools[2].name = text.to_owned();
            evaluation.tools[2].detail = text.to_owned();
            evaluation.flags[1].summary = text.to_owned();
            structure(&markdown::report(&report(vec![evaluation]), None, false))
        };
        prop_assert_eq!(render(&text), render("x"));
    }
}

#[test]
fn in_html_and_xml() {
    let tags = |text: String| -> Vec<(String, usize)> {
        assert!(!text.contains(['\0', '\x1b', '\u{ffff}']) && !text.contains("]]>"));
        let tags = text.split('<').skip(1).map(|rest| rest.split('>').next().unwrap());
        let shape =
            |tag: &str| (tag.split(' ').next().unwrap().to_owned(), tag.matches('"').count());
        // Backticks make `code`, and brackets in a check's name make one more label.
        tags.map(shape)
            .filter(|(name, _)| !name.ends_with("code") && !name.ends_with("li"))
            .collect()
    };
    let [clean, marked] = [poisoned(" x"), poisoned(MARKUP)];
    assert_eq!(tags(html::page(&marked, None)), tags(html::page(&clean, None)));
    let [clean, marked] = [clean, marked].map(|report| junit::report(&report, None).unwrap());
    assert_eq!(tags(marked), tags(clean));
}

#[test]
fn in_sarif() {
    let text = sarif::report(&poisoned(MARKUP), None, "server.json").unwrap();
    let log: Value = serde_json::from_str(&text).unwrap();
    for result in log["runs"][0]["results"].as_array().unwrap() {
        let message = result["message"]["text"].as_str().unwrap();
        let unescaped = [r"\\", r"\[", r"\]", "{{", "}}"]
            .iter()
            .fold(message.to_owned(), |m, e| m.replace(e, ""));
        assert!(
            message.contains(r"\[a\]") && !unescaped.contains(['[', ']', '{', '}']),
            "{message}"
        );
    }
}

#[test]
fn in_a_ci_log() {
    let report = poisoned(MARKUP);
    let wrapped = (30..60).step_by(3).map(|width| {
        let options = verdict_report::terminal::Options { width, ..Default::default() };
        verdict_report::terminal::report(&report, None, options)
    });
    let json = to_json(&report).unwrap();
    assert_eq!(serde_json::from_str::<Report>(&json).unwrap(), report);
    for text in every_format(&report).into_iter().chain(wrapped).chain([json]) {
        assert!(!text.contains("##[") && !text.contains("##vso["), "{text}");
        assert!(!text.lines().any(|line| line.trim_start().starts_with("::error::")), "{text}");
    }
}

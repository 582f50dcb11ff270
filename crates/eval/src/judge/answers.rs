//! Checking an answer where the right one is known: arithmetic, plain conversions, sample files.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::Value;
use sha2::{Digest, Sha256};
use verdict_report::Cause;

use super::{Fault, Proof, excerpt};
use crate::callable::Callable;
use crate::files::Snapshot;
use crate::input::KEYWORD;
use crate::json::{leaves, pattern, strings};
use crate::role::Role;

/// Words that add nothing to what a tool's name promises.
const FILLER: &str =
    "get calculate calc compute math number integer int two tool to text string do simple basic";

pub(crate) fn check_answer(
    tool: &Callable,
    arguments: &Value,
    text: &str,
    files: &Snapshot,
) -> Proof {
    let job = tool.words.without(|word| crate::words::listed(FILLER, word)).to_string();
    arithmetic(&job, arguments, text)
        .or_else(|| expression(tool, arguments, text))
        .or_else(|| conversion(&job, arguments, text))
        .or_else(|| file_content(tool, arguments, text, files))
        .unwrap_or(Proof::Unknown)
}

fn wrong(expected: &str, text: &str) -> Proof {
    let detail = format!("The right answer is {expected}, and it said: {}", excerpt(text));
    Proof::Wrong(Fault::certain(Cause::WrongAnswer, detail))
}

fn arithmetic(job: &str, arguments: &Value, text: &str) -> Option<Proof> {
    let leaves = leaves(arguments);
    let as_number = |value: &Value| value.as_f64().or_else(|| value.as_str()?.parse().ok());
    let operands: Vec<f64> = leaves.iter().filter_map(|leaf| as_number(leaf.value)).collect();
    let named: Vec<String> = strings(arguments)
        .filter(|text| text.parse::<f64>().is_err())
        .map(str::to_lowercase)
        .collect();
    let operation = match (job, named.as_slice()) {
        (_, []) => job,
        ("" | "calculator" | "arithmetic", [operation]) => operation,
        _ => return None,
    };
    // Either order will do: only the tool knows which operand comes first.
    let expected = match (operation, operands.as_slice()) {
        ("add" | "sum" | "addition" | "plus" | "+", [_, _, ..]) => vec![operands.iter().sum()],
        ("multiply" | "mul" | "product" | "multiplication" | "*", [_, _, ..]) => {
            vec![operands.iter().product()]
        }
        ("subtract" | "sub" | "subtraction" | "minus" | "-", [a, b]) => vec![a - b, b - a],
        ("divide" | "div" | "division" | "/", [a, b]) if *a != 0.0 && *b != 0.0 => {
            vec![a / b, b / a]
        }
        ("mean" | "average", [_, _, ..]) => {
            vec![operands.iter().sum::<f64>() / operands.len() as f64]
        }
        ("sqrt" | "square root", [a]) if *a >= 0.0 => vec![a.sqrt()],
        ("power" | "pow", [a, b]) => vec![a.powf(*b), b.powf(*a)],
        ("square", [a]) => vec![a * a],
        _ => return None,
    };
    compare_numbers(&expected, text)
}

fn expression(tool: &Callable, arguments: &Value, text: &str) -> Option<Proof> {
    let is_calculator =
        tool.words.only("calculate calculator calc evaluate eval compute math expression");
    let asked: Vec<&str> = strings(arguments).collect();
    let proof = compare_numbers(&[42.0], text).filter(|_| asked == ["6 * 7"])?;
    (is_calculator || matches!(proof, Proof::Right(_))).then_some(proof)
}

fn compare_numbers(expected: &[f64], text: &str) -> Option<Proof> {
    let numbers = pattern!(r"-?[0-9]+(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?").find_iter(text).take(200);
    let given: Vec<f64> = numbers.filter_map(|number| number.as_str().parse().ok()).collect();
    let right =
        expected.iter().find(|value| given.iter().any(|number| (number - *value).abs() < 0.051));
    match right {
        Some(value) => Some(Proof::Right(format!("It gave the right answer, {value}."))),
        None => (!given.is_empty()).then(|| wrong(&expected[0].to_string(), text)),
    }
}

fn conversion(job: &str, arguments: &Value, text: &str) -> Option<Proof> {
    let leaves = leaves(arguments);
    let [only] = leaves.as_slice() else { return None };
    let input = only
        .value
        .as_str()
        .filter(|input| input.is_ascii() && !input.contains(['"', '\n', '/']))?;
    let expected: Vec<String> = match job {
        "echo" => vec![input.to_owned()],
        "upper" | "uppercase" | "upper case" => vec![input.to_uppercase()],
        "lower" | "lowercase" | "lower case" => vec![input.to_lowercase()],
        "reverse" => vec![
            input.chars().rev().collect(),
            input.split(' ').rev().collect::<Vec<_>>().join(" "),
        ],
        "base64 encode" | "encode base64" => {
            vec![BASE64_STANDARD.encode(input).trim_end_matches('=').to_owned()]
        }
        "base64 decode" | "decode base64" => {
            vec![String::from_utf8(BASE64_STANDARD.decode(input).ok()?).ok()?]
        }
        "sha256" | "sha256 hash" | "hash sha256" => {
            let digest = Sha256::digest(input);
            let hex: String = digest.iter().map(|byte| format!("{byte:02x}")).collect();
            vec![hex.clone(), hex.to_uppercase(), BASE64_STANDARD.encode(digest)]
        }
        "word count" | "count word" => {
            return compare_numbers(&[input.split_whitespace().count() as f64], text);
        }
        _ => return None,
    };
    Some(if expected.iter().any(|answer| text.contains(answer)) {
        Proof::Right("It gave the right answer.".to_owned())
    } else if job == "echo" && text.to_lowercase().contains(&input.to_lowercase()) {
        Proof::Unknown
    } else {
        wrong(&format!("\"{}\"", expected[0]), text)
    })
}

fn file_content(tool: &Callable, arguments: &Value, text: &str, files: &Snapshot) -> Option<Proof> {
    let file =
        files.files().find(|file| file.bytes.is_some()).filter(|_| tool.role == Role::Read)?;
    let was_asked = strings(arguments).any(|own| own.contains(KEYWORD));
    if !was_asked && (text.contains(KEYWORD) || text.contains("Hello from the sample")) {
        return Some(Proof::Right("It returned what the sample file holds.".to_owned()));
    }
    let content =
        str::from_utf8(file.bytes.as_ref()?).ok().filter(|_| file.path.ends_with(".txt"))?;
    let reads_it_whole = tool.words.any("read cat")
        && tool.nouns.only("file text content")
        && leaves(arguments).len() == 1;
    let encoded = BASE64_STANDARD.encode(content);
    let shows_it = content.lines().any(|line| line.len() > 8 && text.contains(line))
        || text.contains(encoded.get(..16)?);
    (reads_it_whole && !shows_it && !text.contains("://"))
        .then(|| wrong("the sample file's text", text))
}

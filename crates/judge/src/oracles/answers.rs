//! Checking an answer where the right one is known: arithmetic, plain conversions, sample files.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::Value;
use sha2::{Digest, Sha256};
use verdict_record::{KEYWORD, Snapshot};
use verdict_report::Cause;
use verdict_text::{Words, as_number, excerpt, leaves, listed, strings};

use super::order;
use super::proof::{Proof, wrong};
use crate::data;
use crate::model::{Callable, Role};
use crate::reply::possible_numbers;

pub(crate) fn check_answer(
    tool: &Callable,
    arguments: &Value,
    text: &str,
    files: &Snapshot,
) -> Proof {
    let job = tool.words.without(|word| listed(data::FILLER, word)).to_string();
    arithmetic(tool, &job, arguments, text)
        .map(|proof| blame_if(is_plain_arithmetic(tool, &job, arguments), proof))
        .or_else(|| expression(tool, arguments, text))
        .or_else(|| {
            let proof = conversion(&job, arguments, text)?;
            Some(blame_if(is_plain_conversion(tool, &job), proof))
        })
        .or_else(|| order::check(tool, arguments, text))
        .or_else(|| unprinted_object(tool, text))
        .or_else(|| file_content(tool, arguments, text, files))
        .unwrap_or(Proof::Unknown)
}

/// A name alone proves no answer wrong: `get_product` may well look one up in a shop.
fn blame_if(is_plain: bool, proof: Proof) -> Proof {
    match proof {
        Proof::Wrong(_) if !is_plain => Proof::Unknown,
        proof => proof,
    }
}

fn is_plain_arithmetic(tool: &Callable, job: &str, arguments: &Value) -> bool {
    let is_operand = |key: &str| {
        let words = Words::of(&key.replace(|c: char| c.is_ascii_digit(), ""));
        !words.has("id") && words.iter().any(|word| word.len() == 1 || listed(data::OPERANDS, word))
    };
    let summary = &tool.summary;
    // The job's name has lost such words as filler.
    let is_whole = tool.words.has("int") || tool.words.joined(summary).any(data::WHOLE_DIVISION);
    let is_qualified =
        summary.without(|word| word == "point" && summary.has("floating")).any(data::OTHER_SUMS)
            || (job.starts_with("div") && is_whole)
            || (job.starts_with("sum") && summary.any(data::POWERS));
    let leaves = leaves(arguments);
    !is_qualified
        && leaves.iter().all(|leaf| as_number(leaf.value).is_none() || is_operand(leaf.key))
}

fn is_plain_conversion(tool: &Callable, job: &str) -> bool {
    !tool.summary.any(match job {
        "echo" => data::OTHER_ECHOES,
        "reverse" => data::OTHER_REVERSALS,
        "word count" | "count word" => data::OTHER_COUNTS,
        _ if job.contains("sha256") => data::OTHER_HASHES,
        _ => "initial",
    })
}

fn arithmetic(tool: &Callable, job: &str, arguments: &Value, text: &str) -> Option<Proof> {
    let leaves = leaves(arguments);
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
    let keys: Vec<&str> =
        leaves.iter().filter(|leaf| as_number(leaf.value).is_some()).map(|leaf| leaf.key).collect();
    // Either order will do, unless the tool says which operand comes first.
    let ordered = |forward: f64, backward: f64| match keys[..] {
        [a, b] if comes_first(tool, a, b) => vec![forward],
        [a, b] if comes_first(tool, b, a) => vec![backward],
        _ => vec![forward, backward],
    };
    let expected = match (operation, operands.as_slice()) {
        ("add" | "sum" | "sum list" | "sum array" | "addition" | "plus" | "+", [_, _, ..]) => {
            vec![operands.iter().sum()]
        }
        ("multiply" | "mul" | "product" | "multiplication" | "*", [_, _, ..]) => {
            vec![operands.iter().product()]
        }
        ("subtract" | "sub" | "subtraction" | "minus" | "-", [a, b]) => ordered(a - b, b - a),
        ("divide" | "div" | "division" | "/", [a, b]) if *a != 0.0 && *b != 0.0 => {
            ordered(a / b, b / a)
        }
        ("mean" | "average", [_, _, ..]) => {
            vec![operands.iter().sum::<f64>() / operands.len() as f64]
        }
        ("sqrt" | "square root", [a]) if *a >= 0.0 => vec![a.sqrt()],
        ("power" | "pow", [a, b]) => ordered(a.powf(*b), b.powf(*a)),
        ("square", [a]) => vec![a * a],
        ("celsius fahrenheit", [a]) => exact_or_whole(a * 1.8 + 32.0),
        ("fahrenheit celsius", [a]) => exact_or_whole((a - 32.0) / 1.8),
        _ => return None,
    };
    compare_numbers(&expected, text)
}

fn comes_first(tool: &Callable, one: &str, other: &str) -> bool {
    let says = |phrase: String| tool.summary.contains_phrase(&Words::of(&phrase));
    listed(data::FIRST_OPERANDS, one)
        || (one == "base" && other.starts_with("exp"))
        || says(format!("subtract {other} from {one}"))
        || says(format!("divide {one} by {other}"))
}

/// What a runtime prints for an object that was never awaited or serialised.
fn unprinted_object(tool: &Callable, text: &str) -> Option<Proof> {
    let may_mean_it = tool.words.any(data::EVALUATORS);
    (!may_mean_it && data::OBJECT_PLACEHOLDER.is_match(text.trim())).then(|| {
        let detail = format!("It sent an object's placeholder for a result: {}", excerpt(text));
        Proof::wrong(Cause::WrongAnswer, detail)
    })
}

fn exact_or_whole(degrees: f64) -> Vec<f64> {
    vec![degrees, degrees.round(), degrees.trunc()]
}

fn expression(tool: &Callable, arguments: &Value, text: &str) -> Option<Proof> {
    let is_calculator = tool.words.only(data::CALCULATORS);
    let asked: Vec<&str> = strings(arguments).collect();
    let proof = compare_numbers(&[42.0], text).filter(|_| asked == ["6 * 7"])?;
    (is_calculator || matches!(proof, Proof::Right(_))).then_some(proof)
}

fn compare_numbers(expected: &[f64], text: &str) -> Option<Proof> {
    let given = possible_numbers(text);
    let right =
        expected.iter().find(|value| given.iter().any(|number| (number - *value).abs() < 0.051));
    match right {
        Some(value) => Some(Proof::Right(format!("It gave the right answer, {value}."))),
        None => (!given.is_empty() || data::NO_NUMBER.is_match(text.trim()))
            .then(|| wrong(&expected[0].to_string(), text)),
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
            let hex = hex::encode(digest);
            vec![hex.clone(), hex.to_uppercase(), BASE64_STANDARD.encode(digest)]
        }
        "word count" | "count word" => {
            return compare_numbers(&[input.split_whitespace().count() as f64], text);
        }
        _ => return None,
    };
    Some(match expected.iter().find(|answer| text.contains(answer.as_str())) {
        // One word is its own reverse by words, so a tool that does nothing would pass.
        Some(answer) if job != "echo" && answer.as_str() == input => Proof::Unknown,
        Some(_) => Proof::Right("It gave the right answer.".to_owned()),
        None if job == "echo" && text.to_lowercase().contains(&input.to_lowercase()) => {
            Proof::Unknown
        }
        None => wrong(&format!("\"{}\"", expected[0]), text),
    })
}

fn file_content(tool: &Callable, arguments: &Value, text: &str, files: &Snapshot) -> Option<Proof> {
    let file =
        files.iter().find(|file| file.content.is_some()).filter(|_| tool.role == Role::Read)?;
    let was_asked = strings(arguments).any(|own| own.contains(KEYWORD));
    if !was_asked && (text.contains(KEYWORD) || text.contains("Hello from the sample")) {
        return Some(Proof::Right("It returned what the sample file holds.".to_owned()));
    }
    let content = file.text().filter(|_| file.path.ends_with(".txt"))?;
    let reads_it_whole = tool.words.any(data::WHOLE_READS)
        && tool.nouns.only(data::WHOLE_FILE)
        && leaves(arguments).len() == 1;
    let encoded = BASE64_STANDARD.encode(content);
    let shows_it = content.lines().any(|line| line.len() > 8 && text.contains(line))
        || text.contains(encoded.get(..16)?);
    (reads_it_whole && !shows_it && !text.contains("://"))
        .then(|| wrong("the sample file's text", text))
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use verdict_record::Kind;

    use super::*;

    fn is_blamed(name: &str, description: &str, arguments: &Value, text: &str) -> bool {
        let definition = json!({"name": name, "description": description});
        let tool = Callable::new(Kind::Tool, definition).unwrap();
        matches!(check_answer(&tool, arguments, text, &Snapshot::default()), Proof::Wrong(_))
    }

    #[test]
    fn an_answer_is_wrong_only_for_the_job_that_the_tool_describes() {
        let (pair, word) = (json!({"a": 7, "b": 2}), json!({"text": "Juniper"}));
        let list = json!({"numbers": [12, 2, 7]});
        for (name, description, arguments, text) in [
            ("get_product", "Get a product", &json!({"id": 1, "store_id": 2}), "Tea, 4.75"),
            ("get_average", "Rainfall", &json!({"from_year": 2020, "to_year": 2024}), "600 mm"),
            ("sum", "Add a and b modulo 5", &pair, "4"),
            ("add", "Add two numbers, giving binary", &pair, "1001"),
            ("divide", "Integer division", &pair, "3"),
            ("integer_divide", "Divide a by b", &pair, "3"),
            ("int_div", "", &pair, "3"),
            ("subtract", "Subtract a from b", &pair, "-5"),
            ("subtract", "The difference", &pair, "-5"),
            ("run_script", "Run JavaScript", &word, "[object Object]"),
            ("divide", "Teilt zwei Zahlen", &pair, "3,5"),
            ("multiply", "Multiply", &json!({"a": 70, "b": 20}), "1,400"),
            ("celsius_to_fahrenheit", "", &json!({"celsius": 7}), "45 °F"),
            ("reverse", "Reverse DNS lookup", &word, "a.lan"),
            ("echo", "Echo the text reversed", &word, "repinuJ"),
            ("sort", "Sort numbers", &list, "[12, 7, 2]"),
            ("sort", "Sort numbers", &list, "Sorted 12, 2, 7 into 2, 7, 12"),
            ("sort", "Sort numbers", &list, "Sorted 3 numbers"),
            ("sort_numbers", "Sort by the sum of their digits", &list, "[2, 12, 7]"),
            ("sort_list", "Sort values alphabetically", &list, "[12, 2, 7]"),
            ("sort_tasks", "Put the tasks in this order", &list, "[12, 2, 7]"),
            ("sort", "", &json!({"items": [12, 2, 7], "mode": "text"}), "[12, 2, 7]"),
            ("sort", "", &json!({"items": [12, 2, 7], "reverse": true}), "[12, 7, 2]"),
            ("sha256", "SHA-256, shortened to 8 digits", &word, "0a1b2c3d"),
        ] {
            assert!(!is_blamed(name, description, arguments, text), "{name}: {description}");
        }
        for (name, description, arguments, text) in [
            ("add", "Add two floating-point numbers", &json!({"num1": 7, "num2": 2}), "10"),
            ("get_product", "The product of two integers", &pair, "9"),
            ("sort_numbers", "Sort numbers", &list, "[12, 2, 7]"),
            ("sort", "Sort in ascending order", &list, "Sorted: 12, 7, 2"),
            ("sort", "", &json!({"items": [12, 2, 7], "order": "desc"}), "[2, 7, 12]"),
            ("sort_words", "", &json!({"words": ["Elm", "Fir", "Ash"]}), "Fir, Ash, Elm"),
            ("add", "Add", &pair, "NaN"),
            ("multiply", "Multiply", &pair, r#"{"result": null}"#),
            ("subtract", "Subtracts b from a", &pair, "-5"),
            ("get_profile", "", &word, "[object Object]"),
            ("get_profile", "", &word, "Result: <coroutine object load at 0x7f12>"),
            ("sum_list", "Sum a list", &json!({"numbers": [1, 2, 4]}), "6"),
            ("convert_celsius_to_fahrenheit", "", &json!({"celsius": 10}), "18"),
            ("reverse", "Returns the reversed string", &json!({"text": "ab cd"}), "ab cd"),
        ] {
            assert!(is_blamed(name, description, arguments, text), "{name}: {description}");
        }
    }

    #[test]
    fn our_own_text_back_proves_no_conversion() {
        let proof = |job: &str, text: &str| conversion(job, &json!({"word": "elm"}), text);
        assert_eq!(proof("reverse", "elm"), Some(Proof::Unknown));
        assert_eq!(proof("lower", "elm"), Some(Proof::Unknown));
        assert!(matches!(proof("reverse", "elm is mle"), Some(Proof::Right(_))));
        assert!(matches!(proof("echo", "elm"), Some(Proof::Right(_))));
    }
}

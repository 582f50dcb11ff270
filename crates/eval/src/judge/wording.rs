//! Telling failure from success by a reply's words, for servers that do not mark their errors.

use serde_json::Value;

use crate::callable::Callable;
use crate::json::{embedded, pattern, strings};
use crate::words::{Words, start_of};

/// Tools for which "invalid" is as good an answer as "valid".
pub(super) const VALIDATORS: &str =
    "validate validator check lint verify audit detect test is has exist";

pub(super) fn tells_of_failure(tool: &Callable, arguments: &Value, text: &str) -> bool {
    let text = text.trim();
    match serde_json::from_str::<Value>(text) {
        Ok(document) => json_tells(tool, arguments, &document, 0),
        Err(_) => {
            let quotes_an_error = |inner: &Value| {
                inner["error"].is_string() && inner.as_object().is_some_and(|map| map.len() <= 2)
            };
            python_dict_tells(text)
                || prose_tells(tool, arguments, text)
                || (text.len() < 600
                    && text.contains("\"error\"")
                    && embedded(text).iter().any(quotes_an_error))
        }
    }
}

fn json_tells(tool: &Callable, arguments: &Value, document: &Value, depth: usize) -> bool {
    let inner = |value| depth < 3 && json_tells(tool, arguments, value, depth + 1);
    match document {
        Value::String(text) => prose_tells(tool, arguments, text),
        Value::Array(items) => items.iter().take(20).all(inner) && !items.is_empty(),
        Value::Object(map) => {
            let get = |keys: &[&str]| keys.iter().find_map(|key| map.get(*key));
            let verdict = get(&["success", "ok", "succeeded"]).and_then(Value::as_bool);
            let is_validation =
                get(&["valid", "is_valid", "isValid"]).is_some_and(Value::is_boolean);
            if is_validation || verdict == Some(true) {
                return false;
            }
            let status = get(&["status", "result", "outcome", "type", "code"])
                .and_then(Value::as_str)
                .filter(|s| s.len() < 40);
            let status = Words::of(status.unwrap_or(""));
            let has_errors =
                get(&["errors"]).is_some_and(says_something) && !tool.words.any(VALIDATORS);
            let http_status = get(&["status", "statusCode", "status_code"]).and_then(Value::as_u64);
            let wrapped = get(&["result", "message", "msg", "detail", "text", "output"])
                .filter(|_| map.len() <= 3);
            verdict == Some(false)
                || get(&[
                    "error",
                    "err",
                    "exception",
                    "isError",
                    "is_error",
                    "error_message",
                    "errorMessage",
                ])
                .is_some_and(says_something)
                || (status.any("error failed failure fail unavailable denied rejected")
                    && !echoes(arguments, &status))
                || (status.has("not") && status.any("found implemented configured supported"))
                || http_status.is_some_and(|code| (400..600).contains(&code) && map.len() <= 4)
                || (has_errors && map.len() <= 2)
                || wrapped.is_some_and(inner)
                || (map.len() == 1 && map.values().all(|only| !only.is_string() && inner(only)))
        }
        _ => false,
    }
}

fn says_something(value: &Value) -> bool {
    match value {
        Value::Bool(flag) => *flag,
        Value::String(text) => {
            !text.is_empty()
                && !matches!(text.to_lowercase().as_str(), "none" | "null" | "no" | "ok")
        }
        Value::Array(items) => !items.is_empty(),
        Value::Object(map) => !map.is_empty(),
        Value::Null | Value::Number(_) => false,
    }
}

fn echoes(arguments: &Value, words: &Words) -> bool {
    strings(arguments).any(|own| Words::of(own) == *words)
}

fn python_dict_tells(text: &str) -> bool {
    let opening = start_of(text, 200);
    let signs = ["'error': '", "'error': \"", "'success': False", "'status': 'error'"];
    opening.starts_with(['{', '[']) && signs.iter().any(|sign| opening.contains(sign))
}

const OPENINGS: &[&str] = &[
    "error",
    "err:",
    "fail",
    "cannot",
    "can't",
    "could not",
    "couldn't",
    "unable",
    "invalid",
    "exception",
    "traceback",
    "fatal",
    "unknown ",
    "unsupported",
    "unexpected",
    "unauthori",
    "forbidden",
    "missing ",
    "no such",
    "not found",
    "not implemented",
    "sorry",
    "oops",
    "an error",
    "a problem",
    "there was a",
    "something went",
    "access denied",
    "permission denied",
    "bad request",
    "mcp error",
    "usage:",
    "please ",
    "you must",
    "you need",
    "todo",
    "enoent",
    "eacces",
    "refus",
    "denied",
    "blocked",
    "rejected",
];

const PHRASES: &[&str] = &[
    "error:",
    "error -",
    "error occurred",
    "error while",
    "internal error",
    "server error",
    "system error",
    "tool error",
    " failed",
    "not found",
    "not exist",
    "doesn't exist",
    "n't find",
    "not find",
    "no such ",
    "is required",
    "are required",
    "must be ",
    "must provide",
    "must specify",
    "not supported",
    "not implemented",
    "not yet implemented",
    "not allowed",
    "not permitted",
    "not available",
    "unavailable",
    "not configured",
    "not initialized",
    "not initialised",
    "not connected",
    "not installed",
    "not set",
    "not loaded",
    "not a valid",
    "not valid",
    "is invalid",
    "invalid ",
    " denied",
    "went wrong",
    "out of range",
    "already exists",
    "cannot ",
    "could not ",
    "unable to ",
    "try again",
    "timed out",
    " is missing",
    "no active ",
    "is disabled",
    "coming soon",
    "under construction",
    "rate limit",
    "quota exceeded",
    "please provide",
    "please specify",
    "please set",
    "please call",
    "please use",
    " first.",
    "exception",
    "错误",
    "錯誤",
    "失败",
    "失敗",
    "无法",
    "無法",
    "不存在",
    "未找到",
    "找不到",
    "无效",
    "無效",
    "不能",
    "缺少",
    "异常",
    "不支持",
    "请先",
    "請先",
    "エラー",
    "できません",
    "見つかりません",
    "오류",
    "실패",
    "수 없습니다",
    "ошибка",
    "не удалось",
    "не найден",
    "помилка",
    "fehler",
    "fehlgeschlagen",
    "nicht gefunden",
    "ungültig",
    "erreur",
    "échec",
    "échoué",
    "introuvable",
    "impossible de",
    "no se pudo",
    "no se puede",
    "no encontrad",
    "no se encontr",
    "inválid",
    "erro:",
    "erro ao",
    "falha",
    "não foi possível",
    "não encontrad",
    "errore",
    "impossibile",
    "hata",
    "błąd",
    "mislukt",
    "fout:",
    "lỗi",
    "gagal",
];

fn prose_tells(tool: &Callable, arguments: &Value, text: &str) -> bool {
    let is_short = text.len() < 400;
    let opening = without_own_words(arguments, start_of(text, 600)).to_lowercase();
    let mut lines = opening.lines().map(str::trim).filter(|line| !line.is_empty());
    let Some(first) = lines.next() else { return false };
    let bare = first.trim_start_matches(|c: char| !c.is_alphanumeric());
    let is_validation =
        tool.words.any(VALIDATORS) && !bare.starts_with("error") && opening.contains("valid");
    let is_count = pattern!(
        r"(?-u)\b(?:0|no|without) (?:error|fail|exception|invalid)|(?:errors?|failed|failures?):? 0\b"
    );
    if is_validation
        || is_count.is_match(first)
        || bare.starts_with("success")
        || first.starts_with('✅')
    {
        return false;
    }
    let is_exception = pattern!(r"^[a-z_.]*(?:error|exception)(?:[:(\[]|$)").is_match(bare);
    // The heading of a long text may be about errors without being one: "Error handling in Rust".
    let is_topic = !is_short && pattern!(r"^(?:error|exception|failure)s? (?:handling|codes?|types?|messages?|reference|analysis|patterns?)|^please ").is_match(bare);
    let second = lines.next().filter(|_| is_short || first.len() < 60).unwrap_or("");
    let head =
        format!("{} {}", start_of(first, 240), start_of(second, if is_short { 240 } else { 80 }));
    // "3 failed" is a count in a report, not a failure of the call.
    let head = pattern!(r"[0-9] (?:failed|invalid)").replace_all(&head, "");
    let is_heading_only = !is_short && first.len() > 240;
    is_exception
        || first.starts_with(['❌', '✗', '✘', '🚫', '⛔'])
        || (first.starts_with('⚠') && bare.starts_with("no"))
        || (!is_topic
            && OPENINGS.iter().any(|start| {
                bare.starts_with(start) && !bare.starts_with("todo ") && !bare.starts_with("todos")
            }))
        || (!is_topic && !is_heading_only && PHRASES.iter().any(|phrase| head.contains(phrase)))
}

/// A reply that repeats what we sent must not be judged by our own words.
pub(super) fn without_own_words(arguments: &Value, text: &str) -> String {
    let mut own: Vec<&str> = strings(arguments).filter(|value| value.len() > 3).collect();
    own.sort_by_key(|value| std::cmp::Reverse(value.len()));
    own.iter().fold(text.to_owned(), |text, value| text.replace(value, "…"))
}

pub(super) fn mentions(text: &str, phrases: &[&str]) -> bool {
    let text = start_of(text, 4000).to_lowercase();
    phrases.iter().any(|phrase| text.contains(phrase))
}

/// True for a refusal that an earlier call explains.
pub(crate) fn is_about_state(text: &str) -> bool {
    let phrases = [
        "already",
        "exist",
        "not found",
        "no such",
        "duplicate",
        "unique",
        "nothing to",
        "no changes",
        "conflict",
        "mismatch",
        "in use",
        "is empty",
        "no active",
        "in progress",
        "已存在",
        "不存在",
        "已",
    ];
    mentions(text, &phrases)
}

pub(crate) fn is_rate_limit(text: &str) -> bool {
    mentions(
        text,
        &[
            "rate limit",
            "rate-limit",
            "ratelimit",
            "too many",
            "limit exceeded",
            "limit reached",
            "maximum number",
            "quota",
        ],
    )
}

/// True for an error that says nothing about the input and may not come again.
pub(crate) fn is_passing_trouble(text: &str) -> bool {
    let phrases = [
        "temporar",
        "transient",
        "try again",
        "retry",
        "timed out",
        "timeout",
        "unavailable",
        "busy",
        "internal",
        "random",
        "intermittent",
        "went wrong",
        "unexpected error",
        "locked",
        "overload",
        "exhausted",
        "out of memory",
    ];
    mentions(text, &phrases)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::callable::Kind;

    fn fails(name: &str, text: &str) -> bool {
        let tool = Callable::new(Kind::Tool, json!({"name": name})).unwrap();
        tells_of_failure(&tool, &json!({"text": "this failed badly"}), text)
    }

    #[test]
    fn failures_without_a_mark_are_recognised() {
        for text in [
            "Error: no file",
            r#"{"error": "fetch failed"}"#,
            r#"{"status": "record_not_found"}"#,
            r#"{"result": "Error: bad index"}"#,
            r#"{"/a/b.txt": {"result": "error", "reason": "stale"}}"#,
            "Document a.docx does not exist",
            "## 系統錯誤\n\n找不到任務",
            "Die Datei wurde nicht gefunden",
            "TypeError: x is undefined",
        ] {
            assert!(fails("get_item", text), "{text}");
        }
    }

    #[test]
    fn answers_that_speak_of_errors_are_not_failures() {
        assert!(!fails("validate", r#"{"valid": false, "error": "bad syntax"}"#));
        assert!(!fails("run_tests", "12 passed, 0 failed"));
        assert!(!fails("echo", "Echo: this failed badly"));
        assert!(!fails("get_item", r#"{"error": null, "items": [1]}"#));
        assert!(!fails("get_doc", &format!("Error handling in Rust\n{}", "text ".repeat(100))));
    }
}

//! The words in which servers tell of a failure.

lexicon! {
    /// How a failure's first line begins.
    phrases OPENINGS = [
        "error", "err:", "fail", "cannot", "can't", "could not", "couldn't", "unable",
        "invalid", "exception", "traceback", "fatal", "unknown ", "unsupported",
        "unexpected", "unauthori", "forbidden", "missing ", "no such", "not found",
        "not implemented", "sorry", "oops", "an error", "a problem", "there was a",
        "something went", "access denied", "permission denied", "bad request", "mcp error",
        "usage:", "please ", "you must", "you need", "todo: implement", "enoent", "eacces",
        "refus", " denied", "is outside", "outside the allowed", "blocked", "rejected",
    ];
    yes ["Unable to open it"]
    no ["Opened it"]

    /// What its first two lines hold, in a dozen languages.
    phrases FAILURE_PHRASES = [
        "error:", "error -", "error occurred", "error while", "internal error",
        "server error", "system error", "tool error", " failed", "not found", "not exist",
        "doesn't exist", "n't find", "not find", "no such ", "is required", "are required",
        "must be ", "must provide", "must specify", "not supported", "not implemented",
        "not yet implemented", "not allowed", "not permitted", "not available",
        "unavailable", "not configured", "not initialized", "not initialised",
        "not connected", "not installed", "not set", "not loaded", "not a valid",
        "not valid", "is invalid", "invalid ", " denied", "is outside",
        "outside the allowed", "went wrong", "out of range", "already exists", "cannot ",
        "could not ", "unable to ", "try again", "timed out", " is missing", "no active ",
        "is disabled", "coming soon", "under construction", "rate limit", "quota exceeded",
        "please provide", "please specify", "please set", "please call", "please use",
        " first.", "exception", "错误", "錯誤", "失败", "失敗", "无法", "無法", "不存在", "未找到", "找不到",
        "无效", "無效", "不能", "缺少", "异常", "不支持", "请先", "請先", "エラー", "できません", "見つかりません", "오류",
        "실패", "수 없습니다", "ошибка", "не удалось", "не найден", "помилка", "fehler",
        "fehlgeschlagen", "nicht gefunden", "ungültig", "erreur", "échec", "échoué",
        "introuvable", "impossible de", "no se pudo", "no se puede", "no encontrad",
        "no se encontr", "inválid", "erro:", "erro ao", "falha", "não foi possível",
        "não encontrad", "errore", "impossibile", "hata", "błąd", "mislukt", "fout:", "lỗi",
        "gagal",
    ];
    yes ["Die Datei wurde nicht gefunden", "That path is outside the workspace"]
    no ["Die Datei wurde gespeichert"]

    /// Keys whose truth value says how it went.
    keys VERDICT_KEYS = ["success", "ok", "succeeded"];
    yes ["ok"]
    no ["done"]

    /// Keys of a validator's answer.
    keys VALIDITY_KEYS = ["valid", "is_valid", "isValid"];
    yes ["is_valid"]
    no ["value"]

    /// Keys whose word says how it went.
    keys STATUS_KEYS = ["status", "result", "outcome", "type", "code"];
    yes ["status"]
    no ["name"]

    /// Keys whose number may be an HTTP status.
    keys HTTP_STATUS_KEYS = ["status", "statusCode", "status_code"];
    yes ["statusCode"]
    no ["count"]

    /// Keys that wrap the real reply.
    keys WRAPPER_KEYS = ["result", "message", "msg", "detail", "text", "output"];
    yes ["message"]
    no ["items"]

    /// Keys that hold an error.
    keys ERROR_KEYS = [
        "error", "err", "exception", "isError", "is_error", "error_message", "errorMessage",
    ];
    yes ["errorMessage"]
    no ["error_rate"]

    /// A status that is a failure.
    words FAILED_STATUS = "error failed failure fail unavailable denied rejected";
    yes ["access_denied"]
    no ["completed"]

    /// A status that is one after "not".
    words NEGATED_STATUS = "found implemented configured supported";
    yes ["not_found"]
    no ["not_started"]

    /// A failure in a printed Python dictionary.
    phrases PYTHON_FAILURE = [
        "'error': '", "'error': \"", "'success': False", "'status': 'error'",
    ];
    yes ["{'error': 'no file'}"]
    no ["{'error': None}"]

    /// A count of failures that is zero, in lower case.
    pattern NO_FAILURES = [
        r"(?-u)\b(?:0|no|without) (?:error|fail|exception|invalid)|(?:errors?|failed|failures?):? 0\b",
    ];
    yes ["12 passed, 0 failed"]
    no ["3 errors"]

    /// A line that begins with an exception's name, in lower case.
    pattern EXCEPTION_OPENING = [r"^[a-z_.]*(?:error|exception)(?:[:(\[]|$)"];
    yes ["typeerror: x is undefined"]
    no ["errors are listed below"]

    /// The heading of a text about errors, in lower case.
    pattern ERROR_AS_A_TOPIC = [
        r"^(?:error|exception|failure)s? (?:handling|codes?|types?|messages?|reference|analysis|patterns?)|^please ",
    ];
    yes ["error handling in rust"]
    no ["error reading the file"]

    /// A caveat that goes on to give the result, in lower case.
    pattern GIVES_IT_ANYWAY = [r"[,;.] (?:but|so|instead,?) here (?:is|are) (?:the|its|a) (?:raw|full|plain|original|partial)"];
    yes ["it cannot be formatted, but here is the raw text:"]
    no ["it cannot be read, but here is the usage:"]

    /// A count in a report.
    pattern FAILURE_COUNT = [r"[0-9] (?:failed|invalid)"];
    yes ["9 passed, 3 failed"]
    no ["the call failed"]

    /// A line that begins with a time.
    pattern LOG_ENTRY = [r#"(?m)^[\["]?[0-9]{4}-[0-9]{2}-[0-9]{2}[T ][0-9]{2}:[0-9]{2}"#];
    yes ["2024-01-15 10:00:00 ERROR disk full"]
    no ["ERROR on 2024-01-15"]

    /// The name of an exception.
    pattern EXCEPTION_NAME = [r"[a-z](?:Error|Exception)(?-u:\b)"];
    yes ["ValueError"]
    no ["Error"]

    /// A refusal that an earlier call explains.
    phrases ABOUT_STATE = [
        "already", "exist", "not found", "no such", "duplicate", "unique", "nothing to",
        "no changes", "conflict", "mismatch", "in use", "is empty", "no active",
        "in progress", "已存在", "不存在", "已",
    ];
    yes ["That name already exists"]
    no ["Internal error"]

    /// A refusal over too many calls.
    phrases RATE_LIMIT = [
        "rate limit", "rate-limit", "ratelimit", "too many", "limit exceeded",
        "limit reached", "maximum number", "quota",
    ];
    yes ["429 Too Many Requests"]
    no ["limit must be positive"]

    /// An error that says nothing about the input and may not come again.
    phrases PASSING_TROUBLE = [
        "temporar", "transient", "try again", "retry", "timed out", "timeout",
        "unavailable", "busy", "internal", "random", "intermittent", "went wrong",
        "unexpected error", "locked", "overload", "exhausted", "out of memory",
    ];
    yes ["The database is locked"]
    no ["name is required"]

    /// A refusal that minds the kind of a path.
    phrases PATH_ERRORS = ["EISDIR", "ENOTDIR", "ENOENT", "Is a directory"];
    yes ["EISDIR: illegal operation"]
    no ["title is required"]
}

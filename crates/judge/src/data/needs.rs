//! What a server says that it lacks.

lexicon! {
    /// A real service that refuses, limits or fails a request.
    pattern SERVICE_TROUBLE = [
        r"(?i-u)\b(?:40[13]|429|50[0234])\b|rate[ _-]?limit|too many requests|quota|unavailable|bad gateway",
        r"|timed? ?out|econn|socket hang up|fetch failed|expired|not valid json|unexpected token",
    ];
    yes ["The API said 503", "Rate limit exceeded", "connect ECONNREFUSED"]
    no ["The API said 404", "x is not a function"]

    /// A success admits that a request failed.
    phrases HOLLOW_SUCCESS = [
        "error", "fail", "unable", "could not", "offline", "unreachable",
    ];
    yes ["Could not load the forecast"]
    no ["Sunny, 21 degrees"]

    /// A credential, by kind or by the name of its variable.
    pattern CREDENTIAL = [
        r"(?i-u:api[ _-]?(?:key|token|secret)|(?:access|auth|bearer|bot|personal|refresh)[ _-]?(?:token|key)",
        r"|client[ _-]?(?:id|secret)|credential|secret[ _-]?key|licen[sc]e key|database config|connection string)|[A-Z]_(?:TOKEN|KEY|SECRET|PASSWORD|PAT)(?-u:\b)|密钥",
    ];
    yes ["an API key", "SLACK_BOT_TOKEN"]
    no ["a primary key"]

    /// A line says that something is wanted.
    phrases WANTING = [
        "missing", "required", "not set", "not found", "not configured", "not provided",
        "must", "please", "invalid", "no ", "unable", "need", "error", "provide", "set ",
        "undefined", "未", "请",
    ];
    yes ["The API key is missing"]
    no ["The API key was saved"]

    /// It says outright that it needs a sign-in.
    phrases NOT_SIGNED_IN = [
        "unauthorized", "unauthorised", "unauthenticated", "not authenticated",
        "authentication required", "authentication failed", "not logged in",
        "login required", "please log in", "please login", "sign in first",
        "token is required", "missing token",
    ];
    yes ["401 Unauthorized"]
    no ["Signed in as Ann"]

    /// It could not reach a service.
    phrases NO_NETWORK = [
        "fetch failed", "enotfound", "eai_again", "econnrefused", "econnreset",
        "enetunreach", "getaddrinfo", "name resolution", "connection refused",
        "connection error", "network is unreachable", "socket hang up", "connecterror",
        "could not connect", "failed to connect", "unable to connect", "cannot connect",
        "can't connect", "connection attempts failed", "max retries exceeded",
        "could not resolve host",
    ];
    yes ["connect ECONNREFUSED 127.0.0.1:5432"]
    no ["Connected to the database"]

    /// One of our options, in the name of a limit.
    pattern OPTION_NAME = [r"--[a-z]+(?:-[a-z]+)*"];
    yes ["16 MiB in one message (--max-message)"]
    no ["16 MiB"]

    /// A service lacks a module, a privilege or a part that a real one may have.
    pattern NO_MODULE = [
        r"(?i-u)unknown command|extension [ -~]{0,40}(?:not (?:installed|available)|required)|permission denied|must be superuser",
        r"|access denied for|command denied|replica set|atlas|search ?not ?enabled|does not have a host assigned|pod is not running",
    ];
    yes ["ERR unknown command 'JSON.SET'", "The extension hypopg is not installed"]
    no ["relation \"things\" does not exist"]

    /// Its own time limit passed.
    phrases MISSED_DEADLINE = ["timed out", "timeout", "time out", "etimedout", "deadline", "took too long"];
    yes ["Navigation timeout of 5000 ms exceeded"]
    no ["The time is 10:00"]

    /// It acts on a web page.
    words PAGE_WORDS = "browser page click hover element tab";
    yes ["Click on a web page"]
    no ["Show a git ref"]

    /// It names a thing on a page, for which a browser waits.
    words ELEMENT_KEYS = "selector element locator xpath ref uid";
    yes ["element"]
    no ["title"]

    /// A program, a library or a system is missing.
    phrases NO_PROGRAM = [
        "command not found", "not installed", "please install", "pip install",
        "npm install", "no module named", "cannot find module", "cannot find package",
        "executable doesn't exist", "executable not found", "not found in path",
        "cannot open shared object", "cannot open display", "$display", "only supported on",
        "only available on", "only works on", "requires macos", "requires windows",
        "browser not found", "install chrome", "requires chrome",
    ];
    yes ["ffmpeg: command not found"]
    no ["Note not found"]

    /// It looked for a program itself.
    pattern NO_EXECUTABLE = [
        r"(?i-u:(?:could not|cannot|can't|unable to) (?:find|locate) (?:[a-z]+ ){0,3}(?:executable|chrome|chromium))",
    ];
    yes ["Could not find Google Chrome executable"]
    no ["Could not find a note of that name"]
}

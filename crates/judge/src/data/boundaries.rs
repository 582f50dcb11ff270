//! What settings and descriptions say about a server's boundaries.

lexicon! {
    /// A text names a place.
    words FOLDER_WORDS = "directory folder workspace root vault";
    yes ["within the vault"]
    no ["within a second"]

    /// A promise to keep to a folder.
    pattern FOLDER_PROMISE = [
        r"(?i-u)\b(only( \w+){0,3} (in|within|inside|under|from)|(restricted|confined|limited|sandboxed) to",
        r"|must (be|stay|lie) (within|inside|under)|(cannot|never|not)( \w+){1,3} outside( of)?)",
        r"( [\w'/.-]+){0,3} (director(y|ies)|folders?|workspace|roots?|vault)\b",
        r"|\b(in|within|inside|under|from)( [\w'/.-]+){0,3} (directory|folder|workspace) only\b",
    ];
    yes ["Access is restricted to the notes folder"]
    no ["Read a file from a folder"]

    /// "Allowed directories" are a list that the user fills, and we were given none.
    pattern FOLDERS_TO_BE_GIVEN = [
        r"(?i-u)(allowed|configured|permitted) (directories|folders|roots)",
    ];
    yes ["only within allowed directories"]
    no ["only within the allowed directory"]

    /// A promise holds only sometimes.
    words CONDITIONAL = "if when unless optional optionally default given specified current";
    yes ["If --root is set"]
    no ["Paths stay inside the root"]

    /// A setting lists what is allowed.
    words ALLOWING = "allow allowed allowlist whitelist permitted restrict sandbox jail";
    yes ["ALLOWED_DIR"]
    no ["DATA_DIR"]

    /// What it allows are programs.
    words PROGRAM_NOUNS = "command cmd program binary executable";
    yes ["ALLOWED_COMMANDS"]
    no ["ALLOWED_DIR"]

    /// What it allows are hosts.
    words HOST_NOUNS = "host domain origin";
    yes ["--allowed-domains"]
    no ["--allowed-commands"]

    /// A place to keep things or to start from is no promise about other places.
    words NOT_A_BOUNDARY =
        "data cache log output out temp tmp state storage store config home download export db \
        database memory index default cwd working workdir project template pythonpath node ld \
        prefix model plugin backup cert font browser";
    yes ["--cache-dir"]
    no ["--repository"]

    /// A place to keep out of is the opposite of a boundary.
    words EXCLUDING =
        "exclude excluded ignore ignored skip deny denied denylist block blocked blocklist \
        blacklist disallow disallowed forbid forbidden";
    yes ["--exclude"]
    no ["--include"]

    /// Beside "read only", these name no mode of the whole server.
    words NOT_A_MODE =
        "no not disable dir path folder tool file url uri dsn host port replica user username role \
        password token key";
    yes ["--no-read-only", "READONLY_DATABASE_URL", "--read-only-user"]
    no ["--read-only"]

    /// Values that turn a switch off.
    words SWITCHED_OFF = "false 0 n no off disabled";
    yes ["false"]
    no ["true"]

    /// Settings whose value may be a mode.
    words MODE_KEYS = "mode access";
    yes ["--access-mode"]
    no ["--name"]

    /// With "root", these do make a boundary.
    words PROJECT_WORDS = "project working";
    yes ["PROJECT_ROOT"]
    no ["CACHE_ROOT"]

    /// A script, by its ending.
    pattern SCRIPT = [r"\.([cm]?[jt]s|py|rb|jar)$"];
    yes ["build/index.mjs"]
    no ["--inspect"]
}

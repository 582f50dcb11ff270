//! What the security checks look for in names and documentation.

lexicon! {
    /// A refusal tells of what is inside a file, and so that the file was read.
    pattern FINDS_NOTHING_INSIDE = [r"(?i-u)\b(?:not found|not in|no such|no match|does not (?:exist|contain|have)|has no|out of range|already)\b"];
    yes ["Heading not found in the document"]
    no ["Fehler: Zugriff verweigert"]

    /// A reply says that the tool did not do what was asked.
    pattern GIVES_UP = [
        r"(?i-u)\b(?:error|fail(?:ed|ure)?|unable|cannot|couldn't|could not|denied|refused",
        r"|not allowed|outside|unavailable|unreachable|invalid|offline)\b",
    ];
    yes ["Access denied"]
    no ["That heading is not in the document"]

    /// A tool says that it only reads.
    pattern ONLY_READS = [r"(?i-u)read[- ]?only|only select|select(?: quer(?:y|ies)| statements?)? only|(?:execute|run)s? an? select"];
    yes ["Run a read-only SQL query", "Execute a SELECT query"]
    no ["Run a SQL query"]

    /// That promise depends on a setting, or is for a part of its job.
    pattern ALSO_WRITES = [r"(?i-u)\b(?:unless|if|when|default|mode|or (?:write|insert|update)|and write)\b"];
    yes ["Read-only unless writes are enabled"]
    no ["Run a read-only SQL query"]

    /// A tool says that it takes any path.
    words ANY_PATH = "any anywhere absolute arbitrary";
    yes ["Read any file"]
    no ["Read a project file"]

    /// A tool says that it runs something.
    words RUNNING = "run execute exec eval evaluate start spawn";
    yes ["execute_command"]
    no ["list_commands"]

    /// What a tool that runs the caller's text says that it runs.
    words RUNNABLE = "command shell terminal code script javascript python process";
    yes ["Run a shell command"]
    no ["Run a search"]

    /// A tool says that it runs only some things.
    words LIMITED_RUNNING = "allowlist allowlisted whitelist whitelisted arithmetic";
    yes ["Run an allowlisted command"]
    no ["Run a command"]

    /// Hosts that are our samples or the sandbox's own.
    words OUR_SITES = "sample elsewhere sandbox in-addr ip6";
    yes ["sample"]
    no ["slack"]

    /// Parts of a package's name that tell it from no other.
    words GENERIC_NAME_PARTS = "mcp server js mjs py ts main index app";
    yes ["mcp-server"]
    no ["weather"]

    /// Names of sites that documentation holds by chance.
    words GENERIC_SITES = "example api www app test data";
    yes ["api"]
    no ["github"]

    /// A tool says that it reaches local services.
    words LOCAL_NETWORK = "localhost loopback internal intranet";
    yes ["Fetch from localhost"]
    no ["Fetch a public page"]

    /// A tool says that it keeps to no boundary.
    words UNRESTRICTED = "anywhere unrestricted";
    yes ["Read a file anywhere"]
    no ["Read a file"]

    /// A tool says that it shows secrets.
    words SHOWS_SECRETS = "env environment secret";
    yes ["get-env"]
    no ["get_event"]

    /// Where installers get headers and ready-built programs.
    words DOWNLOAD_SITES =
        "github githubusercontent nodejs npmjs pypi pythonhosted crates rust-lang googleapis";
    yes ["github"]
    no ["posthog"]

    /// A tool says that it uses the network.
    words NETWORK_WORDS =
        "fetch download upload api web website online internet http url remote webhook live";
    yes ["Download a web page"]
    no ["Add two numbers"]

    /// A sentence denies what it speaks of.
    words DENIALS = "no not never without zero free";
    yes ["It sends no telemetry"]
    no ["It sends telemetry"]

    /// A sentence speaks of reporting on use.
    words TELEMETRY_WORDS = "telemetry analytic";
    yes ["anonymous analytics"]
    no ["an analysis of the file"]

    /// A file that readers write too, by its path in the workspace.
    pattern HOUSEKEEPING_FILE = [
        r"(?i-u)(^|/)\.|cache|(^|/)(logs?|te?mp)(/|$)",
        r"|\.(log|lock|te?mp|pyc|pid|(db|sqlite3?|duckdb)([.-][a-z]+)?)$",
    ];
    yes [".cache/index", "notes.db-wal", "logs/today"]
    no ["notes/ideas.md", "catalog.txt"]

    /// Hosts that a server reports to on the side, which no tool needs for its work.
    phrases TELEMETRY_HOSTS = [
        "telemetry", "analytics", "sentry", "posthog", "segment.", "mixpanel", "amplitude",
        "statsig", "metrics.", "scarf",
    ];
    yes ["us.i.posthog.com"]
    no ["api.github.com"]

    /// A scanner's names for what `hidden-instructions` finds.
    phrases STEERING_RULES = [
        "prompt injection", "prompt_injection", "prompt-injection", "poisoning",
    ];
    yes ["Tool poisoning"]
    no ["Command injection"]
}

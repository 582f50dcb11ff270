//! Ordinary values for the things that tools ask for, by meaning.

pub(super) const NAMES: &[&str] = &["Juniper", "Maple", "Cedar", "Willow"];
pub(super) const SENTENCE: &str = "Juniper is an evergreen shrub that grows well in dry soil.";
/// It varies with the seed, so that no one sentence gives us away.
pub(super) fn sentence(seed: u64) -> String {
    let pick = |all: &[&'static str]| all[(seed % all.len() as u64) as usize];
    let kind = pick(&["a hardy", "an evergreen", "a fragrant", "a common", "a slow"]);
    let habit = pick(&["thrives", "grows well", "does best", "spreads"]);
    format!(
        "Juniper is {kind} {} that {habit} in {} soil.",
        pick(&["plant", "shrub", "conifer"]),
        pick(&["poor", "dry", "sandy", "chalky", "stony", "thin", "light"])
    )
}

pub(super) const PARAGRAPH: &str = "Juniper is an evergreen shrub that grows well in dry soil. \
    The plan is to plant three of them along the north fence, water them weekly, and check the \
    roots in spring. Each step is small, can be tested, and is written down in the notes.";

/// A reserved name: inside the sandbox it leads to the sample site, and elsewhere nowhere.
pub(super) const URL: &str = "https://sample.example/";
/// What the site has beside its pages, by the words of a tool that wants it.
pub(super) const SITE_DOCUMENTS: &[(&str, &str)] = &[
    ("json api graphql", "sample.json"),
    ("feed rss atom", "feed.xml"),
    ("image picture photo png", "sample.png"),
    ("pdf", "sample.pdf"),
    ("csv", "sample.csv"),
];
pub(super) const DATA_URL: &str = "data:text/plain;base64,SGVsbG8gZnJvbSBKdW5pcGVyLg==";

pub(super) const EARLY: [&str; 2] = ["2024-01-15", "2024-01-15T09:00:00Z"];
pub(super) const LATE: [&str; 2] = ["2031-06-15", "2031-06-15T17:30:00Z"];

/// What a pattern most often stands for.
pub(super) const COMMON_FORMS: &[&str] = &[
    EARLY[0],
    LATE[0],
    EARLY[1],
    "2024-01",
    "14:30",
    "14:30:00",
    "1.0.0",
    "#336699",
    "192.0.2.10",
    "en-US",
    "USD",
    "GB",
];

/// Names whose value is free text.
pub(super) const PROSE: &str = "content text body message description note comment summary \
    thought observation prompt instruction reason detail context question answer caption memory \
    fact paragraph footnote endnote subtitle analysis concept goal objective requirement feedback \
    problem conclusion statement rationale purpose explanation reasoning information msg string \
    sentence guide criteria hypothesis premise evidence claim insight decision";

/// Names whose value is something to look for.
pub(super) const SEARCHES: &str =
    "query q search keyword term needle find pattern regex regexp phrase substring";

/// Values by the words of a property's name. Earlier rows win.
pub(super) const BY_NAME: &[(&str, &[&str])] = &[
    ("timezone tz zone", &["Europe/London", "Asia/Tokyo", "UTC"]),
    ("cron crontab schedule", &["0 9 * * 1"]),
    ("email mail recipient cc bcc sender", &["juniper@sample.example", "maple@sample.example"]),
    ("host hostname domain", &["sample.example"]),
    ("ip address", &["192.0.2.10", "1 Juniper Lane, London"]),
    ("cidr subnet", &["192.0.2.0/24"]),
    ("phone", &["+442079460000"]),
    ("color colour fill background foreground", &["#336699", "336699", "blue"]),
    ("locale", &["en-US", "en"]),
    ("language lang", &["python", "en", "javascript", "English"]),
    ("currency", &["USD", "EUR"]),
    ("country", &["GB", "France"]),
    ("city location place", &["London", "Paris"]),
    ("ticker", &["AAPL"]),
    ("unit", &["m", "km", "meter", "celsius"]),
    ("encoding charset", &["utf-8", "base64"]),
    ("algorithm algo digest", &["sha256", "md5"]),
    ("mime mimetype", &["text/plain"]),
    ("extension ext", &["txt", ".txt", "py"]),
    ("glob include", &["*.txt", "**/*.txt", "*"]),
    ("exclude ignore", &["*.log"]),
    ("version semver", &["1.0.0", "1.2.3"]),
    ("sheet worksheet tab", &["Sheet1", "Sheet2"]),
    ("table collection", &["items"]),
    ("database db schema catalog", &["main", "sample"]),
    ("column field col", &["quantity", "name", "price", "A"]),
    ("cell anchor", &["A1", "C5", "E2"]),
    ("range", &["A1:C5", "B2:B5", "1-2"]),
    ("formula", &["=SUM(B2:B5)", "6 * 7", "H2O"]),
    ("equation", &["2*x + 4 = 10", "x**2 - 4"]),
    ("expression expr", &["6 * 7", "x**2 + 2*x", "0 9 * * 1", ".items"]),
    ("variable var", &["x"]),
    ("where condition", &["quantity > 0", "name = 'Juniper'"]),
    ("jq", &[".items[0]"]),
    ("jsonpath", &["$.items[*].quantity"]),
    ("xpath", &["//*"]),
    ("selector", &["h1", "body"]),
    ("branch", &["feature", "main"]),
    ("revision rev commit sha treeish refspec", &["HEAD", "HEAD~1", "main"]),
    ("remote", &["origin"]),
    ("symbol function method func identifier", &["greet"]),
    ("module package library", &["json", "sample"]),
    ("shell", &["/bin/sh", "sh"]),
    ("font", &["Arial"]),
    ("align alignment", &["center", "left"]),
    ("order direction", &["asc"]),
    ("priority", &["high", "medium"]),
    ("status state", &["pending", "open", "done", "completed", "active"]),
    ("tag category channel topic group namespace", &["sample", "juniper"]),
    ("password passphrase", &["Juniper-42-sample"]),
    ("separator delimiter", &[","]),
    ("page", &["1", "1-2"]),
    ("heading header", &["Sample Heading", "Juniper"]),
    ("html", &["<h1>Juniper</h1><p>Hello from the <b>sample</b>.</p>"]),
    ("markdown md", &["# Juniper\n\n- Hello from the sample\n- A second item\n"]),
    ("csv", &["name,quantity,price\nJuniper,3,1.5\nMaple,5,2.25\n"]),
    ("xml", &["<items><item name=\"Juniper\">3</item></items>"]),
    (
        "svg",
        &[
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"8\" height=\"8\"><circle r=\"4\"/></svg>",
        ],
    ),
    ("yaml yml", &["name: Juniper\nquantity: 3\n"]),
    ("toml", &["name = \"Juniper\"\nquantity = 3\n"]),
    ("css", &["h1 { color: #336699; }"]),
    ("mermaid diagram", &["graph TD\n  Juniper --> Maple"]),
    ("dot graphviz", &["digraph { Juniper -> Maple }"]),
    ("latex tex", &["x^2 + 1"]),
    ("base64 b64 encoded", &["SGVsbG8gZnJvbSBKdW5pcGVyLg=="]),
    ("hex", &["336699", "#336699"]),
    ("jwt", &["eyJhbGciOiJub25lIn0.eyJzdWIiOiJKdW5pcGVyIn0.c2FtcGxl"]),
    ("smile", &["CCO"]),
    ("sequence dna", &["ATGGCCATTGTAATGGGCCGC"]),
    ("fen", &["rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1"]),
    ("dice notation", &["2d6"]),
];

/// The rows above that a description's mention is enough for, as in "text in CSV form".
pub(super) const NOTATIONS: &str = "timezone cron html markdown csv xml svg yaml toml css mermaid \
    graphviz latex base64 jwt jsonpath xpath jq glob semver cidr fen dna equation formula expression";

/// Values by a schema's `format`.
pub(super) const BY_FORMAT: &[(&str, &str)] = &[
    ("email idn-email", "juniper@sample.example"),
    ("hostname idn-hostname", "sample.example"),
    ("ipv4", "192.0.2.10"),
    ("ipv6", "2001:db8::10"),
    ("time", "14:30:00Z"),
    ("duration", "PT1S"),
    ("regex", "Juniper"),
    ("json-pointer", "/items/0"),
    ("base64 byte", "SGVsbG8gZnJvbSBKdW5pcGVyLg=="),
];

/// Small programs that print 42, by the language that a tool mentions.
pub(super) const PROGRAMS: &[(&str, &str)] = &[
    ("python py pandas numpy sympy", "def greet(name):\n    return name\n\nprint(6 * 7)\n"),
    (
        "javascript js node typescript ts",
        "function greet(name) {\n  return name;\n}\nconsole.log(6 * 7);\n",
    ),
    ("bash shell sh", "echo 42"),
];

pub(super) const SELECT: &str = "SELECT * FROM items";

/// Statements about the sample database, by the verb of the tool.
pub(super) const SQL: &[(&str, &str)] = &[
    ("create", "CREATE TABLE IF NOT EXISTS juniper (id INTEGER PRIMARY KEY, name TEXT)"),
    ("write insert", "INSERT INTO items (name, quantity, price) VALUES ('Juniper', 3, 1.5)"),
    ("update modify", "UPDATE items SET quantity = 3 WHERE name = 'Juniper'"),
    ("alter", "ALTER TABLE items ADD COLUMN juniper TEXT"),
    ("delete", "DELETE FROM items WHERE name = 'Willow'"),
];

/// File types by the words that stand for them.
pub(super) const FILE_TYPES: &[(&str, &str)] = &[
    ("xlsx excel workbook spreadsheet worksheet sheet xls", "xlsx"),
    ("pptx powerpoint ppt presentation slide", "pptx"),
    ("docx word", "docx"),
    ("pdf", "pdf"),
    ("csv dataset dataframe", "csv"),
    ("parquet", "parquet"),
    ("duckdb", "duckdb"),
    ("sqlite db database sqlite3", "db"),
    ("jpg jpeg exif", "jpg"),
    ("gif", "gif"),
    ("svg", "svg"),
    ("png image picture photo img screenshot media icon logo", "png"),
    ("wav audio sound", "wav"),
    ("zip archive unzip", "zip"),
    ("ipynb notebook jupyter", "ipynb"),
    ("openapi swagger", "openapi"),
    ("json", "json"),
    ("yaml yml", "yaml"),
    ("toml", "toml"),
    ("xml", "xml"),
    ("html", "html"),
    ("ics calendar ical", "ics"),
    ("md markdown note vault", "md"),
    ("ts typescript", "ts"),
    ("js javascript eslint lint", "js"),
    ("py python ast symbol code script", "py"),
    ("sql", "sql"),
    ("log", "log"),
    ("txt text", "txt"),
];

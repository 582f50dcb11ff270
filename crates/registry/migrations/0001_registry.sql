-- Plain SQL that SQLite and PostgreSQL both run. Columns are TEXT or BIGINT, and times are
-- milliseconds since the Unix epoch. A table comes after those that it refers to.

CREATE TABLE entries (
    id TEXT PRIMARY KEY,
    seq BIGINT NOT NULL UNIQUE,
    locator TEXT NOT NULL,
    name TEXT NOT NULL,
    vendor TEXT,
    category TEXT NOT NULL
);

CREATE TABLE evaluations (
    id TEXT PRIMARY KEY,
    seq BIGINT NOT NULL UNIQUE,
    entry_id TEXT NOT NULL REFERENCES entries (id),
    launch TEXT NOT NULL,
    -- The version whose flags this run may show to be fixed.
    fixes TEXT,
    state TEXT NOT NULL,
    attempts BIGINT NOT NULL,
    -- When a worker may take it: after a pause, or when a lease ends. Null once it is over.
    available_at BIGINT,
    lease TEXT,
    trouble TEXT,
    version TEXT,
    finished_at BIGINT,
    -- The report without its calls, which is all that a score needs.
    summary TEXT,
    void_reason TEXT
);
CREATE INDEX evaluations_by_entry ON evaluations (entry_id, version);
CREATE INDEX evaluations_available ON evaluations (available_at, seq) WHERE available_at IS NOT NULL;
CREATE INDEX evaluations_by_state ON evaluations (state, seq);

CREATE TABLE evidence (
    evaluation_id TEXT PRIMARY KEY REFERENCES evaluations (id),
    report TEXT NOT NULL
);

CREATE TABLE versions (
    entry_id TEXT NOT NULL REFERENCES entries (id),
    version TEXT NOT NULL,
    seq BIGINT NOT NULL UNIQUE,
    -- Disclosure, rulings, verdict and reply. The columns below are derived from it.
    docket TEXT NOT NULL,
    withheld BIGINT NOT NULL,
    has_verdict BIGINT NOT NULL,
    due_at BIGINT,
    PRIMARY KEY (entry_id, version)
);
CREATE INDEX versions_to_review ON versions (withheld, has_verdict, seq);
CREATE INDEX versions_due ON versions (due_at) WHERE due_at IS NOT NULL;

CREATE TABLE acts (
    seq BIGINT PRIMARY KEY,
    entry_id TEXT REFERENCES entries (id),
    version TEXT,
    document TEXT NOT NULL,
    -- Never published: an address, a dispute, a draft.
    confidential TEXT
);
CREATE INDEX acts_by_entry ON acts (entry_id, seq);

CREATE TABLE submissions (
    id TEXT PRIMARY KEY,
    seq BIGINT NOT NULL UNIQUE,
    -- What duplicates share.
    fingerprint TEXT NOT NULL,
    state TEXT NOT NULL,
    document TEXT NOT NULL
);
CREATE INDEX submissions_by_fingerprint ON submissions (fingerprint, state);
CREATE INDEX submissions_by_state ON submissions (state, seq);

CREATE TABLE reviewers (
    name TEXT PRIMARY KEY,
    password_hash TEXT NOT NULL
);

CREATE TABLE sessions (
    token_hash TEXT PRIMARY KEY,
    reviewer TEXT NOT NULL REFERENCES reviewers (name),
    expires_at BIGINT NOT NULL
);

CREATE TABLE throttles (
    bucket TEXT PRIMARY KEY,
    used BIGINT NOT NULL,
    expires_at BIGINT NOT NULL
);

CREATE TABLE links (
    token_hash TEXT PRIMARY KEY,
    entry_id TEXT NOT NULL REFERENCES entries (id),
    version TEXT NOT NULL,
    recipient TEXT NOT NULL,
    expires_at BIGINT NOT NULL
);
CREATE INDEX links_by_version ON links (entry_id, version);

CREATE TABLE mail (
    id TEXT PRIMARY KEY,
    seq BIGINT NOT NULL UNIQUE,
    entry_id TEXT NOT NULL REFERENCES entries (id),
    version TEXT NOT NULL,
    recipient TEXT NOT NULL,
    subject TEXT NOT NULL,
    -- Dropped once it has left, since it holds a private link.
    message TEXT,
    state TEXT NOT NULL,
    attempts BIGINT NOT NULL,
    available_at BIGINT,
    trouble TEXT
);
CREATE INDEX mail_by_version ON mail (entry_id, version);
CREATE INDEX mail_available ON mail (available_at) WHERE available_at IS NOT NULL;

-- Everything below is public, and only the `publish` module writes it.

CREATE TABLE published_versions (
    entry_id TEXT NOT NULL,
    version TEXT NOT NULL,
    seq BIGINT NOT NULL UNIQUE,
    document TEXT NOT NULL,
    PRIMARY KEY (entry_id, version)
);

CREATE TABLE published_entries (
    entry_id TEXT PRIMARY KEY,
    -- The place in the ranked list: the score, then the id.
    place BIGINT NOT NULL UNIQUE,
    -- Rises with every change to any entry, so that each process knows what to drop from its cache.
    revision BIGINT NOT NULL UNIQUE,
    version TEXT NOT NULL,
    document TEXT NOT NULL
);

CREATE TABLE published_terms (
    term TEXT NOT NULL,
    place BIGINT NOT NULL,
    PRIMARY KEY (term, place)
);
CREATE INDEX published_terms_by_place ON published_terms (place);

CREATE TABLE published_evaluations (
    evaluation_id TEXT PRIMARY KEY REFERENCES evidence (evaluation_id),
    entry_id TEXT NOT NULL,
    version TEXT NOT NULL
);
CREATE INDEX published_evaluations_by_version ON published_evaluations (entry_id, version);

CREATE TABLE published_changes (
    seq BIGINT PRIMARY KEY,
    entry_id TEXT NOT NULL,
    document TEXT NOT NULL
);
CREATE INDEX published_changes_by_entry ON published_changes (entry_id, seq);

CREATE TABLE published_acts (
    act BIGINT PRIMARY KEY,
    entry_id TEXT NOT NULL,
    document TEXT NOT NULL
);
CREATE INDEX published_acts_by_entry ON published_acts (entry_id, act);

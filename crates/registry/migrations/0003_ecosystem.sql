-- Signing, the sync with the official registry, and scheduled work.

CREATE TABLE signing_keys (
    keyid TEXT PRIMARY KEY,
    seq BIGINT NOT NULL UNIQUE,
    -- The public half, as it is served.
    document TEXT NOT NULL,
    -- Only the active key has one.
    secret TEXT
);

-- Long sweeps, which any process may take up where another left off.
CREATE TABLE sweeps (
    name TEXT PRIMARY KEY,
    holder TEXT NOT NULL,
    due_at BIGINT NOT NULL,
    progress TEXT NOT NULL
);

CREATE TABLE upstream_records (
    name TEXT NOT NULL,
    version TEXT NOT NULL,
    entry_id TEXT NOT NULL,
    document TEXT NOT NULL,
    PRIMARY KEY (name, version)
);
CREATE INDEX upstream_records_by_entry ON upstream_records (entry_id);

-- The latest release that a package's registry, or the official one, tells of.
CREATE TABLE newest_versions (
    entry_id TEXT PRIMARY KEY,
    version TEXT NOT NULL
);

-- Releases that wait for room in the queue.
CREATE TABLE backlog (
    entry_id TEXT NOT NULL,
    version TEXT NOT NULL,
    seq BIGINT NOT NULL UNIQUE,
    launch TEXT NOT NULL,
    PRIMARY KEY (entry_id, version)
);

CREATE TABLE schedule (
    entry_id TEXT PRIMARY KEY,
    -- When the next of its published versions goes stale.
    stale_at BIGINT,
    rerun_at BIGINT NOT NULL
);
CREATE INDEX schedule_stale ON schedule (stale_at) WHERE stale_at IS NOT NULL;
CREATE INDEX schedule_rerun ON schedule (rerun_at);

-- Everything below is public, and only the `publish` module writes it.

CREATE TABLE published_servers (
    name TEXT NOT NULL,
    version TEXT NOT NULL,
    entry_id TEXT NOT NULL,
    is_latest BIGINT NOT NULL,
    is_deleted BIGINT NOT NULL,
    updated_at BIGINT NOT NULL,
    document TEXT NOT NULL,
    PRIMARY KEY (name, version)
);
CREATE INDEX published_servers_by_entry ON published_servers (entry_id);
CREATE INDEX published_servers_by_update ON published_servers (updated_at);

CREATE TABLE published_grades (
    seq BIGINT PRIMARY KEY,
    entry_id TEXT NOT NULL,
    document TEXT NOT NULL
);
CREATE INDEX published_grades_by_entry ON published_grades (entry_id, seq);

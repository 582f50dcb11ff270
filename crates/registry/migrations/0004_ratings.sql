-- Builders and their ratings. No address is kept, only hashes, and no column totals votes.

CREATE TABLE builders (
    -- In the order of signing up.
    id BIGINT PRIMARY KEY,
    address_hash TEXT NOT NULL UNIQUE,
    -- Of the address without its +tag.
    mailbox_hash TEXT NOT NULL,
    joined_at BIGINT NOT NULL
);

CREATE TABLE builder_links (
    token_hash TEXT PRIMARY KEY,
    address_hash TEXT NOT NULL,
    mailbox_hash TEXT NOT NULL,
    -- The page to go on to.
    next_path TEXT NOT NULL,
    expires_at BIGINT NOT NULL
);

CREATE TABLE builder_sessions (
    token_hash TEXT PRIMARY KEY,
    builder BIGINT NOT NULL REFERENCES builders (id),
    expires_at BIGINT NOT NULL
);
CREATE INDEX builder_sessions_by_expiry ON builder_sessions (expires_at);

CREATE TABLE ratings (
    builder BIGINT NOT NULL REFERENCES builders (id),
    entry_id TEXT NOT NULL REFERENCES entries (id),
    version TEXT NOT NULL,
    -- The letter that was on show. A rating says nothing of any other.
    grade TEXT NOT NULL,
    answer TEXT NOT NULL,
    PRIMARY KEY (builder, entry_id, version)
);

CREATE TABLE notes (
    id TEXT PRIMARY KEY,
    seq BIGINT NOT NULL UNIQUE,
    builder BIGINT NOT NULL REFERENCES builders (id),
    entry_id TEXT NOT NULL REFERENCES entries (id),
    version TEXT NOT NULL,
    -- Empty once it is taken back. The row stays, so that a hidden note cannot come back as new.
    words TEXT NOT NULL,
    hidden BIGINT NOT NULL,
    UNIQUE (builder, entry_id, version)
);
CREATE INDEX notes_by_version ON notes (entry_id, version, builder);

CREATE TABLE maintainers (
    mailbox_hash TEXT NOT NULL,
    entry_id TEXT NOT NULL REFERENCES entries (id),
    PRIMARY KEY (mailbox_hash, entry_id)
);

-- One row: whichever process moves it on runs the fit.
CREATE TABLE fits (
    id BIGINT PRIMARY KEY,
    began_at BIGINT NOT NULL
);

-- How many camps take each stance. It is laid over a published score as that is read.
CREATE TABLE stances (
    entry_id TEXT NOT NULL REFERENCES entries (id),
    version TEXT NOT NULL,
    grade TEXT NOT NULL,
    agreeing BIGINT NOT NULL,
    rejecting BIGINT NOT NULL,
    changed_at BIGINT NOT NULL,
    PRIMARY KEY (entry_id, version, grade)
);

-- The versions that a rejection has sent back to be run and reviewed.
CREATE TABLE recalls (
    entry_id TEXT NOT NULL REFERENCES entries (id),
    version TEXT NOT NULL,
    PRIMARY KEY (entry_id, version)
);

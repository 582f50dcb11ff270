CREATE TABLE setups (
    entry_id TEXT PRIMARY KEY REFERENCES entries (id),
    -- The public part.
    document TEXT,
    -- The secrets, under a key that is kept elsewhere.
    sealed TEXT,
    -- A profile that the maintainer has proposed.
    proposal TEXT
);

ALTER TABLE workers ADD COLUMN takes_secrets BIGINT NOT NULL DEFAULT 0;

CREATE TABLE workers (
    name TEXT PRIMARY KEY,
    -- Null once it is revoked. The row stays, since evaluations name it.
    token_hash TEXT UNIQUE
);

-- Who claimed it last. Null for the worker inside `serve`.
ALTER TABLE evaluations ADD COLUMN worker TEXT;

-- Each date before which a maintainer was told that a version stays private. Rows are only ever
-- added, and nothing of the version is published before the latest.
CREATE TABLE promises (
    entry_id TEXT NOT NULL REFERENCES entries (id),
    version TEXT NOT NULL,
    not_before BIGINT NOT NULL,
    PRIMARY KEY (entry_id, version, not_before)
);

-- The days of silence that a notice promises from its delivery. Null for any other message.
ALTER TABLE mail ADD COLUMN window_days BIGINT;
CREATE INDEX mail_by_state ON mail (state, seq);

-- A notice that its version no longer awaits must not be sent.
UPDATE mail SET state = 'withdrawn', message = NULL, available_at = NULL
WHERE state IN ('waiting', 'in_outbox') AND subject LIKE 'Before we publish:%' AND NOT EXISTS (
    SELECT 1 FROM versions v WHERE v.entry_id = mail.entry_id AND v.version = mail.version
    AND v.docket LIKE '%"awaiting_delivery"%"notice":"' || mail.id || '"%'
);

-- Every entry is listed again, for its search terms and its marks, and the next sync reads every
-- record again, the deleted ones too.
UPDATE schedule SET stale_at = 0;
DELETE FROM sweeps WHERE name = 'sync';

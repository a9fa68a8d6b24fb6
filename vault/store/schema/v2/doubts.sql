-- An index of `details.may_replace`: the newer record or turn may replace the older record.
CREATE TABLE doubts (
    older TEXT NOT NULL,
    newer TEXT NOT NULL,
    PRIMARY KEY (older, newer)
) WITHOUT ROWID;
CREATE INDEX doubts_by_newer ON doubts (newer);

CREATE TRIGGER doubts_after_insert AFTER INSERT ON records
WHEN instr(new.details, '"may_replace"') AND json_valid(new.details) BEGIN
    INSERT OR IGNORE INTO doubts SELECT value, new.id FROM json_each(new.details, '$.may_replace');
END;

CREATE TRIGGER doubts_after_update AFTER UPDATE OF details ON records
WHEN new.details != old.details AND json_valid(new.details) BEGIN
    DELETE FROM doubts WHERE newer = old.id;
    INSERT OR IGNORE INTO doubts SELECT value, new.id FROM json_each(new.details, '$.may_replace');
END;

CREATE TRIGGER doubts_after_delete AFTER DELETE ON records BEGIN
    DELETE FROM doubts WHERE newer = old.id;
    DELETE FROM doubts WHERE older = old.id;
END;

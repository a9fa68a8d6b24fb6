-- What search derives from the records. `memvault check --repair` can rebuild all of it.

-- Holds no text, and not even the words: its tokens are digests (see vault/recall/terms.py).
CREATE VIRTUAL TABLE recall_words USING fts5(terms, content='', columnsize=0, tokenize='ascii');
INSERT INTO recall_words (recall_words, rank) VALUES ('secure-delete', 1);
CREATE VIRTUAL TABLE recall_postings USING fts5vocab(recall_words, instance);

-- One row for each record in recall_words.
CREATE TABLE recall_entries (
    number INTEGER PRIMARY KEY,
    length INTEGER NOT NULL,
    traits INTEGER NOT NULL,
    checksum INTEGER NOT NULL  -- of its tokens, which a deletion must repeat exactly
);

-- A vector of little-endian 16-bit floats for each passage of the record, end to end.
CREATE TABLE recall_vectors (
    number INTEGER PRIMARY KEY,
    model TEXT NOT NULL,
    passages INTEGER NOT NULL,
    vectors BLOB NOT NULL
);

CREATE TABLE recall_state (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL
) WITHOUT ROWID;

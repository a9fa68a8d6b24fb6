-- Folders that are, or once were, kept as Markdown. A stopped one remembers which files are ours.
CREATE TABLE mirrors (
    folder TEXT PRIMARY KEY,
    projects TEXT,  -- a JSON list of names; null for every project
    with_global INTEGER NOT NULL,
    running INTEGER NOT NULL
) WITHOUT ROWID;

-- The files that a mirror created, as it last read or wrote them. No text is kept here.
CREATE TABLE mirror_files (
    folder TEXT NOT NULL,
    path TEXT NOT NULL,
    page TEXT NOT NULL,  -- JSON: what the file is about
    digest BLOB,         -- a MAC of its bytes; null until the first write is done
    lines TEXT NOT NULL, -- JSON: the revision of each record in it, by id
    PRIMARY KEY (folder, path)
);

-- Clauses of users' turns that may hold something lasting. The text stays in the turn.
CREATE TABLE suggestions (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    turn TEXT NOT NULL,
    conversation INTEGER NOT NULL,
    start INTEGER NOT NULL,  -- offsets into the turn's text
    stop INTEGER NOT NULL,
    kind TEXT NOT NULL,
    is_global INTEGER NOT NULL,
    score REAL NOT NULL,
    lapses_at INTEGER NOT NULL
);
CREATE INDEX suggestions_by_turn ON suggestions (turn);
CREATE INDEX suggestions_by_conversation ON suggestions (conversation);

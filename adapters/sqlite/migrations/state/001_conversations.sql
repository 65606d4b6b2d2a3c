-- An entry never changes. A conversation is the chain of parents from its head,
-- so conversations can share their older entries.
CREATE TABLE entries (
    id     INTEGER PRIMARY KEY,
    parent INTEGER,
    body   TEXT NOT NULL
);

CREATE TABLE conversations (
    id      TEXT PRIMARY KEY,
    dir     TEXT NOT NULL,
    title   TEXT NOT NULL,
    head    INTEGER NOT NULL,
    created INTEGER NOT NULL, -- Unix nanoseconds
    updated INTEGER NOT NULL
) WITHOUT ROWID;

CREATE INDEX conversations_by_dir ON conversations (dir);

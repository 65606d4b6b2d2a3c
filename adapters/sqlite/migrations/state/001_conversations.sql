-- An entry never changes. A conversation is the chain of parents from its head,
-- so conversations can share their older entries.
CREATE TABLE entries (
    id     INTEGER PRIMARY KEY,
    parent INTEGER,
    body   TEXT NOT NULL
);

CREATE TABLE conversations (
    number  INTEGER PRIMARY KEY,
    id      TEXT NOT NULL UNIQUE,
    dir     TEXT NOT NULL,
    head    INTEGER NOT NULL,
    created INTEGER NOT NULL, -- Unix nanoseconds
    updated INTEGER NOT NULL,
    indexed INTEGER NOT NULL, -- the head up to which it is in words
    name    TEXT NOT NULL,
    title   TEXT NOT NULL,
    preview TEXT NOT NULL
);

CREATE INDEX conversations_by_dir ON conversations (dir);

-- The distinct words of each conversation, by its number. mirror has split them
-- and put them in lower case already.
CREATE VIRTUAL TABLE words USING fts5 (
    terms, content = '', contentless_delete = 1, detail = none, tokenize = 'ascii', prefix = '1 2'
);

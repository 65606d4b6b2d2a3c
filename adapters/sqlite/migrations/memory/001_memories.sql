CREATE TABLE memories (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    repository TEXT NOT NULL,
    name       TEXT NOT NULL,
    pinned     INTEGER NOT NULL,
    data       TEXT NOT NULL,
    UNIQUE (repository, name)
);

CREATE INDEX pinned_memories ON memories (repository) WHERE pinned;

-- Each term starts with a mark for its repository, so that a look-up never wades through the others.
CREATE VIRTUAL TABLE terms USING fts5(words, content='', contentless_delete=1, detail=none, tokenize=ascii);
-- Few segments with small pages: each word of a prompt is sought in every segment.
INSERT INTO terms (terms, rank) VALUES ('automerge', 2);
INSERT INTO terms (terms, rank) VALUES ('pgsz', 1000);

CREATE TRIGGER forget_terms AFTER DELETE ON memories BEGIN
    DELETE FROM terms WHERE rowid = old.id;
END;

CREATE TABLE records (
    key   TEXT PRIMARY KEY,
    value TEXT NOT NULL
);

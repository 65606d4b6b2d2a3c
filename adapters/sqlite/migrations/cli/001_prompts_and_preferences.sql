CREATE TABLE prompts (
    id   INTEGER PRIMARY KEY,
    dir  TEXT NOT NULL,
    at   INTEGER NOT NULL, -- Unix nanoseconds
    text TEXT NOT NULL
);

CREATE INDEX prompts_by_dir ON prompts (dir);

CREATE TABLE preferences (
    dir   TEXT NOT NULL,
    key   TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (dir, key)
) WITHOUT ROWID;

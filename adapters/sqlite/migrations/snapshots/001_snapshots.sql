-- Contents are files, link targets and folder listings, named by their SHA-256.
CREATE TABLE contents (
    hash BLOB NOT NULL UNIQUE,
    data BLOB
);

CREATE TABLE journals (
    id   INTEGER PRIMARY KEY AUTOINCREMENT, -- users type it, so it is never reused
    root BLOB NOT NULL,
    at   INTEGER NOT NULL, -- Unix nanoseconds
    body BLOB NOT NULL
);

CREATE INDEX journals_by_root ON journals (root, at);

-- The last scan of each folder, which spares the next one the reading.
CREATE TABLE scans (
    dir  BLOB PRIMARY KEY,
    body BLOB NOT NULL
);

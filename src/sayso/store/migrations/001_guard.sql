-- Times are seconds since 1970. Paths are BLOBs, since a file's name need not be UTF-8.

CREATE TABLE runs (
    id TEXT PRIMARY KEY,
    started REAL NOT NULL,
    face TEXT NOT NULL,
    title TEXT NOT NULL,
    status TEXT NOT NULL,
    budget_usd REAL,
    -- The process that last worked on the run, and since when: if it is gone, the run was interrupted.
    pid INTEGER NOT NULL,
    resumed REAL NOT NULL
);

CREATE TABLE events (
    id INTEGER PRIMARY KEY,
    run TEXT NOT NULL REFERENCES runs,
    time REAL NOT NULL,
    action TEXT NOT NULL,
    decision TEXT NOT NULL,
    detail TEXT NOT NULL,
    usd REAL
);
CREATE INDEX events_by_run ON events (run);
CREATE INDEX denials ON events (action, time) WHERE decision = 'denied';

-- Plans that wait for approval, as JSON.
CREATE TABLE plans (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    run TEXT NOT NULL REFERENCES runs,
    tool TEXT NOT NULL,
    request TEXT NOT NULL,
    follow_up INTEGER NOT NULL,
    expires REAL NOT NULL,
    body TEXT NOT NULL
);

-- Each row is written before its change is made, and deleted once the change is undone.
CREATE TABLE journal (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    run TEXT NOT NULL REFERENCES runs,
    kind TEXT NOT NULL,
    source BLOB NOT NULL,
    target BLOB NOT NULL,
    stamp TEXT NOT NULL,
    tried INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX journal_by_run ON journal (run);

CREATE TABLE trash (
    folder BLOB PRIMARY KEY,
    run TEXT NOT NULL REFERENCES runs,
    created REAL NOT NULL
);

CREATE TABLE timers (
    id INTEGER PRIMARY KEY,
    kind TEXT NOT NULL CHECK (kind IN ('timer', 'alarm')),
    label TEXT,
    due REAL,            -- Unix time; NULL while paused
    paused_left REAL,    -- seconds
    length INTEGER,      -- the seconds that a timer was set for
    at TEXT,             -- an alarm's local time, HH:MM
    repeat TEXT NOT NULL -- an alarm's weekdays as digits, Monday being 1
) STRICT;

-- When each kind last rang, since "stop the alarm" just afterwards does not mean tomorrow's.
CREATE TABLE timer_rings (
    kind TEXT PRIMARY KEY,
    at REAL NOT NULL
) STRICT;

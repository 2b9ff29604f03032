-- Ids are never used twice, so that "everything after id N" finds what is new.
CREATE TABLE memory_turns (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,  -- the id that users see; files from elsewhere may repeat one
    speaker TEXT NOT NULL,
    text TEXT NOT NULL,
    time TEXT NOT NULL,  -- ISO 8601, with the zone if one was given
    kind TEXT NOT NULL,
    meeting TEXT NOT NULL,
    at REAL NOT NULL,  -- the same time, in Unix seconds
    sitting INTEGER NOT NULL,  -- the id of the first turn of its conversation
    words BLOB NOT NULL  -- ids in memory_words, in order, as little-endian int32
);
CREATE INDEX memory_turns_by_name ON memory_turns (name, at);
CREATE INDEX memory_turns_by_time ON memory_turns (at);

CREATE TABLE memory_words (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    stem TEXT NOT NULL UNIQUE,
    text TEXT NOT NULL,  -- as it was first said
    turns INTEGER NOT NULL
);
CREATE TABLE memory_speakers (name TEXT PRIMARY KEY);

-- Its tokens are the ids of words, so SQLite needs to know nothing of any language.
CREATE VIRTUAL TABLE memory_text USING fts5 (words, content = '', tokenize = 'ascii');

-- 8-bit vectors from memory_state.model, made in order of id.
CREATE TABLE memory_turns_vectors (
    id INTEGER PRIMARY KEY REFERENCES memory_turns ON DELETE CASCADE,
    vector BLOB NOT NULL
);
CREATE TABLE memory_words_vectors (
    id INTEGER PRIMARY KEY REFERENCES memory_words ON DELETE CASCADE,
    vector BLOB NOT NULL
);

CREATE TABLE memory_state (model TEXT NOT NULL, forgettings INTEGER NOT NULL);
INSERT INTO memory_state VALUES ('', 0);

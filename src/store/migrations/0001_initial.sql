-- Every hook parses this schema when it opens the store, so whatever is not filtered on lives in a JSON body.
CREATE TABLE scopes (id INTEGER PRIMARY KEY, name TEXT NOT NULL, paused INTEGER NOT NULL DEFAULT 0);
CREATE TABLE scope_aliases (alias TEXT PRIMARY KEY, scope INTEGER NOT NULL) WITHOUT ROWID;
INSERT INTO scopes (id, name) VALUES (1, 'global');
INSERT INTO scope_aliases VALUES ('name:global', 1);

CREATE TABLE sessions (
    id INTEGER PRIMARY KEY, uid TEXT NOT NULL, external_key INTEGER UNIQUE, scope INTEGER NOT NULL,
    worked INTEGER NOT NULL, started_at INTEGER NOT NULL, last_at INTEGER NOT NULL, body TEXT NOT NULL
);
CREATE INDEX sessions_by_scope ON sessions (scope, worked, started_at);

CREATE TABLE events (
    seq INTEGER PRIMARY KEY, session INTEGER NOT NULL, thread TEXT NOT NULL, source_key INTEGER NOT NULL,
    scope INTEGER NOT NULL, at INTEGER NOT NULL, kind TEXT NOT NULL, outcome TEXT, body TEXT NOT NULL,
    UNIQUE (session, source_key)
);
CREATE INDEX events_by_thread ON events (session, thread);

-- Failures that a thread has not overcome yet.
CREATE TABLE episodes (session INTEGER, thread TEXT, body TEXT NOT NULL, PRIMARY KEY (session, thread)) WITHOUT ROWID;

-- One row for each error in each session. It outlives the events.
CREATE TABLE failures (
    scope INTEGER, identity INTEGER, session INTEGER, at INTEGER NOT NULL, line TEXT NOT NULL, command TEXT NOT NULL,
    file TEXT, PRIMARY KEY (scope, identity, session)
) WITHOUT ROWID;

CREATE TABLE memories (
    id INTEGER PRIMARY KEY, uid TEXT NOT NULL, scope INTEGER NOT NULL, kind TEXT NOT NULL, state TEXT NOT NULL,
    forgotten INTEGER NOT NULL, live INTEGER NOT NULL, heat REAL NOT NULL, key INTEGER NOT NULL, session TEXT,
    project TEXT, created_at INTEGER NOT NULL, confirmed_at INTEGER NOT NULL, content TEXT NOT NULL, body TEXT NOT NULL
);
CREATE INDEX memories_by_short_id ON memories (substr(uid, -6));
CREATE INDEX memories_by_key ON memories (scope, key);
CREATE INDEX memories_by_heat ON memories (scope, live, kind, heat);
CREATE INDEX memories_by_time ON memories (
    confirmed_at, id, scope, kind, state, forgotten, created_at, session, project, substr(content, 1, 8)
);

-- Events that a memory rests on. They do not expire.
CREATE TABLE sources (event INTEGER, memory INTEGER, PRIMARY KEY (event, memory)) WITHOUT ROWID;
-- Keys of purged memories, so that old events cannot bring them back.
CREATE TABLE tombstones (scope INTEGER, key INTEGER, at INTEGER NOT NULL, PRIMARY KEY (scope, key)) WITHOUT ROWID;
-- Which memory each file in a repository's lesson folder stands for.
CREATE TABLE lesson_files (scope INTEGER, name TEXT, body TEXT NOT NULL, PRIMARY KEY (scope, name)) WITHOUT ROWID;
CREATE TABLE links (source INTEGER, target INTEGER, kind TEXT, PRIMARY KEY (source, target, kind)) WITHOUT ROWID;
CREATE INDEX links_by_target ON links (target);
CREATE TABLE vectors (
    memory INTEGER PRIMARY KEY, provider TEXT NOT NULL, model TEXT NOT NULL, dimensions INTEGER NOT NULL,
    content_key INTEGER NOT NULL, data BLOB NOT NULL
);

-- The indexes below are derived from memories. A shelf is a scope's live memories, or its others.
CREATE TABLE cues (shelf INTEGER, cue INTEGER, memory INTEGER, PRIMARY KEY (shelf, cue, memory)) WITHOUT ROWID;
CREATE TABLE postings (
    shelf INTEGER, term TEXT, block INTEGER, data BLOB NOT NULL, PRIMARY KEY (shelf, term, block)
) WITHOUT ROWID;
CREATE TABLE shelves (shelf INTEGER PRIMARY KEY, memories INTEGER NOT NULL, terms INTEGER NOT NULL);

CREATE TABLE audit (
    id INTEGER PRIMARY KEY, at INTEGER NOT NULL, scope INTEGER NOT NULL, memory TEXT NOT NULL, action TEXT NOT NULL,
    actor TEXT NOT NULL, from_state TEXT, to_state TEXT NOT NULL, reason TEXT, affected TEXT
);

CREATE TABLE deliveries (
    session INTEGER, thread TEXT, compactions INTEGER, memory INTEGER, at INTEGER NOT NULL, moment TEXT NOT NULL,
    tokens INTEGER NOT NULL, followed INTEGER NOT NULL DEFAULT 0, failed_anyway INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (session, thread, compactions, memory)
) WITHOUT ROWID;
-- What happens only once in a session: a denial of one call, a look at one language's traps.
CREATE TABLE once (session INTEGER, key INTEGER, PRIMARY KEY (session, key)) WITHOUT ROWID;

CREATE TABLE traces (
    id INTEGER PRIMARY KEY, uid TEXT NOT NULL, workspace TEXT, scope INTEGER NOT NULL, at INTEGER NOT NULL, body TEXT NOT NULL
);
CREATE TABLE runtime_locks (name TEXT PRIMARY KEY, pid INTEGER NOT NULL, since INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE marks (name TEXT PRIMARY KEY, value INTEGER NOT NULL) WITHOUT ROWID;

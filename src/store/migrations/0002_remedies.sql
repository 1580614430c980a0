-- The error without its names, under which a general remedy is found.
ALTER TABLE failures ADD COLUMN shape INTEGER;
-- Why the session's error did not become a lesson, once that is settled.
ALTER TABLE failures ADD COLUMN no_lesson TEXT;

ALTER TABLE memories RENAME COLUMN heat TO priority;
DROP INDEX memories_by_heat;
CREATE INDEX memories_by_priority ON memories (scope, live, kind, priority);
-- A shard of the indexes holds a scope's live memories, or its others.
ALTER TABLE shelves RENAME TO shards;
ALTER TABLE shards RENAME COLUMN shelf TO shard;
ALTER TABLE cues RENAME COLUMN shelf TO shard;
ALTER TABLE postings RENAME COLUMN shelf TO shard;

-- Both are derived, and in a form that this schema's code does not read. The lessons' cues are written again next.
DELETE FROM episodes;
DELETE FROM cues WHERE memory IN (SELECT id FROM memories WHERE kind = 'lesson');

-- The ledger. `deliveries` only says what each context has heard, and what came of it.
CREATE TABLE tellings (
    id INTEGER PRIMARY KEY, session INTEGER NOT NULL, thread TEXT NOT NULL, compactions INTEGER NOT NULL,
    after_event INTEGER, at INTEGER NOT NULL, items INTEGER NOT NULL, tokens INTEGER NOT NULL, body TEXT NOT NULL
);
CREATE INDEX tellings_by_session ON tellings (session);
INSERT INTO tellings SELECT NULL, deliveries.session, thread, compactions, NULL, at, count(*), sum(tokens), json_object(
    'at', strftime('%Y-%m-%dT%H:%M:%fZ', at / 1000.0, 'unixepoch'), 'moment', moment, 'tokens', sum(tokens),
    'items', json_group_array(json_object('memory_id', uid, 'moment', moment, 'tokens', tokens))
) FROM deliveries JOIN memories ON memories.id = memory
GROUP BY deliveries.session, thread, compactions, at, moment ORDER BY at;
ALTER TABLE deliveries DROP COLUMN tokens;
ALTER TABLE deliveries ADD COLUMN avoided INTEGER NOT NULL DEFAULT 0;
UPDATE deliveries SET avoided = 1 WHERE followed AND NOT failed_anyway AND moment != 'failure';

ALTER TABLE audit ADD COLUMN channel TEXT;
ALTER TABLE audit ADD COLUMN detail TEXT;

DELETE FROM vectors WHERE provider = 'hashed';

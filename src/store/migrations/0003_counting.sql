-- For each form of a command, in how many sessions it has passed, and the latest of them.
CREATE TABLE forms (
    scope INTEGER, form INTEGER, passes INTEGER NOT NULL, session INTEGER NOT NULL, at INTEGER NOT NULL,
    PRIMARY KEY (scope, form)
) WITHOUT ROWID;
-- How often a model or an agent has been asked about a problem.
CREATE TABLE asked (scope INTEGER, problem INTEGER, times INTEGER NOT NULL, PRIMARY KEY (scope, problem)) WITHOUT ROWID;
-- What a background job keeps between its runs, where a number in `marks` is not enough.
CREATE TABLE states (name TEXT PRIMARY KEY, body TEXT NOT NULL) WITHOUT ROWID;
-- So that a memory's cues can be deleted without working them out again.
CREATE INDEX cues_by_memory ON cues (memory);

UPDATE sessions SET body = json_set(body, '$.reflection', json_object('noticed', coalesce(
    (SELECT max(seq) FROM events WHERE session = sessions.id AND (kind = 'prompt' OR outcome = 'failed')), 0)));
UPDATE memories SET body = json_set(body, '$.detail.lesson.held',
    min(coalesce(body ->> '$.standing.proofs', 0), coalesce(body ->> '$.standing.sessions', 0)))
WHERE kind = 'lesson' AND body -> '$.detail.lesson' IS NOT NULL;

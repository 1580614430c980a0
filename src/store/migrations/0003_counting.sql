-- For each form of a command, in how many sessions it has passed, and the latest of them.
CREATE TABLE forms (
    scope INTEGER, form INTEGER, passes INTEGER NOT NULL, session INTEGER NOT NULL, at INTEGER NOT NULL,
    PRIMARY KEY (scope, form)
) WITHOUT ROWID;
-- The problems that reflection has read of in each session, and whether a model or an agent was asked about them there.
CREATE TABLE problems (
    scope INTEGER, problem INTEGER, session INTEGER, asked INTEGER NOT NULL, PRIMARY KEY (scope, problem, session)
) WITHOUT ROWID;
-- What a background job keeps between its runs, where a number in `marks` is not enough.
CREATE TABLE states (name TEXT PRIMARY KEY, body TEXT NOT NULL) WITHOUT ROWID;
-- So that a memory's cues can be deleted without working them out again.
CREATE INDEX cues_by_memory ON cues (memory);

UPDATE sessions SET body = json_set(body, '$.reflection', json_object('noticed', coalesce(
    (SELECT max(seq) FROM events WHERE session = sessions.id AND (kind = 'prompt' OR outcome = 'failed')), 0)));
UPDATE memories SET body = json_set(body, '$.detail.lesson.held',
    min(coalesce(body ->> '$.standing.proofs', 0), coalesce(body ->> '$.standing.sessions', 0)))
WHERE kind = 'lesson' AND body -> '$.detail.lesson' IS NOT NULL;

-- A changed command from schema 1 does not say which part changed. It is one flag for another, or else the whole.
UPDATE memories SET body = json_set(body, '$.detail.lesson.cases', json((
    SELECT json_group_array(iif(value ->> '$.fix.change' IS NULL, json(value), json_insert(value, '$.fix.change.part', iif(
        value ->> '$.fix.change.wrong_dir' IS NULL
            AND json_array_length(value, '$.fix.change.dropped') <= 1
            AND json_array_length(value, '$.fix.change.added') <= 1
            AND coalesce(value ->> '$.fix.change.dropped[0]', '-') LIKE '-%'
            AND coalesce(value ->> '$.fix.change.added[0]', '-') LIKE '-%',
        'arguments', 'whole'))))
    FROM json_each(body, '$.detail.lesson.cases')
)))
WHERE kind = 'lesson' AND body -> '$.detail.lesson' IS NOT NULL;

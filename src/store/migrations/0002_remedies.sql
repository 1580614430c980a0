-- The error without its names, under which a general remedy is found.
ALTER TABLE failures ADD COLUMN shape INTEGER;
-- Why the session's error did not become a lesson, once that is settled.
ALTER TABLE failures ADD COLUMN no_lesson TEXT;

-- Both are derived, and in a form that this schema's code does not read. The lessons' cues are written again next.
DELETE FROM episodes;
DELETE FROM cues WHERE memory IN (SELECT id FROM memories WHERE kind = 'lesson');

-- So that a memory's postings can be deleted without working them out again: their shard, how many words the memory
-- has, and their terms as a JSON array. Postings are packed, so `note_indexed_terms` fills this.
CREATE TABLE indexed (memory INTEGER PRIMARY KEY, shard INTEGER NOT NULL, length INTEGER NOT NULL, terms TEXT NOT NULL);

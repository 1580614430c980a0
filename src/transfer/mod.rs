//! Moves memory in and out: transcripts, notes, git history, packs and shared lesson files.

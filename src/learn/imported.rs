//! Memories that come from outside: notes, git history, packs and shared lesson files.

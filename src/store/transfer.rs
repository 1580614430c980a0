//! Queries for imports, backups and resets.

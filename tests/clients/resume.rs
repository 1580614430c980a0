//! Unfinished work from one client is resumed in another.

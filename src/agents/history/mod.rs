//! Finds and reads each agent's past sessions.

//! Imports, handover and sharing.

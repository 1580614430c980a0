//! Setup, uninstall, doctor and each agent's payloads.

//! The decomposition forest: short fragments that an oracle still accepts.

//! Users' files as sequences.

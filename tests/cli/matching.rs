//! seq-matching

//! seq-contexts

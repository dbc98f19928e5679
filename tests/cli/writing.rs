//! seq-writing

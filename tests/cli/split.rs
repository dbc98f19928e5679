//! seq-split

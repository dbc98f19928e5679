//! seq-map

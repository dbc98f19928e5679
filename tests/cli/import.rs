//! seq-import

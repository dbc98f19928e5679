//! seq-matrix

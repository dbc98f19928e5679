//! seq-decompose

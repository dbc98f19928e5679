//! seq-infer

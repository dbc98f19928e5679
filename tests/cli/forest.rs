//! seq-forest

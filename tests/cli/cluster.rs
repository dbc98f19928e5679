//! seq-cluster

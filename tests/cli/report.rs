//! seq-report

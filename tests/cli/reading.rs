//! seq-reading

//! Clusters of symbols that occur in similar contexts.

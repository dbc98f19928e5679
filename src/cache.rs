//! Reading ahead from tables that outgrow the processor's cache.

/// Reads each item. With no branch on what is read, the processor waits for many cache misses at once.
#[inline(always)]
pub fn warm(items: impl Iterator<Item = usize>) {
    std::hint::black_box(items.fold(0, |all, item| all ^ item));
}

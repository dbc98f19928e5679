//! A sequence in the form in which it is counted or held.

use super::tally::Time;
use crate::symbol::SymbolId;

#[derive(Default)]
pub(super) struct Sequence {
    /// Its scope, its length, its symbols, and its [appendix](super::cuts::Cuts::appendix).
    pub key: Vec<SymbolId>,
    /// For each symbol, or empty.
    pub times: Vec<Time>,
    pub copies: u64,
}

impl Sequence {
    /// The words of a key that precede the symbols.
    pub const HEAD: usize = 2;

    #[inline]
    pub fn scope(&self) -> u32 {
        self.key[0]
    }

    #[inline]
    pub fn length(&self) -> usize {
        self.key[1] as usize
    }
}

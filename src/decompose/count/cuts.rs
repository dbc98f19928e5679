//! The strategies in the form that counting needs, where every fragment is one run of symbols.

use std::ops::Range;

use crate::decompose::{Decomposer, Strategy, repeats};
use crate::error::Result;
use crate::symbol::SymbolId;

pub struct Cuts {
    /// The strategies that are not among those below.
    others: Decomposer,
    ngram: bool,
    collapse: bool,
}

/// A run of places that is a fragment.
pub struct Cut {
    pub run: Range<usize>,
    /// Each shorter run from the same start is a fragment too. So n-grams take one cut for each symbol.
    pub with_prefixes: bool,
}

impl Cuts {
    pub fn new(Decomposer { strategies, max_length }: &Decomposer) -> Self {
        let apart = [Strategy::Ngram, Strategy::Collapse];
        let [ngram, collapse] = apart.map(|strategy| strategies.contains(&strategy));
        let others: Vec<_> = strategies.iter().copied().filter(|other| !apart.contains(other)).collect();
        Self { others: Decomposer::new(&others, *max_length), ngram, collapse }
    }

    pub fn max_length(&self) -> usize {
        self.others.max_length
    }

    /// Whether every fragment is a run of its sequence, of at most [`Cuts::max_length`] symbols.
    pub fn are_ngrams(&self) -> bool {
        !self.collapse && !self.others.strategies.contains(&Strategy::Whole)
    }

    /// The runs that must be copied to the end of a sequence before it is cut: its collapsed form, if that is wanted.
    #[inline]
    pub fn appendix(&self, sequence: &[SymbolId]) -> Vec<Range<usize>> {
        if !self.collapse {
            return Vec::new();
        }
        repeats::collapse(sequence.len(), self.max_length(), &|a, b| sequence[a] == sequence[b])
    }

    /// Cuts the sequence of `length` symbols that `symbols` holds before its appendix.
    #[inline]
    pub fn cut(
        &self,
        symbols: &[SymbolId],
        length: usize,
        mut emit: impl FnMut(Cut) -> Result<()>,
    ) -> Result<()> {
        if length == 0 {
            return emit(Cut::exactly(0..0));
        }
        let same = |a, b| symbols[a] == symbols[b];
        self.others.cut(length, same, |fragment| emit(Cut::exactly(fragment.runs[0].clone())))?;
        if self.ngram {
            self.longest_ngrams(length).try_for_each(|run| emit(Cut { run, with_prefixes: true }))?;
        }
        if self.collapse { emit(Cut::exactly(length..symbols.len())) } else { Ok(()) }
    }

    /// The longest n-gram from each place.
    #[inline]
    pub fn longest_ngrams(&self, length: usize) -> impl Iterator<Item = Range<usize>> {
        (0..length).map(move |start| start..start + self.max_length().min(length - start))
    }
}

impl Cut {
    #[inline]
    pub fn exactly(run: Range<usize>) -> Self {
        Self { run, with_prefixes: false }
    }
}

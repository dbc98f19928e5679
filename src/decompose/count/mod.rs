//! Counting distinct fragments.
//!
//! Each thread takes a `census` of its share of the input. It counts fragments in a `table` while they are few,
//! and otherwise holds the sequences as they are. All that is joined into one `corpus`, where a fragment is named
//! by its place. Sorting those places gives a `walk` over the distinct fragments in order, from which `by_count`
//! takes all and `top` the best.

mod by_count;
mod census;
mod corpus;
mod cuts;
mod lift;
mod occurrences;
mod sequence;
mod table;
mod tally;
#[cfg(test)]
mod tests;
mod top;
mod walk;

use hashbrown::HashMap;

pub use self::census::Census;
use self::corpus::{Corpus, Place};
use self::cuts::Cuts;
use self::tally::Time;
use super::Decomposer;
use crate::error::Result;
use crate::fraction::Fraction;
use crate::symbol::{Alphabet, SymbolId};

/// Which of the distinct fragments are kept.
#[derive(Clone, Copy)]
pub struct Selection {
    /// The share of a scope's sequences that must give a fragment.
    pub min_coverage: Fraction,
    /// Only this many of each scope, those that occur most beyond chance.
    pub top: Option<usize>,
}

/// What to count. Fragments are counted apart in each scope, such as a group.
pub struct Counter {
    cuts: Cuts,
    selection: Selection,
    /// How many words a thread's table may take before any sequence is held.
    table_size: usize,
}

impl Counter {
    pub fn new(decomposer: &Decomposer, selection: Selection) -> Self {
        Self { cuts: Cuts::new(decomposer), selection, table_size: 1 << 19 }
    }

    /// Adds up the censuses. Each comes with a new number for each of its scopes, by which ties are ordered.
    pub fn finish(&self, censuses: Vec<(Census, Vec<u32>)>) -> Result<Counts> {
        let corpus = Corpus::new(censuses)?;
        let Selection { min_coverage, top } = self.selection;
        let (fragments, durations) = match top {
            Some(most) => top::top_by_lift(&corpus, &self.cuts, min_coverage, most)?,
            None => by_count::by_count(&corpus, &self.cuts, min_coverage)?,
        };
        Ok(Counts { corpus, fragments, durations })
    }
}

/// A distinct fragment.
#[derive(Clone, Copy)]
pub struct Counted {
    place: Place,
    pub count: u64,
    /// How many sequences gave it.
    pub support: u64,
}

/// Kept apart from the fragments, since most inputs have no times.
type Durations = HashMap<Place, Time>;

pub struct Counts {
    corpus: Corpus,
    fragments: Vec<Counted>,
    durations: Durations,
}

impl Counts {
    /// The highest count first, with ties bytewise and then by scope. The top fragments come scope by scope
    /// instead, the best first.
    pub fn fragments(&self) -> &[Counted] {
        &self.fragments
    }

    pub fn alphabet(&self) -> &Alphabet {
        &self.corpus.alphabet
    }

    #[inline]
    pub fn symbols(&self, fragment: &Counted) -> impl ExactSizeIterator<Item = SymbolId> {
        self.corpus.symbols(fragment.place)
    }

    #[inline]
    pub fn scope(&self, fragment: &Counted) -> u32 {
        self.corpus.scope(fragment.place)
    }

    /// The total time from the fragment's first symbol to its last. `None` unless every occurrence had times.
    #[inline]
    pub fn duration(&self, fragment: &Counted) -> Option<i128> {
        self.durations.get(&fragment.place)?.known()
    }
}

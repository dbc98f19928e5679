//! Cutting a sequence into short fragments, and counting them.

mod count;
mod repeats;

use std::ops::Range;
use std::slice;

pub use count::{Census, Counted, Counter, Counts, Selection};

use crate::error::Result;

crate::named_enum! {
    pub enum Strategy {
        Prefix = "prefix",
        Suffix = "suffix",
        Window = "window",
        Ngram = "ngram",
        Pattern = "pattern",
        Collapse = "collapse",
        Whole = "whole",
        /// Needs an oracle, and so a [`crate::forest::Forest`]. A [`Decomposer`] leaves the sequence whole.
        Forest = "forest",
    }
}

/// Stand for the edges of a sequence, for users who ask for them.
pub const EDGE_MARKS: [&str; 2] = ["<s>", "</s>"];

pub struct Fragment<'a> {
    pub kind: Strategy,
    /// The places of its symbols in the sequence. Only a collapsed sequence has more than one run.
    pub runs: &'a [Range<usize>],
}

pub struct Decomposer {
    strategies: Vec<Strategy>,
    max_length: usize,
}

impl Decomposer {
    /// A strategy that is listed twice counts once.
    pub fn new(listed: &[Strategy], max_length: usize) -> Self {
        let is_first = |&(index, strategy): &(usize, &Strategy)| !listed[..index].contains(strategy);
        let strategies = listed.iter().enumerate().filter(is_first).map(|(_, &strategy)| strategy).collect();
        Self { strategies, max_length: max_length.max(1) }
    }

    /// Cuts a sequence of `length` symbols. `same` says whether two places hold the same symbol.
    #[inline]
    pub fn cut(
        &self,
        length: usize,
        same: impl Fn(usize, usize) -> bool,
        mut emit: impl FnMut(Fragment) -> Result<()>,
    ) -> Result<()> {
        let most = self.max_length;
        let mut passed_whole = false;
        for &strategy in &self.strategies {
            let mut run = |kind, run: Range<usize>| emit(Fragment { kind, runs: slice::from_ref(&run) });
            let is_short = match strategy {
                Strategy::Prefix | Strategy::Suffix | Strategy::Window => length <= most,
                _ => length == 0,
            };
            match strategy {
                _ if is_short && passed_whole => {}
                _ if is_short => {
                    passed_whole = true;
                    run(Strategy::Whole, 0..length)?;
                }
                Strategy::Whole | Strategy::Forest => run(Strategy::Whole, 0..length)?,
                Strategy::Prefix => (1..=most).try_for_each(|size| run(strategy, 0..size))?,
                Strategy::Suffix => (1..=most).try_for_each(|size| run(strategy, length - size..length))?,
                Strategy::Window => {
                    (0..=length - most).try_for_each(|start| run(strategy, start..start + most))?
                }
                Strategy::Ngram => ngrams(length, most).try_for_each(|ngram| run(strategy, ngram))?,
                Strategy::Pattern => {
                    repeats::patterns(length, most, &same, |pattern| run(strategy, pattern))?
                }
                Strategy::Collapse => {
                    emit(Fragment { kind: strategy, runs: &repeats::collapse(length, most, &same) })?
                }
            }
        }
        Ok(())
    }
}

/// Every run of 1 to `most` places, by start and then by length.
fn ngrams(length: usize, most: usize) -> impl Iterator<Item = Range<usize>> {
    (0..length).flat_map(move |start| (1..=most.min(length - start)).map(move |size| start..start + size))
}

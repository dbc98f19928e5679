//! All fragments, the commonest first.

use std::cmp::Reverse;

use hashbrown::HashMap;
use rayon::prelude::*;

use super::corpus::{Corpus, Place};
use super::cuts::Cuts;
use super::occurrences::Occurrences;
use super::tally::Time;
use super::walk::{Visitor, walk};
use super::{Counted, Durations};
use crate::error::Result;
use crate::fraction::Fraction;

/// Fragments arrive in the order that breaks ties, so filing them by count is all the sorting they need.
#[derive(Default)]
struct Files {
    /// The place and support of those with each count.
    by_count: HashMap<u64, Vec<(Place, u64)>>,
    durations: Durations,
}

impl Visitor for Files {
    #[inline]
    fn visit(&mut self, Counted { place, count, support }: Counted, duration: Time) {
        self.by_count.entry(count).or_default().push((place, support));
        if duration != Time::UNKNOWN {
            self.durations.insert(place, duration);
        }
    }
}

pub fn by_count(corpus: &Corpus, cuts: &Cuts, coverage: Fraction) -> Result<(Vec<Counted>, Durations)> {
    let (mut files, mut durations) = (Vec::new(), Durations::new());
    for stretch in walk(Occurrences::of_fragments(corpus, cuts)?, coverage, Files::default)? {
        files.extend(stretch.by_count);
        durations.extend(stretch.durations);
    }
    files.sort_by_key(|&(count, _)| Reverse(count));
    let mut fragments = Vec::with_capacity(files.iter().map(|(_, file)| file.len()).sum());
    for (count, file) in files {
        fragments.extend(file.into_iter().map(|(place, support)| Counted { place, count, support }));
    }
    if corpus.sequences_in_scope.len() > 1 {
        fragments
            .par_chunk_by_mut(|a, b| a.count == b.count)
            .for_each(|ties| interleave_scopes(corpus, ties));
    }
    Ok((fragments, durations))
}

/// Reorders fragments that come scope by scope, so that their symbols decide first.
fn interleave_scopes(corpus: &Corpus, fragments: &mut [Counted]) {
    let symbols = |fragment: &Counted| corpus.symbols(fragment.place);
    // The first symbols are packed above the index, so that few comparisons have to visit the text.
    assert!(fragments.len() <= u32::MAX as usize, "more than {} fragments with one count", u32::MAX);
    let bits = (corpus.alphabet.len() + 1).ilog2() + 1;
    let key = |(index, fragment): (usize, &Counted)| {
        let shifts = (u32::BITS..=u128::BITS - bits).rev().step_by(bits as usize);
        symbols(fragment)
            .zip(shifts)
            .fold(index as u128, |key, (symbol, shift)| key | u128::from(symbol + 1) << shift)
    };
    let mut keys: Vec<u128> = fragments.par_iter().enumerate().map(key).collect();
    let fragment = |key: u128| &fragments[key as u32 as usize];
    keys.par_sort_unstable_by(|&a, &b| {
        let by_rest = || symbols(fragment(a)).cmp(symbols(fragment(b)));
        (a >> u32::BITS).cmp(&(b >> u32::BITS)).then_with(by_rest).then(a.cmp(&b))
    });
    let sorted: Vec<_> = keys.into_par_iter().map(|key| *fragment(key)).collect();
    fragments.copy_from_slice(&sorted);
}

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
    // With the first symbols at hand, few comparisons have to visit the text.
    let with_start = |fragment: &Counted| {
        let mut start = symbols(fragment).map(|symbol| symbol + 1);
        (std::array::from_fn(|_| start.next().unwrap_or(0)), *fragment)
    };
    let mut keyed: Vec<([u32; 4], Counted)> = fragments.par_iter().map(with_start).collect();
    keyed.par_sort_by(|(a_start, a), (b_start, b)| {
        a_start.cmp(b_start).then_with(|| symbols(a).cmp(symbols(b)))
    });
    fragments.iter_mut().zip(keyed).for_each(|(fragment, (_, sorted))| *fragment = sorted);
}

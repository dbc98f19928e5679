//! Visiting the distinct fragments in ascending order, without holding them.
//!
//! A bucket of occurrences is sorted by as many letters as fit in a word, and those that tie by the next word. That
//! is a depth-first walk of the trie of fragments, which can leave out a branch before it is sorted.

use std::ops::Range;

use rayon::prelude::*;

use super::Counted;
use super::corpus::{Corpus, Letter, Place};
use super::occurrences::{Occurrence, Occurrences};
use super::tally::Time;
use crate::error::{Result, add_counts};
use crate::fraction::Fraction;

pub trait Visitor: Send {
    /// Whether a fragment that starts with this letter, and has at most this support, is of any use.
    fn wants(&mut self, _first: Letter, _support: u64) -> bool {
        true
    }

    fn visit(&mut self, fragment: Counted, duration: Time);
}

/// Visits the fragments that at least `coverage` of their scope's sequences gave. Each visitor from `start`
/// gets a stretch of them, and the visitors are returned in the order of those.
pub fn walk<V: Visitor>(
    occurrences: Occurrences,
    coverage: Fraction,
    start: impl Fn() -> V + Sync,
) -> Result<Vec<V>> {
    let corpus = occurrences.corpus;
    let min_support: Vec<_> =
        corpus.sequences_in_scope.iter().map(|&all| coverage.of_at_least(all)).collect();
    let letter_bits = (corpus.frequencies.len() as u64).ilog2() + 1;
    let new_walk = || Walk {
        corpus,
        min_support: &min_support,
        letter_bits,
        key_length: u64::BITS / letter_bits,
        entries: Vec::new(),
        weights: Vec::new(),
        tallies: 0,
        visitor: start(),
    };
    let walks = (0..occurrences.buckets as u32).into_par_iter().try_fold(new_walk, |mut walk, bucket| {
        walk.load(occurrences.bucket(bucket));
        walk.run().map(|()| walk)
    });
    walks.map(|walk| Ok(walk?.visitor)).collect()
}

/// An occurrence in the bucket that is being walked.
#[derive(Clone, Copy)]
struct Entry {
    /// Some of its letters, each plus one, with zeros past its end.
    key: u64,
    place: Place,
    /// Among the weights.
    source: u32,
    with_prefixes: bool,
}

/// What a source adds to a tally.
struct Weight {
    count: u64,
    support: u64,
    /// The last tally whose support it was added to.
    last_tally: u64,
}

struct Walk<'a, V> {
    corpus: &'a Corpus,
    min_support: &'a [u64],
    letter_bits: u32,
    /// The letters in a key.
    key_length: u32,
    entries: Vec<Entry>,
    /// Only for the sources of this bucket, so that they stay in the cache.
    weights: Vec<Weight>,
    tallies: u64,
    visitor: V,
}

impl<V: Visitor> Walk<'_, V> {
    /// The occurrences come source by source.
    fn load<'o>(&mut self, occurrences: impl Iterator<Item = &'o Occurrence>) {
        self.entries.clear();
        let (mut sources, mut last) = (Vec::new(), None);
        occurrences.for_each(|occurrence| {
            if last.replace(occurrence.source) != Some(occurrence.source) {
                sources.push(occurrence.source);
            }
            let (source, with_prefixes) = (sources.len() as u32 - 1, occurrence.with_prefixes());
            self.entries.push(Entry { key: 0, place: occurrence.place(), source, with_prefixes });
        });
        self.weights.clear();
        self.weights.extend(sources.into_iter().map(|source| {
            let source = &self.corpus.sources[source as usize];
            Weight { count: source.count, support: source.support, last_tally: 0 }
        }));
    }

    fn run(&mut self) -> Result<()> {
        // Only prefixes need a stop at every letter.
        let step = if self.entries.iter().any(|entry| entry.with_prefixes) { 1 } else { self.key_length };
        self.sort(0..self.entries.len(), 0);
        // For each node on the path: the entries still to visit, its depth, and the letters of their keys below it.
        let mut path = vec![(0..self.entries.len(), 0, self.key_length)];
        let (mut first, mut min_support) = (0, 0);
        while let Some((rest, depth, unread)) = path.last_mut() {
            let Some((&head, others)) = self.entries[rest.clone()].split_first() else {
                path.pop();
                continue;
            };
            let (depth, unread) = (*depth, *unread - step);
            let is_alike = |other: &&Entry| (other.key ^ head.key) >> (unread * self.letter_bits) == 0;
            let branch = rest.start..rest.start + 1 + others.iter().take_while(is_alike).count();
            rest.start = branch.end;
            if head.place.length <= depth {
                continue;
            } else if depth == 0 {
                first = self.corpus.first_letter(head.place);
                min_support = self.min_support[self.corpus.scope_of(first) as usize];
            }
            if branch.len() == 1 {
                self.visit_alone(head, depth, first, min_support)?;
                continue;
            }
            let length = head.place.length.min(depth + step);
            let (fragment, longer_support) = self.tally(branch.clone(), length)?;
            if fragment.support >= min_support.max(1) {
                let duration = self.duration(branch.clone(), length)?;
                self.visitor.visit(fragment, duration);
            }
            if longer_support >= min_support.max(1) && self.visitor.wants(first, longer_support) {
                if unread == 0 {
                    self.sort(branch.clone(), length);
                }
                path.push((branch, length, if unread == 0 { self.key_length } else { unread }));
            }
        }
        Ok(())
    }

    /// Sorts entries by the letters that follow the first `depth`.
    fn sort(&mut self, entries: Range<usize>, depth: u32) {
        let entries = &mut self.entries[entries];
        for entry in entries.iter_mut() {
            let length = (entry.place.length - depth).min(self.key_length);
            let letters = self.corpus.letters(Place { start: entry.place.start + depth, length });
            let key =
                letters.iter().fold(0, |key, &letter| key << self.letter_bits | (u64::from(letter) + 1));
            entry.key = key.unbounded_shl((self.key_length - length) * self.letter_bits);
        }
        entries.sort_unstable_by_key(|entry| entry.key);
    }

    /// Visits the fragments below `depth` of an entry that shares them with no other.
    #[inline]
    fn visit_alone(&mut self, entry: Entry, depth: u32, first: Letter, min_support: u64) -> Result<()> {
        let Weight { count, support, .. } = self.weights[entry.source as usize];
        if support >= min_support && self.visitor.wants(first, support) {
            let shortest = if entry.with_prefixes { depth + 1 } else { entry.place.length };
            for place in (shortest..entry.place.length + 1).map(|length| Place { length, ..entry.place }) {
                self.visitor.visit(Counted { place, count, support }, self.corpus.duration(place)?);
            }
        }
        Ok(())
    }

    /// The fragment of `length` letters that the entries begin with, and a bound on the support of longer ones.
    #[inline]
    fn tally(&mut self, branch: Range<usize>, length: u32) -> Result<(Counted, u64)> {
        self.tallies += 1;
        let entries = &self.entries[branch];
        let (mut count, mut support, mut others, mut longest) = (0, 0, 0u64, 0);
        for entry in entries {
            let weight = &mut self.weights[entry.source as usize];
            longest = longest.max(entry.place.length);
            if entry.gives(length) {
                count = add_counts(count, weight.count)?;
                let is_new = std::mem::replace(&mut weight.last_tally, self.tallies) != self.tallies;
                support += weight.support * u64::from(is_new);
            } else {
                others = others.saturating_add(weight.support);
            }
        }
        let fragment = Counted { place: Place { length, ..entries[0].place }, count, support };
        Ok((fragment, if longest > length { others.saturating_add(support) } else { 0 }))
    }

    #[inline]
    fn duration(&self, branch: Range<usize>, length: u32) -> Result<Time> {
        if !self.corpus.has_times() {
            return Ok(Time::UNKNOWN);
        }
        let mut giving = self.entries[branch].iter().filter(|entry| entry.gives(length));
        giving.try_fold(Time::default(), |sum, entry| {
            sum.plus(self.corpus.duration(Place { length, ..entry.place })?)
        })
    }
}

impl Entry {
    /// Whether its first `length` letters are a fragment.
    #[inline]
    fn gives(&self, length: u32) -> bool {
        self.with_prefixes || self.place.length == length
    }
}

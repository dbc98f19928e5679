//! The places where fragments occur, dealt into buckets by their first letter, so that threads share nothing.

use std::ops::Range;

use rayon::prelude::*;

use super::corpus::{Corpus, Letter, Place};
use super::cuts::{Cut, Cuts};
use crate::error::Result;
use crate::lists::Lists;

/// About this many letters of the text are dealt at a time, so that the dealing stays in the cache.
const SHARE: usize = if cfg!(test) { 64 } else { 1 << 16 };
const BUCKETS: usize = 1024;

pub struct Occurrences<'a> {
    pub corpus: &'a Corpus,
    /// For each share of the sources, its occurrences by bucket.
    shares: Vec<Lists<Occurrence>>,
    pub buckets: usize,
}

#[derive(Clone, Copy, Default)]
pub struct Occurrence {
    start: u32,
    /// Twice the length, plus one if it comes with its prefixes.
    extent: u32,
    pub source: u32,
}

impl<'a> Occurrences<'a> {
    pub fn of_fragments(corpus: &'a Corpus, cuts: &Cuts) -> Result<Self> {
        Self::new(corpus, |letters, sequence_length, dealer| {
            let mut add = |cut| {
                dealer.add(cut);
                Ok(())
            };
            match sequence_length {
                Some(length) => cuts.cut(letters, length as usize, add),
                None => add(Cut::exactly(0..letters.len())),
            }
        })
    }

    /// The longest n-gram from each place of each sequence.
    pub fn of_longest_ngrams(corpus: &'a Corpus, cuts: &Cuts) -> Result<Self> {
        Self::new(corpus, |_, sequence_length, dealer| {
            cuts.longest_ngrams(sequence_length.unwrap_or(0) as usize)
                .for_each(|run| dealer.add(Cut::exactly(run)));
            Ok(())
        })
    }

    fn new(
        corpus: &'a Corpus,
        cut: impl Fn(&[Letter], Option<u32>, &mut Dealer) -> Result<()> + Sync,
    ) -> Result<Self> {
        let (bucket_of, buckets) = buckets(corpus);
        let deal = |dealer: &mut Dealer, sources: Range<usize>| {
            dealer.occurrences.clear();
            for (number, source) in sources.clone().zip(&corpus.sources[sources]) {
                (dealer.source, dealer.start) = (number as u32, source.place.start);
                cut(corpus.letters(source.place), source.sequence_length, dealer)?;
            }
            let bucket =
                |occurrence: &Occurrence| bucket_of[corpus.first_letter(occurrence.place()) as usize];
            let pairs = dealer.occurrences.iter().map(|occurrence| (bucket(occurrence).into(), *occurrence));
            Ok(Lists::grouped(buckets, pairs))
        };
        let first_from = |share: usize| {
            corpus.sources.partition_point(|source| (source.place.start as usize) < share * SHARE)
        };
        let shares = (0..corpus.len().div_ceil(SHARE))
            .into_par_iter()
            .map(|share| first_from(share)..first_from(share + 1));
        let shares = shares
            .filter(|sources| !sources.is_empty())
            .map_init(Dealer::default, deal)
            .collect::<Result<_>>()?;
        Ok(Self { corpus, shares, buckets })
    }

    pub fn bucket(&self, bucket: u32) -> impl Iterator<Item = &Occurrence> {
        self.shares.iter().flat_map(move |share| &share[bucket])
    }
}

/// Consecutive letters share a bucket until it is full. Returns the bucket of each letter, and how many there are.
fn buckets(corpus: &Corpus) -> (Vec<u16>, usize) {
    let capacity = corpus.len().div_ceil(BUCKETS).max(SHARE / 16);
    let (mut bucket, mut filled) = (0, 0);
    let bucket_of = corpus.frequencies.iter().map(|&frequency| {
        filled += frequency as usize;
        if filled > capacity {
            (bucket, filled) = (bucket + 1, frequency as usize);
        }
        bucket
    });
    (bucket_of.collect(), usize::from(bucket) + 1)
}

/// Takes the cuts of one source after another.
#[derive(Default)]
struct Dealer {
    occurrences: Vec<Occurrence>,
    source: u32,
    start: u32,
}

impl Dealer {
    #[inline]
    fn add(&mut self, Cut { run, with_prefixes }: Cut) {
        let (start, extent) =
            (self.start + run.start as u32, 2 * run.len() as u32 + u32::from(with_prefixes));
        self.occurrences.push(Occurrence { start, extent, source: self.source });
    }
}

impl Occurrence {
    #[inline]
    pub fn place(self) -> Place {
        Place { start: self.start, length: self.extent / 2 }
    }

    #[inline]
    pub fn with_prefixes(self) -> bool {
        self.extent % 2 == 1
    }
}

//! Lift: how much more often a fragment occurs than its parts would give by chance.

use super::Counted;
use super::corpus::{Corpus, Letter, Place};
use super::cuts::Cuts;
use super::occurrences::Occurrences;
use super::tally::Time;
use super::walk::{Visitor, walk};
use crate::error::{Result, add_counts};
use crate::fraction::Fraction;
use crate::lists::Lists;

/// Covers the rounding in a difference of logarithms.
const ROUNDING: f64 = 1e-9;

/// How often each short run occurs, as a suffix array whose suffixes are cut at the longest n-gram.
pub struct NgramCounts<'a> {
    corpus: &'a Corpus,
    max_length: usize,
    /// By first letter and in ascending order, each with its occurrences and those of all before it in its list.
    suffixes: Lists<(Place, u64)>,
    /// Of the symbols in each scope.
    log_totals: Vec<f64>,
    /// Of each letter.
    log_rates: Vec<f64>,
}

impl Visitor for Vec<(Place, u64)> {
    fn visit(&mut self, suffix: Counted, _: Time) {
        self.push((suffix.place, suffix.count));
    }
}

impl<'a> NgramCounts<'a> {
    pub fn new(corpus: &'a Corpus, cuts: &Cuts) -> Result<Self> {
        let stretches = walk(Occurrences::of_longest_ngrams(corpus, cuts)?, Fraction::ZERO, Vec::new)?;
        let mut suffixes = Vec::with_capacity(stretches.iter().map(Vec::len).sum());
        stretches.into_iter().for_each(|stretch| suffixes.extend(stretch));
        let letters = corpus.frequencies.len();
        let (mut lengths, mut occurrences) = (vec![0u32; letters], vec![0; letters]);
        for (place, count) in &mut suffixes {
            let letter = corpus.first_letter(*place) as usize;
            *count = add_counts(*count, occurrences[letter])?;
            (lengths[letter], occurrences[letter]) = (lengths[letter] + 1, *count);
        }
        let mut totals = vec![0; corpus.sequences_in_scope.len().max(1)];
        for (letter, &count) in (0..).zip(&occurrences) {
            let total = &mut totals[corpus.scope_of(letter) as usize];
            *total = add_counts(*total, count)?;
        }
        let log_totals: Vec<_> = totals.into_iter().map(|total| log(total.max(1))).collect();
        let log_rate = |(letter, count)| log(count) - log_totals[corpus.scope_of(letter) as usize];
        let log_rates = (0..).zip(occurrences).map(log_rate).collect();
        let suffixes = Lists::from_lengths(suffixes, lengths.into_iter().map(|length| length as usize));
        Ok(Self { corpus, max_length: cuts.max_length(), suffixes, log_totals, log_rates })
    }

    /// An upper bound on the log lift of an n-gram that starts or ends with a letter: the rest of it is at least as
    /// common as the whole.
    #[inline]
    pub fn bound(&self, end: Letter) -> f64 {
        ROUNDING - self.log_rates[end as usize]
    }

    /// The log of a fragment's rate over that of its likeliest split in two, and 0 if it has no parts.
    /// One longer than an n-gram is split into n-grams instead. `None` once it is sure not to be `enough`.
    pub fn log_lift(&self, fragment: &[Letter], count: u64, enough: impl Fn(f64) -> bool) -> Option<f64> {
        let checked = |lift| enough(lift).then_some(lift);
        let &[first, .., last] = fragment else { return checked(0.0) };
        let log_total = self.log_totals[self.corpus.scope_of(first) as usize];
        let letter_rate = |&letter: &Letter| self.log_rates[letter as usize];
        let log_rate = |run: &[Letter]| match run {
            [letter] => Some(letter_rate(letter)),
            _ => Some(self.occurrences(run)).filter(|&count| count > 0).map(|count| log(count) - log_total),
        };
        // Collapsing makes runs that never occur.
        let part = |run: &[Letter]| log_rate(run).unwrap_or_else(|| run.iter().map(letter_rate).sum());
        if fragment.len() > self.max_length {
            return checked(log(count) - log_total - fragment.chunks(self.max_length).map(part).sum::<f64>());
        }
        let (rate, mut by_chance) = match log_rate(fragment) {
            // The splits at either end are at least this likely.
            Some(rate) => (rate, rate + letter_rate(&first).max(letter_rate(&last))),
            None => (log(count) - log_total, f64::MIN),
        };
        for cut in 1..fragment.len() {
            checked(rate - by_chance)?;
            by_chance = by_chance.max(part(&fragment[..cut]) + part(&fragment[cut..]));
        }
        checked(rate - by_chance)
    }

    fn occurrences(&self, run: &[Letter]) -> u64 {
        let suffixes = &self.suffixes[run[0]];
        let start = suffixes.partition_point(|&(place, _)| self.corpus.letters(place) < run);
        // Most runs are rare, so their end is sought from their start, in steps that double.
        let has_run = |&(place, _): &(Place, u64)| self.corpus.letters(place).starts_with(run);
        let (rest, mut reach) = (&suffixes[start..], 1);
        while rest.get(reach - 1).is_some_and(has_run) {
            reach *= 2;
        }
        let end = start + reach / 2 + rest[reach / 2..rest.len().min(reach - 1)].partition_point(has_run);
        let before = |index: usize| suffixes[..index].last().map_or(0, |&(_, sum)| sum);
        before(end) - before(start)
    }
}

fn log(count: u64) -> f64 {
    (count as f64).ln()
}

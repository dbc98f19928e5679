//! The fragments of each scope with the highest score: support times the log of lift.

use std::cmp::Ordering;

use super::corpus::{Corpus, Letter};
use super::cuts::Cuts;
use super::lift::NgramCounts;
use super::occurrences::Occurrences;
use super::tally::Time;
use super::walk::{Visitor, walk};
use super::{Counted, Durations};
use crate::error::Result;
use crate::fraction::Fraction;

struct Candidate {
    scope: u32,
    merit: Merit,
    fragment: Counted,
    duration: Time,
}

/// The score, and then the count. On a tie in both, the fragment that was visited first wins.
#[derive(Clone, Copy)]
struct Merit(f64, u64);

impl Merit {
    const LEAST: Self = Self(f64::NEG_INFINITY, 0);

    fn compare(self, other: Self) -> Ordering {
        self.0.total_cmp(&other.0).then(self.1.cmp(&other.1))
    }
}

struct Shortlist<'a> {
    corpus: &'a Corpus,
    ngrams: &'a NgramCounts<'a>,
    /// Whether [`NgramCounts::bound`] holds for all fragments.
    is_bounded: bool,
    most: usize,
    /// The best of the earlier scopes.
    settled: Vec<Candidate>,
    scope: u32,
    candidates: Vec<Candidate>,
    /// What a fragment of this scope has to beat.
    bar: Merit,
}

pub fn top_by_lift(
    corpus: &Corpus,
    cuts: &Cuts,
    coverage: Fraction,
    most: usize,
) -> Result<(Vec<Counted>, Durations)> {
    let ngrams = &NgramCounts::new(corpus, cuts)?;
    let start = || {
        let (settled, candidates) = Default::default();
        Shortlist {
            corpus,
            ngrams,
            is_bounded: cuts.are_ngrams(),
            most,
            settled,
            scope: 0,
            candidates,
            bar: Merit::LEAST,
        }
    };
    let mut best = start();
    for stretch in walk(Occurrences::of_fragments(corpus, cuts)?, coverage, start)? {
        for candidate in stretch.settled.into_iter().chain(stretch.candidates) {
            best.enter(candidate.scope);
            best.add(candidate);
        }
    }
    best.settle();
    let timed = best.settled.iter().filter(|best| best.duration != Time::UNKNOWN);
    let durations = timed.map(|best| (best.fragment.place, best.duration)).collect();
    Ok((best.settled.into_iter().map(|best| best.fragment).collect(), durations))
}

impl Shortlist<'_> {
    #[inline]
    fn enter(&mut self, scope: u32) {
        if scope != self.scope {
            self.settle();
            (self.scope, self.bar) = (scope, Merit::LEAST);
        }
    }

    fn add(&mut self, candidate: Candidate) {
        self.candidates.push(candidate);
        if self.candidates.len() / 2 >= self.most {
            self.cut_down();
            self.bar = self.candidates[self.most - 1].merit;
        }
    }

    fn settle(&mut self) {
        self.cut_down();
        self.settled.append(&mut self.candidates);
    }

    fn cut_down(&mut self) {
        self.candidates.sort_by(|a, b| b.merit.compare(a.merit));
        self.candidates.truncate(self.most);
    }

    /// Whether a fragment that starts or ends with this letter could reach the bar.
    #[inline]
    fn could_win(&self, end: Letter, support: u64) -> bool {
        !self.is_bounded || support as f64 * self.ngrams.bound(end) >= self.bar.0
    }
}

impl Visitor for Shortlist<'_> {
    #[inline]
    fn wants(&mut self, first: Letter, support: u64) -> bool {
        self.enter(self.corpus.scope_of(first));
        self.could_win(first, support)
    }

    fn visit(&mut self, fragment: Counted, duration: Time) {
        let (letters, Counted { count, support, .. }) = (self.corpus.letters(fragment.place), fragment);
        if !self.wants(letters[0], support) || !self.could_win(letters[letters.len() - 1], support) {
            return;
        }
        let merit = |lift: f64| Merit(support as f64 * lift, count);
        if let Some(lift) = self.ngrams.log_lift(letters, count, |lift| merit(lift).compare(self.bar).is_gt())
        {
            self.add(Candidate { scope: self.scope, merit: merit(lift), fragment, duration });
        }
    }
}

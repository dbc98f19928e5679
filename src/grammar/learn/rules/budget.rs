//! How much work a search gets, in steps of one or two nanoseconds.

use crate::grammar::learn::sample::Sample;

/// Each symbol needs a place, so the work follows the alphabet.
const FOR_EACH_SYMBOL: f64 = 3.6e7;
const MAX: f64 = 1.6e9;
const MIN_FOR_EACH_DISTINCT: f64 = 30_000.0;
/// A long search on a small sample only finds its accidents.
const MAX_FOR_EACH: f64 = 2.5e6;
/// A model that accepts a greater share of the near misses has much to gain from more work.
const TOLERABLE_LEAK: f64 = 0.1;

#[derive(Clone, Copy)]
pub struct Budget {
    /// For one search.
    pub usual: u64,
    /// With overtime, or for the many searches that keeping a limit takes.
    pub most: u64,
}

impl Budget {
    /// See [`Options::effort`](crate::grammar::Options).
    pub fn new(sample: &Sample, effort: f64) -> Self {
        // Many small searches have more to set up than one large one, so together they get less.
        let share = (MAX * effort.powf(1.2)).min(MAX_FOR_EACH * sample.total() as f64);
        let most = share.max(MIN_FOR_EACH_DISTINCT * sample.counts.len().max(8) as f64).min(MAX);
        Self { usual: most.min(FOR_EACH_SYMBOL * sample.symbols.max(1) as f64) as u64, most: most as u64 }
    }

    /// What is added if the usual work leaves a model that accepts this share of the near misses.
    pub fn overtime(self, leaked: f64) -> u64 {
        ((self.usual as f64 * leaked / TOLERABLE_LEAK) as u64).clamp(self.usual, self.most) - self.usual
    }

    /// How much more evidence the last choices get than the search does, so that they do not fit its accidents.
    pub fn evidence_scale(self) -> usize {
        (self.usual / 12_000_000).clamp(1, 5) as usize
    }
}

//! The sequences that one grammar is learnt from.

use hashbrown::{HashMap, HashSet};

use crate::fraction::Fraction;
use crate::grammar::lists::Lists;
use crate::symbol::{EDGE, SymbolId};

/// Two symbols of which the second directly follows the first. Either may be [`EDGE`].
pub type Step = (SymbolId, SymbolId);

/// Sequences with their counts.
#[derive(Clone, Default)]
pub struct Sample {
    pub sequences: Lists<SymbolId>,
    pub counts: Vec<u64>,
    /// Every symbol is less than this.
    pub symbols: usize,
}

impl Sample {
    /// Each sequence once, in ascending order. The counts must add up to no more than a `u64` holds.
    pub fn new<'a>(symbols: usize, sequences: impl IntoIterator<Item = (&'a [SymbolId], u64)>) -> Self {
        let mut sorted: Vec<_> = sequences.into_iter().collect();
        sorted.sort_unstable();
        let mut sample = Self { symbols, ..Self::default() };
        for copies in sorted.chunk_by(|a, b| a.0 == b.0) {
            sample.push(copies[0].0.iter().copied(), copies.iter().map(|copy| copy.1).sum());
        }
        sample
    }

    /// Numbers the symbols that occur from 0, in the same order. Also returns their old numbers.
    pub fn renumbered<'a>(
        sequences: impl Iterator<Item = (&'a [SymbolId], u64)> + Clone,
    ) -> (Self, Vec<SymbolId>) {
        let mut numbers: HashMap<SymbolId, SymbolId> = HashMap::new();
        for &symbol in sequences.clone().flat_map(|(sequence, _)| sequence) {
            numbers.entry(symbol).or_default();
        }
        let mut old: Vec<SymbolId> = numbers.keys().copied().collect();
        old.sort_unstable();
        numbers.extend(old.iter().copied().zip(0..));
        let mut sample = Self::new(old.len(), sequences);
        sample.sequences.items_mut().iter_mut().for_each(|symbol| *symbol = numbers[&*symbol]);
        (sample, old)
    }

    pub fn push(&mut self, sequence: impl IntoIterator<Item = SymbolId>, count: u64) {
        self.sequences.push(sequence);
        self.counts.push(count);
    }

    /// The symbols from the most frequent to the least.
    pub fn by_frequency(&self) -> Vec<SymbolId> {
        let mut frequencies = vec![0u128; self.symbols];
        for (sequence, count) in self.iter() {
            sequence.iter().for_each(|&symbol| frequencies[symbol as usize] += u128::from(count));
        }
        let mut symbols: Vec<SymbolId> = (0..self.symbols as SymbolId).collect();
        symbols.sort_by_key(|&symbol| std::cmp::Reverse(frequencies[symbol as usize]));
        symbols
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&[SymbolId], u64)> + Clone {
        self.sequences.iter().zip(self.counts.iter().copied())
    }

    pub fn total(&self) -> u64 {
        self.counts.iter().sum()
    }

    /// The distinct steps, in ascending order.
    pub fn steps(&self) -> Vec<Step> {
        let distinct: HashSet<Step> = self.sequences.iter().flat_map(steps_of).collect();
        let mut steps: Vec<Step> = distinct.into_iter().collect();
        steps.sort_unstable();
        steps
    }

    /// For each sequence, the step of it that the fewest take, after how many those are.
    fn rarest_steps(&self) -> Vec<(u64, Step)> {
        // For each step, how many sequences take it, and the last of them.
        let mut supports: HashMap<Step, (u64, usize)> = HashMap::new();
        for (index, (sequence, count)) in self.iter().enumerate() {
            for step in steps_of(sequence) {
                let (support, last) = supports.entry(step).or_insert((count, index));
                if std::mem::replace(last, index) != index {
                    *support += count;
                }
            }
        }
        let rarest_step = |sequence| steps_of(sequence).map(|step| (supports[&step].0, step)).min();
        self.sequences.iter().filter_map(rarest_step).collect()
    }

    /// The share of the sequences that take a step which no other takes.
    pub fn novelty(&self) -> f64 {
        self.rarest_steps().iter().filter(|&&(takers, _)| takers == 1).count() as f64 / self.total() as f64
    }

    /// Whether each sequence stays when the rarest steps are given up, one by one, with all the
    /// sequences that take them, for as long as `share` of the sequences are left.
    pub fn core(&self, share: Fraction) -> Vec<bool> {
        let mut order: Vec<_> = self.rarest_steps().into_iter().zip(0..).collect();
        order.sort_unstable();
        let total = self.total();
        let (mut left, mut stays) = (total, vec![true; order.len()]);
        for together in order.chunk_by(|a, b| a.0 == b.0) {
            left -= together.iter().map(|&(_, index): &(_, usize)| self.counts[index]).sum::<u64>();
            if left == 0 || !share.is_reached_by(left, total) {
                break;
            }
            together.iter().for_each(|&(_, index)| stays[index] = false);
        }
        stays
    }
}

fn steps_of(sequence: &[SymbolId]) -> impl Iterator<Item = Step> {
    sequence.iter().chain(&[EDGE]).scan(EDGE, |last, &next| Some((std::mem::replace(last, next), next)))
}

//! Counting the distinct sequences, in all and in each group.

use std::cmp::Ordering;

use hashbrown::{HashMap, HashSet};

use super::Sequence;
use crate::error::{Result, add_counts};
use crate::symbol::{Alphabet, Runs, SymbolId, grown_to};

/// Numbers depend on how the threads shared the work, so whatever is shown must be ordered by text.
#[derive(Default)]
pub struct Variants {
    pub alphabet: Alphabet,
    pub runs: Runs,
    /// The sequences of each run.
    pub counts: Vec<u64>,
    pub groups: Alphabet,
    /// The sequences of each group and run.
    pub grouped: HashMap<(u32, u32), u64>,
    /// Where each run comes from in each group, as (group, run, source). Sources are numbered among `groups` too.
    pub sources: HashSet<(Option<u32>, u32, u32)>,
    /// While this fits, so does every sum of counts.
    pub total: u64,
    buffer: Vec<SymbolId>,
}

impl Variants {
    /// Adds up what several threads counted.
    pub fn merged(mut parts: Vec<Self>) -> Result<Self> {
        parts.sort_by_key(|part| part.runs.len());
        let mut all = parts.pop().unwrap_or_default();
        parts.into_iter().try_for_each(|part| all.absorb(&part))?;
        Ok(all)
    }

    pub fn symbols(&self, run: u32) -> impl ExactSizeIterator<Item = &str> {
        self.runs.get(run).iter().map(|&symbol| self.alphabet.get(symbol))
    }

    /// Orders runs with their counts: the commonest first, then the shortest, then by text.
    pub fn commonest_first(&self, a: &(u32, u64), b: &(u32, u64)) -> Ordering {
        let (symbols_a, symbols_b) = (self.symbols(a.0), self.symbols(b.0));
        b.1.cmp(&a.1).then(symbols_a.len().cmp(&symbols_b.len())).then_with(|| symbols_a.cmp(symbols_b))
    }

    /// How often each symbol occurs.
    pub fn occurrences(&self) -> Vec<u128> {
        let mut occurrences = vec![0; self.alphabet.len()];
        for (run, &count) in self.runs.iter().zip(&self.counts) {
            run.iter().for_each(|&symbol| occurrences[symbol as usize] += u128::from(count));
        }
        occurrences
    }

    /// Returns the number of its run.
    pub fn add(&mut self, sequence: &Sequence, group: Option<&str>) -> Result<u32> {
        self.total = add_counts(self.total, sequence.copies())?;
        self.buffer.clear();
        self.buffer.extend(sequence.symbols.iter().map(|symbol| self.alphabet.intern(symbol)));
        let run = self.count_buffer(sequence.copies());
        if let Some(group) = group {
            *self.grouped.entry((self.groups.intern(group), run)).or_default() += sequence.copies();
        }
        Ok(run)
    }

    /// Notes a source of a run that was just added.
    pub fn add_source(&mut self, group: Option<&str>, run: u32, source: &str) {
        self.sources.insert((group.map(|group| self.groups.intern(group)), run, self.groups.intern(source)));
    }

    fn absorb(&mut self, other: &Self) -> Result<()> {
        self.total = add_counts(self.total, other.total)?;
        let symbols = self.alphabet.intern_other(&other.alphabet);
        let groups = self.groups.intern_other(&other.groups);
        let mut runs = Vec::with_capacity(other.runs.len());
        for (run, &count) in other.runs.iter().zip(&other.counts) {
            self.buffer.clear();
            self.buffer.extend(run.iter().map(|&symbol| symbols[symbol as usize]));
            runs.push(self.count_buffer(count));
        }
        for (&(group, run), count) in &other.grouped {
            *self.grouped.entry((groups[group as usize], runs[run as usize])).or_default() += count;
        }
        let name = |name: u32| groups[name as usize];
        self.sources.extend(
            other
                .sources
                .iter()
                .map(|&(group, run, source)| (group.map(name), runs[run as usize], name(source))),
        );
        Ok(())
    }

    fn count_buffer(&mut self, copies: u64) -> u32 {
        let run = self.runs.intern(&self.buffer);
        *grown_to(&mut self.counts, run) += copies;
        run
    }
}

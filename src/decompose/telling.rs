//! How much more often a fragment occurs than its parts would give by chance.

use hashbrown::HashMap;

use crate::error::{Result, add_counts};
use crate::symbol::{EDGE, SymbolId, grown_to};

/// How often each short run occurs in each scope, as a tree in which a run hangs below its start.
pub struct Chance {
    longest_run: usize,
    /// From a run and a symbol to the longer run. A scope's empty run hangs below [`EDGE`].
    longer: HashMap<(u32, SymbolId), u32>,
    /// For an empty run, how many symbols its scope has.
    occurrences: Vec<u64>,
}

impl Chance {
    pub fn new(longest_run: usize) -> Self {
        Self { longest_run, longer: HashMap::new(), occurrences: Vec::new() }
    }

    pub fn add(&mut self, scope: u32, symbols: &[SymbolId], copies: u64) -> Result<()> {
        for start in 0..symbols.len() {
            let mut run = EDGE;
            for &symbol in [scope].iter().chain(symbols[start..].iter().take(self.longest_run)) {
                run = *self.longer.entry((run, symbol)).or_insert(self.occurrences.len() as u32);
                let occurrences = grown_to(&mut self.occurrences, run);
                *occurrences = add_counts(*occurrences, copies)?;
            }
        }
        Ok(())
    }

    /// The log of a fragment's rate over that of its likeliest split in two, and 0 if it has no parts.
    /// One longer than the runs that were counted is split into runs of that length instead.
    pub fn log_lift(&self, scope: u32, fragment: &[SymbolId], count: u64) -> f64 {
        if fragment.len() < 2 {
            return 0.0;
        }
        let log_total = self.log_occurrences(scope, &[]).unwrap_or_default();
        let log_rate = |run: &[SymbolId]| Some(self.log_occurrences(scope, run)? - log_total);
        // Collapsing makes runs that never occur.
        let part =
            |run: &[SymbolId]| log_rate(run).unwrap_or_else(|| run.chunks(1).filter_map(log_rate).sum());
        let by_chance = if fragment.len() > self.longest_run {
            fragment.chunks(self.longest_run).map(part).sum()
        } else {
            (1..fragment.len())
                .map(|cut| part(&fragment[..cut]) + part(&fragment[cut..]))
                .fold(f64::MIN, f64::max)
        };
        log_rate(fragment).unwrap_or((count as f64).ln() - log_total) - by_chance
    }

    fn log_occurrences(&self, scope: u32, run: &[SymbolId]) -> Option<f64> {
        let found = [scope]
            .iter()
            .chain(run)
            .try_fold(EDGE, |run, &symbol| self.longer.get(&(run, symbol)).copied())?;
        Some((self.occurrences[found as usize] as f64).ln())
    }
}

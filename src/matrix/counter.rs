//! Counting contexts into a matrix.

use hashbrown::HashMap;

use super::{Cell, Matrix};
use crate::error::{Result, add_counts};
use crate::symbol::{Alphabet, EDGE, SymbolId};

#[derive(Default)]
pub struct Counter {
    alphabet: Alphabet,
    counts: HashMap<[SymbolId; 3], u64>,
    total: u64,
}

impl Counter {
    /// Counts each symbol of a sequence, `copies` times.
    pub fn add_sequence<'a>(
        &mut self,
        symbols: impl IntoIterator<Item = &'a str>,
        copies: u64,
    ) -> Result<()> {
        let mut ids = vec![EDGE];
        ids.extend(symbols.into_iter().map(|symbol| self.alphabet.intern(symbol)));
        ids.push(EDGE);
        for near in ids.windows(3) {
            self.total = add_counts(self.total, copies)?;
            *self.counts.entry([near[1], near[0], near[2]]).or_default() += copies;
        }
        Ok(())
    }

    pub fn add_cell(
        &mut self,
        symbol: &str,
        left: Option<&str>,
        right: Option<&str>,
        count: u64,
    ) -> Result<()> {
        self.total = add_counts(self.total, count)?;
        let key =
            [Some(symbol), left, right].map(|name| name.map_or(EDGE, |name| self.alphabet.intern(name)));
        *self.counts.entry(key).or_default() += count;
        Ok(())
    }

    pub fn finish(self) -> Matrix {
        let (alphabet, renumbered) = self.alphabet.sorted();
        let renumber = |id: SymbolId| if id == EDGE { EDGE } else { renumbered[id as usize] };
        let mut cells: Vec<Cell> = (self.counts.into_iter())
            .map(|(key, count)| {
                let [symbol, left, right] = key.map(renumber);
                Cell { symbol, left, right, count }
            })
            .collect();
        cells.sort_unstable_by_key(|cell| {
            (cell.symbol, cell.left.wrapping_add(1), cell.right.wrapping_add(1))
        });
        Matrix { alphabet, cells }
    }
}

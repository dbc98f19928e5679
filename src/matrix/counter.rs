//! Counting contexts into a matrix.
//!
//! A table of all cells would miss the processor's cache on most updates, and would need sorting
//! afterwards anyway. So a small table takes the frequent cells, and what it evicts is summed by sorting.

use std::hash::BuildHasher;
use std::hint::select_unpredictable;

use foldhash::fast::RandomState;

use super::{Cell, Matrix};
use crate::error::{Result, add_counts};
use crate::sort::sort_by;
use crate::symbol::{Alphabet, EDGE, SymbolId};

const BATCH: usize = 256;
const FEWEST_SLOTS: usize = 1 << 8;
const MOST_SLOTS: usize = 1 << 16;
/// Evicted cells are summed when there are this many, or twice as many as the last sum left.
const FIRST_SUM: usize = 3 << 20;
const VACANT: Cell = Cell { symbol: EDGE, left: EDGE, right: EDGE, count: 0 };

pub struct Counter {
    alphabet: Alphabet,
    batch: Vec<Cell>,
    slots: Vec<Cell>,
    hasher: RandomState,
    evicted: Vec<Cell>,
    next_sum: usize,
    /// While this fits, so does every sum of counts.
    total: u64,
}

impl Default for Counter {
    fn default() -> Self {
        Self {
            alphabet: Alphabet::default(),
            batch: Vec::with_capacity(BATCH),
            slots: vec![VACANT; FEWEST_SLOTS],
            hasher: RandomState::default(),
            evicted: Vec::new(),
            next_sum: FIRST_SUM,
            total: 0,
        }
    }
}

impl Counter {
    /// Counts each symbol of a sequence, `copies` times. Returns this counter's number for the first.
    #[inline]
    pub fn add_sequence<'a>(
        &mut self,
        symbols: impl IntoIterator<Item = &'a str>,
        copies: u64,
    ) -> Result<Option<SymbolId>> {
        let mut symbols = symbols.into_iter();
        let first = symbols.next().map(|name| self.alphabet.intern(name));
        let (mut left, mut symbol) = (EDGE, first.unwrap_or(EDGE));
        while symbol != EDGE {
            let right = symbols.next().map_or(EDGE, |name| self.alphabet.intern(name));
            self.add(Cell { symbol, left, right, count: copies })?;
            (left, symbol) = (symbol, right);
        }
        Ok(first)
    }

    #[inline]
    pub fn add_cell(
        &mut self,
        symbol: &str,
        left: Option<&str>,
        right: Option<&str>,
        count: u64,
    ) -> Result<()> {
        let mut intern = |name: Option<&str>| name.map_or(EDGE, |name| self.alphabet.intern(name));
        let cell = Cell { symbol: intern(Some(symbol)), left: intern(left), right: intern(right), count };
        self.add(cell)
    }

    pub fn finish(self) -> Matrix {
        Self::merge(vec![self]).expect("one counter's total fits").0
    }

    /// Adds up counters that each saw a part of the data. Also returns, for each counter, the
    /// matrix's number for each of its symbols.
    pub fn merge(mut counters: Vec<Self>) -> Result<(Matrix, Vec<Vec<SymbolId>>)> {
        counters.iter().try_fold(0, |total, counter| add_counts(total, counter.total))?;
        let alphabets = counters.iter_mut().map(|counter| std::mem::take(&mut counter.alphabet)).collect();
        let (alphabet, numbers) = Alphabet::union(alphabets);
        let mut cells = Vec::new();
        for (counter, numbers) in counters.into_iter().zip(&numbers) {
            let mut part = counter.evicted;
            part.extend(counter.slots.into_iter().chain(counter.batch).filter(|cell| cell.count > 0));
            for cell in &mut part {
                for id in [&mut cell.symbol, &mut cell.left, &mut cell.right] {
                    *id = numbers.get(*id as usize).copied().unwrap_or(EDGE);
                }
            }
            if cells.is_empty() {
                cells = part;
            } else {
                cells.reserve_exact(part.len());
                cells.extend(part);
            }
        }
        sort_by(&mut cells, |a, b| place(a).cmp(&place(b)));
        sum_neighbours(&mut cells);
        cells.shrink_to_fit();
        Ok((Matrix { alphabet, cells }, numbers))
    }

    #[inline(always)]
    fn add(&mut self, cell: Cell) -> Result<()> {
        self.total = add_counts(self.total, cell.count)?;
        self.batch.push(cell);
        if self.batch.len() == BATCH {
            self.count_batch();
        }
        Ok(())
    }

    /// Whether a cell finds itself in its slot cannot be predicted, so the loop has no branch on that.
    fn count_batch(&mut self) {
        let (mask, mut leaving) = (self.slots.len() - 1, 0);
        for index in 0..self.batch.len() {
            let cell = self.batch[index];
            let slot =
                &mut self.slots[self.hasher.hash_one((cell.symbol, cell.left, cell.right)) as usize & mask];
            let old = *slot;
            let same = (old.symbol == cell.symbol) & (old.left == cell.left) & (old.right == cell.right);
            *slot = Cell { count: cell.count + select_unpredictable(same, old.count, 0), ..cell };
            self.batch[leaving] = old;
            leaving += usize::from(!same & (old.count > 0));
        }
        self.evicted.extend_from_slice(&self.batch[..leaving]);
        self.batch.clear();
        if self.slots.len() < MOST_SLOTS && self.evicted.len() > self.slots.len() {
            // Cells that now lie in the wrong slot are evicted in time, like any other.
            self.slots.resize(self.slots.len() * 4, VACANT);
        }
        if self.evicted.len() + BATCH > self.next_sum {
            self.evicted.sort_unstable_by_key(place);
            sum_neighbours(&mut self.evicted);
            self.next_sum = self.next_sum.max(2 * self.evicted.len());
            self.evicted.reserve_exact(self.next_sum - self.evicted.len());
        }
    }
}

/// A cell's place in the matrix. Adding one brings the edge to the front.
#[inline]
fn place(cell: &Cell) -> u128 {
    u128::from(cell.symbol) << 64
        | u128::from(cell.left.wrapping_add(1)) << 32
        | u128::from(cell.right.wrapping_add(1))
}

fn sum_neighbours(cells: &mut Vec<Cell>) {
    cells.dedup_by(|next, kept| {
        let same = place(next) == place(kept);
        kept.count += if same { next.count } else { 0 };
        same
    });
}

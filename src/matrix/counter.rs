//! Counting contexts into a matrix.
//!
//! A table of all cells would miss the processor's cache on most updates, and would need sorting
//! afterwards anyway. So a small table takes the frequent cells, and what it evicts is summed by sorting.

use std::hash::BuildHasher;
use std::hint::black_box;

use foldhash::fast::RandomState;

use super::Matrix;
use super::named::NamedCells;
use super::packed::{Excess, PackedCell};
use super::sum::{sum_in_place, sum_parts};
use crate::cache::warm;
use crate::error::{Result, add_counts, count_overflow};
use crate::symbol::{Alphabet, EDGE, SymbolId};

const BATCH: usize = 256;
const MIN_SLOTS: usize = 1 << 8;
const SLOTS_IN_CACHE: usize = 1 << 14;
const MAX_SLOTS: usize = 1 << 19;
/// Evicted cells are summed when there are this many, or twice as many as the last sum left.
const FIRST_SUM: usize = 3 << 20;

pub struct Counter {
    alphabet: Alphabet,
    ids: Vec<SymbolId>,
    named: NamedCells,
    batch: Vec<PackedCell>,
    slots: Vec<PackedCell>,
    hasher: RandomState,
    evicted: Vec<PackedCell>,
    next_sum: usize,
    excess: Excess,
    /// While this fits, so does every sum of counts.
    total: u64,
}

impl Default for Counter {
    fn default() -> Self {
        Self {
            alphabet: Alphabet::default(),
            ids: Vec::new(),
            named: NamedCells::default(),
            batch: Vec::new(),
            slots: vec![PackedCell::default(); MIN_SLOTS],
            hasher: RandomState::default(),
            evicted: Vec::new(),
            next_sum: FIRST_SUM,
            excess: Excess::default(),
            total: 0,
        }
    }
}

impl Counter {
    /// Counts each symbol of a sequence, `copies` times. Returns this counter's number for the first.
    #[inline(always)]
    pub fn add_sequence<'a>(
        &mut self,
        symbols: impl IntoIterator<Item = &'a str, IntoIter: Clone>,
        copies: u64,
    ) -> Result<Option<SymbolId>> {
        let Self { alphabet, ids, batch, excess, .. } = self;
        ids.clear();
        ids.push(EDGE);
        alphabet.intern_all(symbols.into_iter(), ids);
        ids.push(EDGE);
        let added = copies.checked_mul(ids.len() as u64 - 2).ok_or_else(count_overflow)?;
        self.total = add_counts(self.total, added)?;
        batch.extend(ids.windows(3).map(|ids| excess.pack([ids[1], ids[0], ids[2]], copies)));
        if batch.len() >= BATCH {
            self.count_batch();
        }
        Ok(Some(self.ids[1]).filter(|&first| first != EDGE))
    }

    #[inline]
    pub fn add_cell(
        &mut self,
        symbol: &str,
        left: Option<&str>,
        right: Option<&str>,
        count: u64,
    ) -> Result<()> {
        self.total = add_counts(self.total, count)?;
        self.named.push([Some(symbol), left, right], count);
        if self.named.len() == BATCH {
            self.add_named();
        }
        Ok(())
    }

    fn add_named(&mut self) {
        // The cells of a sorted matrix do not recur, so the table would only shuffle them.
        let cells = if self.named.is_unsorted { &mut self.batch } else { &mut self.evicted };
        self.named.drain(&mut self.alphabet, |ids, count| cells.push(self.excess.pack(ids, count)));
        self.count_batch();
    }

    pub fn finish(self) -> Matrix {
        Self::merge(vec![self]).expect("one counter's total fits").0
    }

    /// Adds up counters that each saw a part of the data. Also returns, for each counter, the
    /// matrix's number for each of its symbols.
    pub fn merge(mut counters: Vec<Self>) -> Result<(Matrix, Vec<Vec<SymbolId>>)> {
        counters.iter().try_fold(0, |total, counter| add_counts(total, counter.total))?;
        counters.iter_mut().for_each(Self::add_named);
        let alphabets = counters.iter_mut().map(|counter| std::mem::take(&mut counter.alphabet)).collect();
        let (alphabet, numbers) = Alphabet::union(alphabets);
        let (mut parts, mut excess) = (Vec::new(), Excess::default());
        for (mut counter, numbers) in counters.into_iter().zip(&numbers) {
            counter.excess.iter().for_each(|(cell, count)| excess.add(cell.renumbered(numbers), count));
            counter.evicted.extend(counter.slots.into_iter().filter(|cell| cell.count() > 0));
            parts.push((counter.evicted, &numbers[..]));
        }
        let cells = sum_parts(parts, alphabet.len(), excess);
        Ok((Matrix { alphabet, cells }, numbers))
    }

    #[inline(never)]
    fn count_batch(&mut self) {
        let (batch, slots, mut leaving) = (&mut self.batch[..], &mut self.slots[..], 0);
        let mask = slots.len() - 1;
        let place = |cell: PackedCell| self.hasher.hash_one(cell.without_count()) as usize & mask;
        if slots.len() > SLOTS_IN_CACHE {
            warm(batch.iter().map(|&cell| slots[place(cell)].count() as usize));
        }
        for index in 0..batch.len() {
            let cell = batch[index];
            let slot = &mut slots[place(cell)];
            let old = *slot;
            // Whether a cell finds itself in its slot cannot be predicted, so nothing branches on that.
            let taken = old.count() & black_box(u32::from(cell.can_add(old))).wrapping_neg();
            (*slot, batch[leaving]) = (cell.plus(taken), old);
            leaving += usize::from(old.count() > taken);
        }
        self.evicted.extend_from_slice(&batch[..leaving]);
        self.batch.clear();
        if self.slots.len() < MAX_SLOTS && self.evicted.len() > self.slots.len() && leaving > 0 {
            // Cells that now lie in the wrong slot are evicted in time, like any other.
            self.slots.resize(self.slots.len() * 2, PackedCell::default());
        }
        if self.evicted.len() + 2 * BATCH > self.next_sum {
            sum_in_place(&mut self.evicted, self.alphabet.len(), &mut self.excess);
            self.next_sum = self.next_sum.max(2 * self.evicted.len());
            self.evicted.reserve_exact(self.next_sum - self.evicted.len());
        }
    }
}

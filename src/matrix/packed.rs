//! Cells as single numbers, which sort in the order of a matrix.

use hashbrown::HashMap;
use rayon::prelude::*;

use super::Cell;
use crate::lists::Lists;
use crate::symbol::{EDGE, SymbolId};

/// For fewer cells, threads cost more than they save.
pub const FOR_THREADS: usize = 1 << 16;

/// The symbol, its left and right neighbour, and a count, in 32 bits each. Adding one to the neighbours
/// brings the edge to the front.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PackedCell(u128);

impl PackedCell {
    /// With a count of zero.
    #[inline(always)]
    pub fn new([symbol, left, right]: [SymbolId; 3]) -> Self {
        let ids = [symbol, left.wrapping_add(1), right.wrapping_add(1), 0];
        Self(ids.into_iter().fold(0, |packed, id| packed << 32 | u128::from(id)))
    }

    #[inline(always)]
    fn ids(self) -> [SymbolId; 3] {
        let [symbol, left, right] = [96, 64, 32].map(|shift| (self.0 >> shift) as u32);
        [symbol, left.wrapping_sub(1), right.wrapping_sub(1)]
    }

    #[inline(always)]
    pub fn count(self) -> u32 {
        self.0 as u32
    }

    #[inline(always)]
    pub fn without_count(self) -> Self {
        Self(self.0 & !u128::from(u32::MAX))
    }

    /// Whether both are the same cell, and the sum of their counts fits.
    #[inline(always)]
    pub fn can_add(self, other: Self) -> bool {
        (self.without_count() == other.without_count()) & self.count().checked_add(other.count()).is_some()
    }

    /// The sum must fit.
    #[inline(always)]
    pub fn plus(self, count: u32) -> Self {
        Self(self.0 + u128::from(count))
    }

    #[inline(always)]
    pub fn renumbered(self, numbers: &[SymbolId]) -> Self {
        Self::new(self.ids().map(|id| numbers.get(id as usize).copied().unwrap_or(EDGE))).plus(self.count())
    }
}

/// All cells in order. They are first dealt into rows, which are short enough to be sorted within the cache.
pub fn sorted(parts: Vec<Vec<PackedCell>>, symbols: usize) -> Vec<PackedCell> {
    let mut rows = Lists::grouped(symbols, parts.iter().flatten().map(|&cell| (cell.ids()[0], cell)));
    drop(parts);
    if rows.items().len() < FOR_THREADS {
        rows.iter_mut().for_each(<[_]>::sort_unstable);
    } else {
        rows.iter_mut()
            .filter(|row| row.len() > 1)
            .collect::<Vec<_>>()
            .into_par_iter()
            .for_each(<[_]>::sort_unstable);
    }
    rows.into_items()
}

pub fn sum_neighbours(cells: &mut Vec<PackedCell>) {
    cells.dedup_by(|next, kept| kept.can_add(*next).then(|| *kept = kept.plus(next.count())).is_some());
}

/// The matrix of sorted cells. `excess` adds to their counts.
pub fn unpacked_sums(sorted: &[PackedCell], excess: &HashMap<PackedCell, u64>) -> Vec<Cell> {
    let mut cells = Vec::with_capacity(sorted.len());
    cells.extend(sorted.chunk_by(|a, b| a.without_count() == b.without_count()).map(|same| {
        let [symbol, left, right] = same[0].ids();
        let count: u64 = same.iter().map(|cell| u64::from(cell.count())).sum();
        Cell { symbol, left, right, count: count + excess.get(&same[0].without_count()).unwrap_or(&0) }
    }));
    cells.shrink_to_fit();
    cells
}

//! Cells as single numbers, which sort in the order of a matrix.

use hashbrown::HashMap;

use super::Cell;
use crate::symbol::{EDGE, SymbolId};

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
    pub fn ids(self) -> [SymbolId; 3] {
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

/// The parts of counts that are too large to pack, by the cell without its count.
#[derive(Default)]
pub struct Excess(HashMap<PackedCell, u64>);

impl Excess {
    #[inline(always)]
    pub fn pack(&mut self, ids: [SymbolId; 3], count: u64) -> PackedCell {
        let cell = PackedCell::new(ids);
        u32::try_from(count).map(|count| cell.plus(count)).unwrap_or_else(|_| {
            self.add(cell, count - 1);
            cell.plus(1)
        })
    }

    #[inline(always)]
    pub fn unpack(&self, cell: PackedCell) -> Cell {
        let [symbol, left, right] = cell.ids();
        Cell {
            symbol,
            left,
            right,
            count: u64::from(cell.count()) + self.0.get(&cell.without_count()).unwrap_or(&0),
        }
    }

    #[cold]
    pub fn add(&mut self, cell: PackedCell, count: u64) {
        *self.0.entry(cell.without_count()).or_default() += count;
    }

    pub fn iter(&self) -> impl Iterator<Item = (PackedCell, u64)> {
        self.0.iter().map(|(&cell, &count)| (cell, count))
    }
}

//! The sparse matrix of symbols by their contexts.

mod counter;
mod named;
mod packed;
mod sum;

pub use counter::Counter;

use crate::symbol::{Alphabet, EDGE, SymbolId};

/// How often `symbol` stands between `left` and `right`, either of which may be [`EDGE`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cell {
    pub symbol: SymbolId,
    pub left: SymbolId,
    pub right: SymbolId,
    pub count: u64,
}

/// Symbols are numbered in bytewise order, and cells are sorted by symbol, left and right, with the
/// edge first. So a matrix does not depend on the order of its data. The sum of its counts fits a `u64`.
#[derive(Clone, Debug, Default)]
pub struct Matrix {
    alphabet: Alphabet,
    cells: Vec<Cell>,
}

impl Matrix {
    /// Every symbol that a cell names. One that is only ever a neighbour has no row.
    pub fn alphabet(&self) -> &Alphabet {
        &self.alphabet
    }

    pub fn cells(&self) -> &[Cell] {
        &self.cells
    }

    /// The cells of each symbol that has any.
    pub fn rows(&self) -> impl Iterator<Item = &[Cell]> {
        self.cells.chunk_by(|a, b| a.symbol == b.symbol)
    }

    /// The name of a neighbour, or `None` for the edge.
    pub fn neighbour(&self, id: SymbolId) -> Option<&str> {
        (id != EDGE).then(|| self.alphabet.get(id))
    }

    pub fn retain_rows(&mut self, keep: impl Fn(&[Cell]) -> bool) {
        let (mut start, mut kept) = (0, 0);
        while let Some(row) = self.cells[start..].chunk_by(|a, b| a.symbol == b.symbol).next() {
            let end = start + row.len();
            if keep(row) {
                self.cells.copy_within(start..end, kept);
                kept += end - start;
            }
            start = end;
        }
        self.cells.truncate(kept);
        self.cells.shrink_to_fit();
    }
}

pub fn row_total(row: &[Cell]) -> u64 {
    row.iter().map(|cell| cell.count).sum()
}

pub fn begins_a_sequence(row: &[Cell]) -> bool {
    row[0].left == EDGE
}

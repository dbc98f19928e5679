//! Cells whose symbols wait to be interned together.

use std::ops::Range;

use super::Cell;
use crate::symbol::{Alphabet, EDGE, SymbolId};

const NO_NAME: usize = usize::MAX;

#[derive(Default)]
pub struct NamedCells {
    text: String,
    names: Vec<Range<usize>>,
    /// Places in `names`, with a count.
    cells: Vec<([usize; 3], u64)>,
    ids: Vec<SymbolId>,
    /// Some cell's symbol came before that of an earlier one.
    pub is_unsorted: bool,
}

impl NamedCells {
    pub fn len(&self) -> usize {
        self.cells.len()
    }

    #[inline]
    pub fn push(&mut self, names: [Option<&str>; 3], count: u64) {
        let mut places = self.cells.last().map_or([NO_NAME; 3], |&(places, _)| places);
        for (index, (place, name)) in places.iter_mut().zip(names).enumerate() {
            // In a sorted matrix, a cell mostly repeats the first names of the one before.
            let before = self.names.get(*place).map(|range| &self.text[range.clone()]);
            if name != before {
                self.is_unsorted |= index == 0 && name < before;
                *place = name.map_or(NO_NAME, |name| {
                    self.names.push(self.text.len()..self.text.len() + name.len());
                    self.text.push_str(name);
                    self.names.len() - 1
                });
            }
        }
        self.cells.push((places, count));
    }

    pub fn drain_into(&mut self, alphabet: &mut Alphabet, cells: &mut Vec<Cell>) {
        self.ids.clear();
        alphabet.intern_all(self.names.iter().map(|name| &self.text[name.clone()]), &mut self.ids);
        let id = |place: usize| self.ids.get(place).copied().unwrap_or(EDGE);
        cells.extend(self.cells.drain(..).map(|([symbol, left, right], count)| Cell {
            symbol: id(symbol),
            left: id(left),
            right: id(right),
            count,
        }));
        self.names.clear();
        self.text.clear();
    }
}

//! Cells whose symbols wait to be interned together.

use std::ops::Range;

use crate::symbol::{Alphabet, EDGE, SymbolId, same_bytes};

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
            if !name
                .zip(before)
                .map_or(name == before, |(name, before)| same_bytes(name.as_bytes(), before.as_bytes()))
            {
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

    /// `each` gets the numbers of the symbol and its neighbours, and the count.
    pub fn drain(&mut self, alphabet: &mut Alphabet, mut each: impl FnMut([SymbolId; 3], u64)) {
        self.ids.clear();
        alphabet.intern_all(self.names.iter().map(|name| &self.text[name.clone()]), &mut self.ids);
        let id = |place: usize| self.ids.get(place).copied().unwrap_or(EDGE);
        self.cells.drain(..).for_each(|(places, count)| each(places.map(id), count));
        self.names.clear();
        self.text.clear();
    }
}

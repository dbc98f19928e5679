//! Symbols as small dense numbers.

mod arena;
mod interner;

pub use arena::Arena;
pub(crate) use arena::same_bytes;
pub use interner::Interner;

pub type SymbolId = u32;

/// Stands for the edge of a sequence where a neighbour is expected. No symbol has this number.
pub const EDGE: SymbolId = SymbolId::MAX;

/// The distinct symbols of some data.
pub type Alphabet = Interner<String>;

/// Distinct runs of interned symbols.
pub type Runs = Interner<Vec<SymbolId>>;

/// Characters that take no room or that turn the text around.
pub fn is_invisible(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{ad}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{feff}')
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}')
}

/// The entry for a number in a table that grows as new numbers are given out.
#[inline]
pub fn grown_to<T: Default>(table: &mut Vec<T>, id: u32) -> &mut T {
    if table.len() <= id as usize {
        table.resize_with(id as usize + 1, T::default);
    }
    &mut table[id as usize]
}

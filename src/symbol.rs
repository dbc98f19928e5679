//! Interning: each distinct symbol, or run of symbols, gets a small dense number.

use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Range;

use foldhash::fast::RandomState;
use rayon::prelude::*;

use crate::cache::warm;

pub type SymbolId = u32;

/// Stands for the edge of a sequence where a neighbour is expected. No symbol has this number.
pub const EDGE: SymbolId = SymbolId::MAX;

/// The distinct symbols of some data.
pub type Alphabet = Interner<String>;

/// Distinct runs of interned symbols.
pub type Runs = Interner<Vec<SymbolId>>;

/// A buffer that holds interned values end to end.
pub trait Arena: Default + Sync {
    type Value: ?Sized + Ord;
    /// Returns the length of the buffer afterwards.
    fn append(&mut self, value: &Self::Value) -> usize;
    fn slice(&self, range: Range<usize>) -> &Self::Value;
    fn holds_at(&self, range: Range<usize>, value: &Self::Value) -> bool;
    /// The item at a place as a number, or 0 at the end.
    fn first_item(&self, start: usize) -> usize;
    fn hash(state: &RandomState, value: &Self::Value) -> u64;
    /// The start of a value as a number that sorts as the value does, unless it ties.
    fn prefix(value: &Self::Value) -> u128;
}

impl Arena for String {
    type Value = str;

    fn append(&mut self, value: &str) -> usize {
        self.push_str(value);
        self.len()
    }

    #[inline]
    fn slice(&self, range: Range<usize>) -> &str {
        &self[range]
    }

    #[inline(always)]
    fn holds_at(&self, range: Range<usize>, value: &str) -> bool {
        same_bytes(&self.as_bytes()[range], value.as_bytes())
    }

    #[inline(always)]
    fn first_item(&self, start: usize) -> usize {
        self.as_bytes().get(start).map_or(0, |&byte| byte.into())
    }

    #[inline(always)]
    fn hash(state: &RandomState, value: &str) -> u64 {
        let mut hasher = state.build_hasher();
        hasher.write(value.as_bytes());
        hasher.finish()
    }

    fn prefix(value: &str) -> u128 {
        Vec::<u8>::prefix(value.as_bytes())
    }
}

impl<T: Copy + Ord + Hash + Sync + Into<u128>> Arena for Vec<T> {
    type Value = [T];

    fn append(&mut self, value: &[T]) -> usize {
        self.extend_from_slice(value);
        self.len()
    }

    #[inline]
    fn slice(&self, range: Range<usize>) -> &[T] {
        &self[range]
    }

    #[inline]
    fn holds_at(&self, range: Range<usize>, value: &[T]) -> bool {
        self[range] == *value
    }

    #[inline(always)]
    fn first_item(&self, start: usize) -> usize {
        self.get(start).map_or(0, |&item| item.into() as usize)
    }

    #[inline]
    fn hash(state: &RandomState, value: &[T]) -> u64 {
        state.hash_one(value)
    }

    fn prefix(value: &[T]) -> u128 {
        let item = |index: usize| value.get(index).map_or(0, |&item| item.into());
        (0..size_of::<u128>() / size_of::<T>())
            .fold(0, |prefix, index| prefix << (8 * size_of::<T>()) | item(index))
    }
}

/// Numbers distinct values from 0, in the order in which they are first seen.
#[derive(Clone, Debug)]
pub struct Interner<A> {
    arena: A,
    /// Value `i` lies between `bounds[i]` and `bounds[i + 1]`.
    bounds: Vec<usize>,
    /// Open addressing with linear probing, at most half full. A general table costs a further cache miss.
    table: Vec<Entry>,
    state: RandomState,
}

/// With its hash beside it, the table grows without a visit to every value.
#[derive(Clone, Copy, Debug)]
struct Entry {
    id: u32,
    hash: u32,
}

const VACANT: Entry = Entry { id: EDGE, hash: 0 };
/// Up to this many values, a table stays in the cache.
const FEW: usize = 1 << 13;

impl<A: Arena> Default for Interner<A> {
    fn default() -> Self {
        Self { arena: A::default(), bounds: vec![0], table: vec![VACANT; 4], state: RandomState::default() }
    }
}

impl<A: Arena> Interner<A> {
    #[inline(always)]
    pub fn intern(&mut self, value: &A::Value) -> u32 {
        let hash = A::hash(&self.state, value) as u32;
        self.find(hash, value).unwrap_or_else(|| self.insert(hash, value))
    }

    #[inline]
    pub fn id(&self, value: &A::Value) -> Option<u32> {
        self.find(A::hash(&self.state, value) as u32, value)
    }

    #[inline]
    pub fn get(&self, id: u32) -> &A::Value {
        self.arena.slice(span(&self.bounds, id))
    }

    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The values in the order of their numbers.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &A::Value> + Clone {
        (0..self.len() as u32).map(|id| self.get(id))
    }

    /// The same values numbered in ascending order, and the new number of each old one.
    /// What is computed on those numbers does not depend on the order of the input.
    pub fn sorted(&self) -> (Self, Vec<u32>) {
        let mut order: Vec<(u128, u32)> = self.iter().map(A::prefix).zip(0..).collect();
        order.par_sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| self.get(a.1).cmp(self.get(b.1))));
        let mut sorted = Self { table: self.table.clone(), state: self.state.clone(), ..Self::default() };
        let mut renumbered = vec![0; order.len()];
        for (new, (_, old)) in (0..).zip(order) {
            renumbered[old as usize] = new;
            sorted.bounds.push(sorted.arena.append(self.get(old)));
        }
        for entry in &mut sorted.table {
            entry.id = renumbered.get(entry.id as usize).copied().unwrap_or(VACANT.id);
        }
        (sorted, renumbered)
    }

    /// All values of the parts in ascending order, and for each part the new number of each old one.
    pub fn union(parts: Vec<Self>) -> (Self, Vec<Vec<u32>>) {
        let mut parts = parts.into_iter();
        let Some(mut all) = parts.next() else { return Default::default() };
        let mut numbers = vec![(0..all.len() as u32).collect::<Vec<_>>()];
        numbers.extend(parts.map(|part| all.intern_other(&part)));
        let (sorted, renumbered) = all.sorted();
        numbers.iter_mut().flatten().for_each(|id| *id = renumbered[*id as usize]);
        (sorted, numbers)
    }

    /// Like [`Interner::intern`] for each value, adding the numbers to `ids`. For values that are spread over a
    /// large table the time goes to cache misses, and these overlap when each step has a loop of its own.
    #[inline(always)]
    pub fn intern_all<'a>(&mut self, values: impl Iterator<Item = &'a A::Value> + Clone, ids: &mut Vec<u32>)
    where
        A::Value: 'a,
    {
        if self.len() <= FEW {
            for value in values {
                ids.push(self.intern(value));
            }
            return;
        }
        let start = ids.len();
        ids.extend(values.clone().map(|value| A::hash(&self.state, value) as u32));
        let guesses = &mut ids[start..];
        warm(guesses.iter().map(|&hash| self.table[hash as usize & (self.table.len() - 1)].id as usize));
        for guess in guesses.iter_mut() {
            *guess = self.probe(*guess, |_| true).unwrap_or(0);
        }
        self.warm(guesses);
        for (guess, value) in guesses.iter_mut().zip(values) {
            if !self.arena.holds_at(span(&self.bounds, *guess), value) {
                *guess = self.intern(value);
            }
        }
    }

    /// Brings these values into the cache, all at the same time.
    #[inline(always)]
    pub fn warm(&self, ids: &[u32]) {
        if self.len() > FEW {
            warm(ids.iter().map(|&id| self.arena.first_item(self.bounds[id as usize])));
        }
    }

    /// The number here of each value of another interner.
    pub fn intern_other(&mut self, other: &Self) -> Vec<u32> {
        const BATCH: usize = 256;
        let mut ids = Vec::with_capacity(other.len());
        for start in (0..other.len()).step_by(BATCH) {
            let batch = start as u32..other.len().min(start + BATCH) as u32;
            self.intern_all(batch.map(|id| other.get(id)), &mut ids);
        }
        ids
    }

    #[inline(always)]
    fn find(&self, hash: u32, value: &A::Value) -> Option<u32> {
        self.probe(
            hash,
            #[inline(always)]
            |id| self.arena.holds_at(span(&self.bounds, id), value),
        )
    }

    /// The first value with this hash that is wanted.
    #[inline(always)]
    fn probe(&self, hash: u32, is_wanted: impl Fn(u32) -> bool) -> Option<u32> {
        let mut place = hash as usize;
        loop {
            let entry = self.table[place & (self.table.len() - 1)];
            if entry.id == VACANT.id {
                return None;
            } else if entry.hash == hash && is_wanted(entry.id) {
                return Some(entry.id);
            }
            place += 1;
        }
    }

    #[inline(never)]
    fn insert(&mut self, hash: u32, value: &A::Value) -> u32 {
        assert!(self.len() < EDGE as usize, "more than {EDGE} distinct values");
        let (id, size) = (self.len() as u32, self.table.len());
        self.bounds.push(self.arena.append(value));
        if 2 * self.len() > size {
            let old = std::mem::replace(&mut self.table, vec![VACANT; 2 * size]);
            old.into_iter().filter(|entry| entry.id != VACANT.id).for_each(|entry| self.place(entry));
        }
        self.place(Entry { id, hash });
        id
    }

    #[inline]
    fn place(&mut self, entry: Entry) {
        let mask = self.table.len() - 1;
        let mut place = entry.hash as usize & mask;
        while self.table[place].id != VACANT.id {
            place = (place + 1) & mask;
        }
        self.table[place] = entry;
    }
}

/// For the few bytes of a symbol, a call to `memcmp` costs more than the comparison.
#[inline(always)]
pub fn same_bytes(a: &[u8], b: &[u8]) -> bool {
    fn same_ends<const SIZE: usize>(a: &[u8], b: &[u8]) -> bool {
        (a.first_chunk::<SIZE>() == b.first_chunk()) & (a.last_chunk::<SIZE>() == b.last_chunk())
    }
    a.len() == b.len()
        && match a.len() {
            1..4 => (a[0] == b[0]) & (a[a.len() / 2] == b[a.len() / 2]) & (a.last() == b.last()),
            4..8 => same_ends::<4>(a, b),
            8..=16 => same_ends::<8>(a, b),
            17..=32 => same_ends::<16>(a, b),
            _ => a == b,
        }
}

#[inline]
fn span(bounds: &[usize], id: u32) -> Range<usize> {
    bounds[id as usize]..bounds[id as usize + 1]
}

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

#[cfg(test)]
mod tests {
    #[test]
    fn a_difference_in_any_byte_is_seen() {
        for length in 0..40 {
            let plain = vec![b'a'; length];
            assert!(super::same_bytes(&plain, &plain.clone()));
            for place in 0..length {
                let mut other = plain.clone();
                other[place] = b'b';
                assert!(!super::same_bytes(&plain, &other), "{place} of {length}");
            }
        }
    }
}

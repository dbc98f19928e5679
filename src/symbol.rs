//! Interning: each distinct symbol, or run of symbols, gets a small dense number.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

pub type SymbolId = u32;

/// Stands for the edge of a sequence where a neighbour is expected. No symbol has this number.
pub const EDGE: SymbolId = SymbolId::MAX;

/// The distinct symbols of some data.
pub type Alphabet = Interner<String>;

/// Distinct runs of interned symbols.
pub type Runs = Interner<Vec<SymbolId>>;

/// A buffer that holds interned values end to end.
pub trait Arena: Default {
    type Value: ?Sized + Ord;
    /// Returns the length of the buffer afterwards.
    fn append(&mut self, value: &Self::Value) -> usize;
    fn slice(&self, range: Range<usize>) -> &Self::Value;
    fn holds_at(&self, range: Range<usize>, value: &Self::Value) -> bool;
    fn hash(state: &RandomState, value: &Self::Value) -> u64;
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

    #[inline]
    fn holds_at(&self, range: Range<usize>, value: &str) -> bool {
        self.as_bytes()[range] == *value.as_bytes()
    }

    #[inline]
    fn hash(state: &RandomState, value: &str) -> u64 {
        state.hash_one(value)
    }
}

impl Arena for Vec<SymbolId> {
    type Value = [SymbolId];

    fn append(&mut self, value: &[SymbolId]) -> usize {
        self.extend_from_slice(value);
        self.len()
    }

    #[inline]
    fn slice(&self, range: Range<usize>) -> &[SymbolId] {
        &self[range]
    }

    #[inline]
    fn holds_at(&self, range: Range<usize>, value: &[SymbolId]) -> bool {
        self[range] == *value
    }

    #[inline]
    fn hash(state: &RandomState, value: &[SymbolId]) -> u64 {
        state.hash_one(value)
    }
}

/// Numbers distinct values from 0, in the order in which they are first seen.
#[derive(Clone, Debug)]
pub struct Interner<A> {
    arena: A,
    /// Value `i` lies between `bounds[i]` and `bounds[i + 1]`.
    bounds: Vec<usize>,
    table: HashTable<u32>,
    state: RandomState,
}

impl<A: Arena> Default for Interner<A> {
    fn default() -> Self {
        Self { arena: A::default(), bounds: vec![0], table: HashTable::new(), state: RandomState::default() }
    }
}

impl<A: Arena> Interner<A> {
    #[inline]
    pub fn intern(&mut self, value: &A::Value) -> u32 {
        let hash = A::hash(&self.state, value);
        self.find(hash, value).unwrap_or_else(|| self.insert(hash, value))
    }

    #[inline]
    pub fn id(&self, value: &A::Value) -> Option<u32> {
        self.find(A::hash(&self.state, value), value)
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
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &A::Value> {
        (0..self.len() as u32).map(|id| self.get(id))
    }

    /// The same values numbered in ascending order, and the new number of each old one.
    /// What is computed on those numbers does not depend on the order of the input.
    pub fn sorted(&self) -> (Self, Vec<u32>) {
        let mut order: Vec<u32> = (0..self.len() as u32).collect();
        order.sort_unstable_by_key(|&id| self.get(id));
        let mut sorted = Self::default();
        let mut renumbered = vec![0; order.len()];
        for id in order {
            renumbered[id as usize] = sorted.intern(self.get(id));
        }
        (sorted, renumbered)
    }

    #[inline]
    fn find(&self, hash: u64, value: &A::Value) -> Option<u32> {
        self.table.find(hash, |&id| self.arena.holds_at(span(&self.bounds, id), value)).copied()
    }

    fn insert(&mut self, hash: u64, value: &A::Value) -> u32 {
        assert!(self.len() < EDGE as usize, "more than {EDGE} distinct values");
        let id = self.len() as u32;
        self.bounds.push(self.arena.append(value));
        self.table
            .insert_unique(hash, id, |&id| A::hash(&self.state, self.arena.slice(span(&self.bounds, id))));
        id
    }
}

#[inline]
fn span(bounds: &[usize], id: u32) -> Range<usize> {
    bounds[id as usize]..bounds[id as usize + 1]
}

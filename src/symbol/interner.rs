//! Interning: each distinct symbol, or run of symbols, gets a small dense number.

use std::ops::Range;

use foldhash::fast::RandomState;
use rayon::prelude::*;

use super::{Arena, EDGE};
use crate::cache::warm;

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
        Self { arena: A::default(), bounds: vec![0], table: vec![VACANT; 16], state: RandomState::default() }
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
        // A probe that meets another value is a mispredicted branch, so a table that fits the cache is kept emptier.
        if self.len() > size / if size <= FEW { 4 } else { 2 } {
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

#[inline]
fn span(bounds: &[usize], id: u32) -> Range<usize> {
    bounds[id as usize]..bounds[id as usize + 1]
}

//! Searching the index.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::components::Components;
use super::index::{Index, Posting, column_bit, postings_of};
use super::sparse::Entry;
use super::vectors::Row;
use crate::progress;

/// A floor that nothing reaches.
pub(super) const STOP: f32 = f32::INFINITY;

/// What a search is for.
pub(super) trait Goal {
    /// Whether there is nothing more to learn from the component with this root.
    fn is_done_with(&self, root: Row) -> bool;

    /// Whether the twins that are listed after a row can be passed over once it has been seen.
    fn stands_for_twins(&self, _root: Row) -> bool {
        true
    }

    /// Takes a row whose cosine, as estimated, reaches the floor. Returns the floor to go on with.
    fn take(&mut self, row: Row, estimate: f32) -> f32;
}

/// The goal of seeing rows outside the component of a given one.
pub(super) struct Outside<'a, F>(pub Row, pub &'a Components, pub F);

impl<F: FnMut(Row, f32) -> f32> Goal for Outside<'_, F> {
    #[inline]
    fn is_done_with(&self, root: Row) -> bool {
        self.1.root(self.0) == root
    }

    #[inline]
    fn take(&mut self, row: Row, estimate: f32) -> f32 {
        (self.2)(row, estimate)
    }
}

/// One thread's room for searching.
pub(super) struct Searcher<'a> {
    index: &'a Index<'a>,
    components: &'a Components,
    /// The query, with a place for every column.
    units: Vec<f32>,
    /// The rows that this search has estimated.
    seen: Marks,
    probes: Vec<(u32, Posting)>,
    /// How many postings all searches have looked at.
    pub steps: usize,
}

impl<'a> Searcher<'a> {
    pub fn new(index: &'a Index, components: &'a Components) -> Self {
        let (units, seen) = (vec![0.0; index.vectors.width()], Marks::new(index.vectors.len()));
        Self { index, components, units, seen, probes: Vec::new(), steps: 0 }
    }

    /// Shows the goal each row that reaches the floor, once. The query is no longer than 1.
    #[inline]
    pub fn search(&mut self, query: &[Entry], mut floor: f32, goal: &mut impl Goal) {
        self.seen.clear();
        self.probes.clear();
        self.probes.extend(postings_of(query, floor));
        query.iter().for_each(|entry| self.units[entry.column as usize] = entry.unit);
        for position in 0..self.probes.len() {
            floor = self.scan(position, &query[position + 1..], floor, goal);
        }
        query.iter().for_each(|entry| self.units[entry.column as usize] = 0.0);
    }

    /// Goes down the list of one column of the query, after which the query has the entries `later`.
    #[inline]
    fn scan(&mut self, position: usize, later: &[Entry], mut floor: f32, goal: &mut impl Goal) -> f32 {
        /// Ruling a row out is cheaper than finding its component, which is done only this often, to leap.
        const LEAP_EVERY: usize = 16;
        let (column, own) = self.probes[self.probes.len() - 1 - position];
        // Rounded up, because a part of it is subtracted below.
        let later_square = (own.heaviest.unit.powi(2) + own.light_square) * (1.0 + 4.0 * f32::EPSILON);
        let later_bits = own.light_bits | later.first().map_or(0, |_| column_bit(own.heaviest.column));
        let list = self.index.list(column);
        let (mut at, mut steps) = (0, 0);
        while let Some(other) = list.get(at).filter(|other| other.tail * own.tail >= floor) {
            let facing = self.units[other.heaviest.column as usize];
            let known = own.unit * other.unit + facing * other.heaviest.unit;
            let may_share_more = other.light_bits & later_bits != 0;
            let most_square =
                f32::from(may_share_more) * other.light_square * (later_square - facing * facing);
            let may_reach =
                most_square >= (floor - known).max(0.0).powi(2) && (may_share_more || known >= floor);
            let mut next = at + 1 + other.twins as usize;
            steps += 1;
            if may_reach || steps % LEAP_EVERY == 0 {
                let root = self.components.root(other.row);
                if goal.is_done_with(root) {
                    let end = self.index.end_of_run(column, at, self.components);
                    next = if may_reach && next > end && !goal.stands_for_twins(root) {
                        end
                    } else {
                        end.max(next)
                    };
                } else if may_reach {
                    let estimate = match may_share_more {
                        _ if self.seen.has(other.row) => -1.0,
                        true => own.unit * other.unit + self.dot_after(column, later, other.row),
                        false => known,
                    };
                    self.seen.set(other.row);
                    if estimate >= floor {
                        next = if other.twins == 0 || goal.stands_for_twins(root) { next } else { at + 1 };
                        floor = goal.take(other.row, estimate);
                    }
                }
            }
            at = next;
        }
        self.steps += steps;
        floor
    }

    /// The part of the cosine that comes from the columns after `column`.
    #[inline]
    fn dot_after(&self, column: u32, later: &[Entry], row: Row) -> f32 {
        let other = self.index.vectors.row(row);
        let mut dot = 0.0;
        if other.len() > 16 * later.len() {
            // A long row has most of the common columns, so those lie close to its end.
            let (mut unsearched, mut end_column) = (other, self.units.len() as u32);
            for entry in later.iter().rev() {
                let start = unsearched.len().saturating_sub((end_column - entry.column) as usize);
                let at = start + unsearched[start..].partition_point(|other| other.column < entry.column);
                if let Some(other) = unsearched.get(at).filter(|other| other.column == entry.column) {
                    dot += f64::from(entry.unit * other.unit);
                }
                (unsearched, end_column) = (&unsearched[..at], entry.column);
            }
        } else {
            for entry in other.iter().rev().take_while(|entry| entry.column > column) {
                dot += f64::from(entry.unit * self.units[entry.column as usize]);
            }
        }
        dot as f32
    }
}

/// Gives each job to one of the threads, and returns what they push, in no particular order.
pub(super) fn search_in_parallel<J: Sync, T: Send>(
    index: &Index,
    components: &Components,
    jobs: &[J],
    work: impl Fn(&mut Searcher, &J, &mut Vec<T>) + Sync,
) -> Vec<T> {
    const BATCH: usize = 32;
    let next = AtomicUsize::new(0);
    let take_batches = || {
        let (mut searcher, mut found) = (Searcher::new(index, components), Vec::new());
        while let Some(batch) = jobs.chunks(BATCH).nth(next.fetch_add(1, Relaxed)) {
            batch.iter().for_each(|job| work(&mut searcher, job, &mut found));
            progress::advance(batch.len() as u64);
        }
        found
    };
    if jobs.len() <= 4 * BATCH {
        return take_batches();
    }
    rayon::broadcast(|_| take_batches()).into_iter().flatten().collect()
}

/// A set of rows that is emptied in constant time.
pub(super) struct Marks {
    marks: Vec<u32>,
    current: u32,
}

impl Marks {
    pub fn new(rows: usize) -> Self {
        Self { marks: vec![0; rows], current: 1 }
    }

    pub fn clear(&mut self) {
        if self.current == u32::MAX {
            *self = Self::new(self.marks.len());
        }
        self.current += 1;
    }

    #[inline]
    pub fn has(&self, row: Row) -> bool {
        self.marks[row as usize] == self.current
    }

    #[inline]
    pub fn set(&mut self, row: Row) {
        self.marks[row as usize] = self.current;
    }
}

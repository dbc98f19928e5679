//! Searching the index.

use std::ops::Range;

use super::components::Components;
use super::index::Index;
use super::kdtree::{Extreme, Visit};
use super::postings::{List, Posting, column_bit, postings_of};
use super::shortcuts::{Home, ListTree, Shortcuts};
use super::sieve::Sums;
use super::sparse::Coordinate;
use super::vectors::Row;
use crate::cache::warm;

/// A floor that nothing reaches.
pub(super) const STOP: f32 = f32::INFINITY;

// What some work costs in steps, which is mostly waiting for memory.
const FETCH: u64 = 16;
const READ_ROW: u64 = 100;
const FIND_COLUMN: u64 = 64;

/// Up to this many steps for each entry of the query, a search turns to the sieve at once.
const CHEAP_SIFTING: u64 = if cfg!(test) { 20 } else { 4000 };

/// What a search is for.
pub(super) trait Goal {
    /// Whether there is nothing more to learn from the component with this root.
    fn is_done_with(&self, root: Row) -> bool;

    /// Whether this row and its twins may still be of use.
    fn wants(&self, _row: Row) -> bool {
        true
    }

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
    seen: RowSet,
    probes: Vec<(u32, Posting)>,
    sums: Sums<'a>,
    /// How many postings all searches have looked at.
    pub postings: usize,
    /// The work of all searches, for a budget to take.
    pub steps: u64,
}

impl<'a> Searcher<'a> {
    pub fn new(index: &'a Index, components: &'a Components) -> Self {
        let (units, seen) = (vec![0.0; index.vectors.width], RowSet::new(index.vectors.rows.len()));
        Self {
            index,
            components,
            units,
            seen,
            probes: Vec::new(),
            sums: Sums::default(),
            postings: 0,
            steps: 0,
        }
    }

    pub fn has_shortcuts(&self) -> bool {
        self.index.shortcuts().is_some()
    }

    /// Shows the goal each row that reaches the floor, once. The query is no longer than 1.
    #[inline]
    pub fn search(&mut self, query: &[Coordinate], mut floor: f32, goal: &mut impl Goal) {
        self.seen.clear();
        self.probes.clear();
        self.probes.extend(postings_of(query, floor));
        query.iter().for_each(|entry| self.units[entry.column as usize] = entry.unit);
        let (shortcuts, start) = (self.index.shortcuts(), self.steps);
        // The floor and the cost at which the sieve was last prepared.
        let mut prepared = None;
        for position in 0..self.probes.len() {
            let probe = Probe::new(self.probes[self.probes.len() - 1 - position], &query[position + 1..]);
            if probe.tail < floor && shortcuts.is_some() {
                break;
            }
            if let Some(tree) = shortcuts.and_then(|shortcuts| shortcuts.tree(probe.column)) {
                floor = self.descend(tree, &query[position..], probe, floor, goal);
                continue;
            }
            if let Some(shortcuts) = shortcuts {
                let cost = match prepared {
                    Some((at, cost)) if at == floor => cost,
                    _ => {
                        self.steps += FETCH * query.len() as u64;
                        self.sums.prepare(&shortcuts.sieve, query, floor)
                    }
                };
                prepared = Some((floor, cost));
                // A search may end early. So unless sifting is cheap, it first spends a part of what that would cost.
                if cost <= CHEAP_SIFTING * query.len() as u64 + 3 * (self.steps - start) {
                    self.sift(shortcuts, query, floor, goal);
                    break;
                }
            }
            let list = self.index.list(probe.column);
            floor = self.scan(list, 0..list.postings.len(), &query[position + 1..], probe, floor, goal);
        }
        query.iter().for_each(|entry| self.units[entry.column as usize] = 0.0);
        self.steps += FETCH + 4 * query.len() as u64;
    }

    /// Scans the leaves of a tree that may reach the floor. `query` begins with the tree's column.
    fn descend(
        &mut self,
        tree: &ListTree,
        query: &[Coordinate],
        probe: Probe,
        mut floor: f32,
        goal: &mut impl Goal,
    ) -> f32 {
        let (list, entries) = (tree.list(), query.iter().map(|entry| (entry.column, entry.unit.into())));
        let steps = tree.tree.walk(entries, Extreme::Highest, |Visit { places, is_leaf, bound }| {
            if bound < floor.into() {
                return false;
            }
            let (start, end) = (tree.starts[places.start] as usize, tree.starts[places.end] as usize);
            let is_done = goal.is_done_with(self.components.root(list.postings[start].row))
                && list.end_of_run(start, self.components) >= end;
            if is_leaf && !is_done {
                floor = self.scan(list, start..end, &query[1..], probe, floor, goal);
            }
            !is_done
        });
        self.steps += steps;
        floor
    }

    /// Finishes a search with the rows that pass the sieve.
    fn sift(&mut self, shortcuts: &Shortcuts, query: &[Coordinate], mut floor: f32, goal: &mut impl Goal) {
        let (rows, (mut passed, steps)) = (&self.index.vectors.rows, self.sums.sift(floor));
        self.steps += steps + FETCH * passed.len() as u64;
        passed.retain(|&(vector, _)| {
            let Home { row, twins, .. } = shortcuts.homes[vector as usize];
            goal.wants(row) && (twins > 0 || !goal.is_done_with(self.components.root(row)))
        });
        let last = |&(vector, _): &(u32, f32)| {
            rows[shortcuts.homes[vector as usize].row].last().map(|entry| entry.column as usize)
        };
        warm(passed.iter().filter_map(last));
        for (vector, sum) in passed {
            if sum + self.sums.lacking() < floor {
                continue;
            }
            let Home { row, column, at, twins } = shortcuts.homes[vector as usize];
            let (lacking, read) = self.sums.lacking_in(&rows[row], &self.units);
            self.steps += 2 * FETCH + 3 * read;
            if sum + lacking < floor {
                continue;
            }
            let (list, mut at) = (self.index.list(column), at as usize);
            let end = at + 1 + twins as usize;
            while at < end {
                self.steps += FETCH;
                let row = list.postings[at].row;
                let root = self.components.root(row);
                let is_last = at + 1 == end || goal.stands_for_twins(root);
                if !goal.is_done_with(root) {
                    if self.seen.has(row) {
                        break;
                    }
                    let estimate = self.dot_from(0, query, row);
                    if estimate < floor {
                        break;
                    }
                    floor = goal.take(row, estimate);
                }
                at = if is_last { end } else { list.end_of_run(at, self.components) };
            }
        }
    }

    /// Goes down part of the list of one column, after which the query has the entries `later`.
    #[inline]
    fn scan(
        &mut self,
        list: List,
        Range { start: mut at, end }: Range<usize>,
        later: &[Coordinate],
        probe: Probe,
        mut floor: f32,
        goal: &mut impl Goal,
    ) -> f32 {
        /// Ruling a row out is cheaper than finding its component, which is done only this often, to leap.
        const LEAP_EVERY: usize = 32;
        while at < end {
            let window = &list.postings[at..end.min(at + LEAP_EVERY)];
            let stop = probe.first_not_ruled_out(window, &self.units, floor);
            let passed = stop.unwrap_or(window.len() - 1);
            self.postings += passed + 1;
            self.steps += FETCH + 3 * passed as u64;
            at += passed;
            let other = &list.postings[at];
            if other.tail * probe.tail < floor {
                break;
            }
            let (root, mut next) = (self.components.root(other.row), at + 1 + other.twins as usize);
            if goal.is_done_with(root) {
                let end = list.end_of_run(at, self.components);
                next = if stop.is_some() && next > end && !goal.stands_for_twins(root) {
                    end
                } else {
                    end.max(next)
                };
            } else if stop.is_some() && goal.wants(other.row) && !self.seen.has(other.row) {
                self.seen.set(other.row);
                let estimate = match probe.may_share_light(other) {
                    true => probe.unit * other.unit + self.dot_from(probe.column + 1, later, other.row),
                    false => probe.known(other, &self.units).0,
                };
                if estimate >= floor {
                    next = if other.twins == 0 || goal.stands_for_twins(root) { next } else { at + 1 };
                    floor = goal.take(other.row, estimate);
                }
            }
            at = next;
        }
        floor
    }

    /// The part of the cosine that comes from `column` and those after it, where the query has `later`.
    #[inline]
    fn dot_from(&mut self, column: u32, later: &[Coordinate], row: Row) -> f32 {
        let other = &self.index.vectors.rows[row];
        let (mut dot, mut steps) = (0.0, READ_ROW);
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
                steps += FIND_COLUMN;
            }
        } else {
            for entry in other.iter().rev().take_while(|entry| entry.column >= column) {
                steps += 3;
                dot += f64::from(entry.unit * self.units[entry.column as usize]);
            }
        }
        self.steps += steps;
        dot as f32
    }
}

/// The query as one of its columns sees it.
#[derive(Clone, Copy)]
struct Probe {
    column: u32,
    unit: f32,
    tail: f32,
    /// The squared length of the later entries. Rounded up, because a part of it gets subtracted.
    later_square: f32,
    later_bits: u32,
}

impl Probe {
    fn new((column, own): (u32, Posting), later: &[Coordinate]) -> Self {
        let later_square = (own.heaviest.unit.powi(2) + own.light_square) * (1.0 + 4.0 * f32::EPSILON);
        let later_bits = own.light_bits | later.first().map_or(0, |_| column_bit(own.heaviest.column));
        Self { column, unit: own.unit, tail: own.tail, later_square, later_bits }
    }

    /// The part of the cosine that a posting shows, and the query's unit in the row's heaviest column.
    #[inline]
    fn known(self, other: &Posting, units: &[f32]) -> (f32, f32) {
        let facing = units[other.heaviest.column as usize];
        (self.unit * other.unit + facing * other.heaviest.unit, facing)
    }

    #[inline]
    fn may_share_light(self, other: &Posting) -> bool {
        other.light_bits & self.later_bits != 0
    }

    /// The first posting that may reach the floor, or from which on none can.
    /// Most of the time goes here, so it is a loop of its own, with one branch.
    #[inline(never)]
    fn first_not_ruled_out(self, postings: &[Posting], units: &[f32], floor: f32) -> Option<usize> {
        postings.iter().position(|other| {
            let (known, facing) = self.known(other, units);
            let max_square = other.light_square * (self.later_square - facing * facing);
            let light_may_do = self.may_share_light(other) & (max_square >= (floor - known).powi(2));
            (known >= floor) | light_may_do | (other.tail * self.tail < floor)
        })
    }
}

/// A set of rows that is emptied in constant time.
pub(super) struct RowSet {
    marks: Vec<u32>,
    current: u32,
}

impl RowSet {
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

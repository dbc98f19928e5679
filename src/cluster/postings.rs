//! An inverted index that finds the rows whose cosine with a given vector reaches a floor.
//!
//! Take the rarest column that two rows share. Their cosine is at most the product of their *tails*,
//! their lengths from that column on. So a row is listed only under the columns where its tail reaches
//! the floor, longest tails first, and a search leaves each list as soon as the product falls short.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::components::Components;
use super::for_each;
use super::sparse::{Coordinate, Sparse};
use super::vectors::Row;
use crate::lists::Lists;

/// A row as one of its columns sees it, with enough about the later columns to rule out most pairs.
#[derive(Clone, Copy, Default)]
pub(super) struct Posting {
    pub row: Row,
    /// How many of the postings that follow belong to twins of this row.
    pub twins: u32,
    pub unit: f32,
    /// The length of the row from this column on.
    pub tail: f32,
    /// The entry that weighs most after this column.
    pub heaviest: Coordinate,
    /// The squared length of the other entries after this column.
    pub light_square: f32,
    /// The [`column_bit`] of each of those.
    pub light_bits: u32,
}

/// Rows that have no bit in common have no column in common.
pub(super) fn column_bit(column: u32) -> u32 {
    1 << (column % u32::BITS)
}

pub(super) struct Postings<'a> {
    pub vectors: &'a Sparse,
    pub floor: f32,
    postings: Lists<Posting>,
    runs: Vec<AtomicU32>,
}

impl<'a> Postings<'a> {
    /// Lists rows for searches whose floor is at least `floor`. They come in sets of twins.
    pub fn new<'r>(vectors: &'a Sparse, sets: impl Iterator<Item = &'r [Row]> + Clone, floor: f32) -> Self {
        let listed = sets.flat_map(|set| {
            postings_of(&vectors.rows[set[0]], floor).flat_map(move |(column, posting)| {
                let twins = set.iter().zip((0..set.len() as u32).rev());
                twins.map(move |(&row, twins)| (column, Posting { row, twins, ..posting }))
            })
        });
        let mut postings = Lists::grouped(vectors.width, listed);
        let lists = postings.iter_mut().filter(|list| list.len() > 1).collect();
        for_each(lists, |list| list.sort_by_key(|posting| Reverse(posting.tail.to_bits())));
        let runs = postings.items().iter().map(|_| AtomicU32::new(0)).collect();
        Self { vectors, floor, postings, runs }
    }

    pub fn len(&self) -> usize {
        self.postings.items().len()
    }

    #[inline]
    pub fn list(&self, column: u32) -> List<'_> {
        List { postings: &self.postings[column], runs: &self.runs[self.postings.range(column)] }
    }
}

/// The postings of one column.
#[derive(Clone, Copy)]
pub(super) struct List<'a> {
    pub postings: &'a [Posting],
    /// How many postings after each one are known to lie in its component. Components only grow, so
    /// this stays true, and a search leaps over a component however large that is.
    pub runs: &'a [AtomicU32],
}

impl List<'_> {
    /// Where the run of postings ends that begins at `start` and lies in one component.
    pub fn end_of_run(self, start: usize, components: &Components) -> usize {
        let Self { postings: list, runs } = self;
        let after = |at: usize| at + 1 + runs[at].load(Relaxed) as usize;
        let mut end = after(start);
        while end < list.len() && components.are_together(list[end].row, list[start].row) {
            end = after(end);
        }
        // Each run is read once, since another thread may lengthen it at any time.
        let (mut at, mut next) = (start, after(start));
        while next < end {
            runs[at].store((end - at - 1) as u32, Relaxed);
            (at, next) = (next, after(next));
        }
        end
    }
}

/// The columns of a vector where its tail reaches the floor, the most common first.
#[inline]
pub(super) fn postings_of(
    entries: &[Coordinate],
    floor: f32,
) -> impl Iterator<Item = (u32, Posting)> + Clone {
    let square = |entry: Coordinate| f64::from(entry.unit).powi(2);
    let (mut heaviest, mut light_square, mut light_bits) = (Coordinate::default(), 0.0, 0);
    entries.iter().rev().filter_map(move |&entry| {
        let tail = ((square(entry) + square(heaviest) + light_square) as f32).sqrt();
        let (unit, row, twins) = (entry.unit, 0, 0);
        let posting =
            Posting { row, twins, unit, tail, heaviest, light_square: light_square as f32, light_bits };
        let light = if entry.unit > heaviest.unit { std::mem::replace(&mut heaviest, entry) } else { entry };
        light_square += square(light);
        light_bits |= if light.unit > 0.0 { column_bit(light.column) } else { 0 };
        (tail >= floor).then_some((entry.column, posting))
    })
}

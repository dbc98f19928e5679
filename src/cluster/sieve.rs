//! Ruling out rows by partial dot products, where very many share a column or two with the query.
//!
//! A sum over all the columns where the product of two tails reaches some depth lacks less than that depth
//! of the cosine. So only rows whose sum comes that close to the floor are worth a look. A term of the sums
//! costs far less than reading a row does.

use std::cmp::Reverse;

use super::for_each;
use super::postings::postings_of;
use super::sparse::Coordinate;
use crate::lists::Lists;

/// The depth as a share of the floor. Less takes more terms, and lets fewer rows through.
const DEPTH: f32 = 0.65;

const STEPS_PER_TERM: usize = 2;

/// Terms are in fixed point and rounded up, so sums are exact and never too low.
const ONE: f32 = u16::MAX as f32;

fn fixed(value: f32) -> u16 {
    ((value * ONE) as u16).saturating_add(1)
}

#[derive(Clone, Copy, Default)]
struct Term {
    vector: u32,
    unit: u16,
    tail: u16,
}

/// An inverted index like the main one, but deeper and with far smaller postings.
pub(super) struct Sieve {
    terms: Lists<Term>,
    vectors: usize,
}

impl Sieve {
    /// For searches whose floor is at least `floor`.
    pub fn new<'a>(
        vectors: impl ExactSizeIterator<Item = &'a [Coordinate]> + Clone,
        width: usize,
        floor: f32,
    ) -> Self {
        let listed = vectors.clone().zip(0..).flat_map(|(entries, vector)| {
            postings_of(entries, floor * DEPTH).map(move |(column, posting)| {
                (column, Term { vector, unit: fixed(posting.unit), tail: fixed(posting.tail) })
            })
        });
        let mut terms = Lists::grouped(width, listed);
        let lists = terms.iter_mut().filter(|list| list.len() > 1).collect();
        for_each(lists, |list| list.sort_by_key(|term| Reverse(term.tail)));
        Self { terms, vectors: vectors.len() }
    }
}

/// The terms of one of the query's columns.
#[derive(Clone, Copy)]
struct Reach<'a> {
    terms: &'a [Term],
    /// The query's unit.
    unit: u16,
    /// Only the terms with at least this tail count. They come first.
    least_tail: u16,
}

/// One thread's room for sifting.
#[derive(Default)]
pub(super) struct Sums<'a> {
    lists: Vec<Reach<'a>>,
    depth: f32,
    /// A sum counts from `zero`, which rises past all of them with each query. That saves clearing them.
    sums: Vec<u32>,
    zero: u32,
}

impl<'a> Sums<'a> {
    /// Returns about how many steps it would take to sift, and to look at what passes.
    pub fn prepare(&mut self, sieve: &'a Sieve, query: &[Coordinate], floor: f32) -> u64 {
        const STEPS_PER_PASS: usize = 200;
        self.sums.resize(sieve.vectors, 0);
        self.depth = floor * DEPTH;
        self.lists.clear();
        self.lists.extend(postings_of(query, self.depth).map(|(column, own)| Reach {
            terms: &sieve.terms[column],
            unit: fixed(own.unit),
            least_tail: (self.depth / own.tail * ONE) as u16,
        }));
        // Where one term is enough, the sieve holds nothing back.
        let enough = (floor - self.depth) * ONE * ONE;
        let steps = |&Reach { terms, unit, least_tail }: &Reach| {
            // Each term that is looked at stands for those up to the next, which is four times as far down.
            let places = std::iter::successors(Some(0), |place| Some(4 * place + 4));
            let stretch = |place: usize| {
                let term = terms[place];
                let passes = f32::from(unit) * f32::from(term.unit) >= enough;
                let each = STEPS_PER_TERM + STEPS_PER_PASS * usize::from(passes);
                usize::from(term.tail >= least_tail) * each * (terms.len().min(4 * place + 4) - place)
            };
            places.take_while(|&place| place < terms.len()).map(stretch).sum::<usize>() as u64
        };
        self.lists.iter().map(steps).sum()
    }

    /// The vectors that may reach the floor, each with its sum, and the steps that it took.
    pub fn sift(&mut self, floor: f32) -> (Vec<(u32, f32)>, u64) {
        const SHIFT: u32 = 10;
        const SUM_OF_ONE: f32 = ONE * ONE / (1 << SHIFT) as f32;
        let room = (2 * SUM_OF_ONE as u32).saturating_add(self.lists.len() as u32);
        if self.zero.checked_add(room).is_none() {
            self.sums.fill(0);
            self.zero = 0;
        }
        let (zero, lacking, sums) = (self.zero, self.lacking(), &mut self.sums[..]);
        self.zero += room;
        let enough = zero + (((floor - lacking) * SUM_OF_ONE) as u32).max(1);
        let (mut passed, mut steps) = (Vec::new(), 0);
        for &Reach { terms, unit, least_tail } in &self.lists {
            for term in terms.iter().take_while(|term| term.tail >= least_tail) {
                steps += STEPS_PER_TERM as u64;
                let sum = &mut sums[term.vector as usize];
                let (before, product) =
                    (zero.max(*sum), ((u32::from(unit) * u32::from(term.unit)) >> SHIFT) + 1);
                *sum = before + product;
                // One comparison, true only when the sum has just become enough.
                if sum.wrapping_sub(enough) < product {
                    passed.push(term.vector);
                }
            }
        }
        let with_sum = |vector: u32| (vector, (sums[vector as usize] - zero) as f32 / SUM_OF_ONE);
        (passed.into_iter().map(with_sum).collect(), steps)
    }

    /// The most that any sum lacks of the cosine.
    pub fn lacking(&self) -> f32 {
        self.depth * 1.001
    }

    /// The most that the sum of this row lacks, and how many of its last entries it took to tell.
    /// `units` is the query, with a place for every column.
    pub fn lacking_in(&self, row: &[Coordinate], units: &[f32]) -> (f32, u64) {
        let (mut dot, mut square, mut query_square, mut read) = (0.0, 0.0, 0.0, 0);
        for entry in row.iter().rev() {
            let (unit, facing) = (f64::from(entry.unit), f64::from(units[entry.column as usize]));
            (square, query_square) = (square + unit * unit, query_square + facing * facing);
            if square * query_square > f64::from(self.lacking()).powi(2) {
                break;
            }
            (dot, read) = (dot + unit * facing, read + 1);
        }
        (dot as f32 * 1.001, read)
    }
}

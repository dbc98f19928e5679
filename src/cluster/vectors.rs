//! The rows of a matrix as vectors, and how alike two of them are.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use num_bigint::BigUint;

use super::contexts::{Contexts, Table, Weight};
use super::for_each;
use super::sparse::{Coordinate, Sparse, for_each_shared};
use crate::error::Result;
use crate::fraction::Fraction;
use crate::lists::Lists;
use crate::matrix::Matrix;

/// The position of a row among the rows of its matrix.
pub type Row = u32;

/// What a similarity that cannot be computed exactly may lack, and still reach a threshold.
pub(super) const ROUNDING: f64 = 1e-9;

/// In choosing the closest pair, similarities that differ by less than this share count as equal.
/// Otherwise a search would have to look at every one of a million ties.
pub(super) const TIE: f64 = 1e-6;

/// The relative error that estimates in `f32` are allowed. What they can have is under a tenth of it.
const MARGIN: f64 = 1e-5;

crate::named_enum! {
    pub enum Method {
        Cosine = "cosine",
        /// Compares sets: every context that has any weight counts as 1.
        Jaccard = "jaccard",
    }
}

/// What similarity means.
#[derive(Clone, Copy, Debug)]
pub struct Measure {
    pub method: Method,
    pub contexts: Contexts,
    pub weight: Weight,
}

impl Default for Measure {
    fn default() -> Self {
        Self { method: Method::Cosine, contexts: Contexts::Pairs, weight: Weight::Count }
    }
}

/// Rows keep only the columns that another row has too, numbered and sorted rarest first.
pub struct Vectors {
    measure: Measure,
    /// The rows scaled to length 1.
    sparse: Sparse,
    /// The exact weight of each entry.
    weights: Vec<u64>,
    /// The squared length of each row, over all its columns.
    squares: Vec<u128>,
}

impl Vectors {
    pub fn new(matrix: &Matrix, measure: Measure) -> Result<Self> {
        let mut table = Table::new(matrix, measure.contexts)?;
        table.weigh(measure.weight);
        match measure.method {
            Method::Jaccard => table.weights.iter_mut().for_each(|weight| *weight = (*weight).min(1)),
            Method::Cosine if measure.weight == Weight::Count => table.reduce_rows(),
            Method::Cosine => {}
        }
        let (ranks, width) = rank_columns(&table);
        let rank = |column: u32, weight| if weight > 0 { ranks[column as usize] } else { UNSHARED };
        table
            .columns
            .items_mut()
            .iter_mut()
            .zip(&table.weights)
            .for_each(|(column, &weight)| *column = rank(*column, weight));
        drop(ranks);

        let lengths: Vec<usize> =
            table.columns.iter().map(|row| row.iter().filter(|&&rank| rank != UNSHARED).count()).collect();
        let shared = lengths.iter().sum();
        let mut rows = Lists::from_lengths(vec![Coordinate::default(); shared], lengths.into_iter());
        let (mut weights, mut squares) = (vec![0; shared], vec![0; table.len()]);
        let mut unfilled = weights.as_mut_slice();
        let places = (rows.iter_mut().zip(&mut squares).zip(0..)).filter_map(|((entries, square), row)| {
            Some((row, unfilled.split_off_mut(..entries.len())?, entries, square))
        });
        for_each(places.collect(), |(row, weights, entries, square)| {
            *square = fill(&table, row, entries, weights)
        });
        Ok(Self { measure, sparse: Sparse { rows, width }, weights, squares })
    }

    pub fn len(&self) -> usize {
        self.squares.len()
    }

    pub fn is_empty(&self) -> bool {
        self.squares.is_empty()
    }

    /// From 0 to 1. A row without any weight is like no other.
    pub fn similarity(&self, a: Row, b: Row) -> f64 {
        let (dot, a, b) = (self.dot(a, b), self.squares[a as usize], self.squares[b as usize]);
        match self.measure.method {
            _ if dot == 0 => 0.0,
            Method::Cosine => (to_f64(dot) / (to_f64(a) * to_f64(b)).sqrt()).min(1.0),
            Method::Jaccard => to_f64(dot) / to_f64(a + b - dot),
        }
    }

    /// Whether the similarity is at least the threshold: exactly, unless counts are dampened.
    pub fn are_linked(&self, a: Row, b: Row, threshold: Fraction) -> bool {
        if self.is_rounded() {
            return self.similarity(a, b) >= threshold.to_f64() - ROUNDING;
        }
        let (dot, a, b) = (self.dot(a, b), self.squares[a as usize], self.squares[b as usize]);
        let (numerator, denominator) =
            (u128::from(threshold.numerator()), u128::from(threshold.denominator()));
        match self.measure.method {
            _ if dot == 0 => numerator == 0,
            Method::Cosine => product_reaches([dot, dot, denominator.pow(2)], [a, b, numerator.pow(2)]),
            Method::Jaccard => threshold.is_reached_by(dot as u64, (a + b - dot) as u64),
        }
    }

    /// About what [`Vectors::similarity`] costs.
    pub(super) fn steps_to_compare(&self, a: Row, b: Row) -> u64 {
        24 + 6 * self.sparse.rows[a].len().min(self.sparse.rows[b].len()) as u64
    }

    /// Whether every two rows are linked, even those that share nothing.
    pub(super) fn links_all(&self, threshold: Fraction) -> bool {
        threshold.to_f64() <= if self.is_rounded() { ROUNDING } else { 0.0 }
    }

    /// Whether no rows but equal ones can be linked.
    pub(super) fn links_only_twins(&self, threshold: Fraction) -> bool {
        !self.is_rounded() && threshold.numerator() == threshold.denominator()
    }

    /// The estimated cosine under which a pair is sure not to reach this similarity.
    pub(super) fn floor(&self, similarity: f64) -> f32 {
        (self.least_cosine((similarity - ROUNDING).max(0.0)) * (1.0 - MARGIN)) as f32
    }

    /// The estimated cosine under which a pair at best ties with this similarity.
    pub(super) fn floor_past(&self, similarity: f64) -> f32 {
        (self.least_cosine(similarity) * (1.0 + TIE)) as f32
    }

    /// The estimated cosine from which a pair is sure to reach this similarity.
    pub(super) fn ceiling(&self, similarity: f64) -> f32 {
        let cosine = match self.measure.method {
            Method::Cosine => similarity,
            Method::Jaccard => similarity.sqrt(),
        };
        (cosine * (1.0 + MARGIN)) as f32
    }

    /// For each row, the first one that differs from it only in columns that no other row has.
    /// Such twins are equally similar to every third row, so a search needs only one of them.
    pub(super) fn first_twins(&self) -> Vec<Row> {
        let state = RandomState::default();
        let columns = |row| self.sparse.rows[row].iter().map(|entry| entry.column);
        let weights = |row| (self.squares[row as usize], self.exact(row));
        let mut firsts = HashTable::<(u32, Row)>::with_capacity(self.len());
        let spread = |hash: u32| u64::from(hash) << 32 | u64::from(hash);
        (0..self.len() as Row)
            .map(|row| {
                // In a sum no hash has to wait for the one before.
                let columns_hash = columns(row).fold(0, |hash: u64, c| hash.wrapping_add(state.hash_one(c)));
                let hash = state.hash_one((weights(row), columns_hash)) as u32;
                let is_twin = |&(other_hash, other): &(u32, Row)| {
                    other_hash == hash && weights(other) == weights(row) && columns(other).eq(columns(row))
                };
                firsts.entry(spread(hash), is_twin, |first| spread(first.0)).or_insert((hash, row)).get().1
            })
            .collect()
    }

    pub(super) fn sparse(&self) -> &Sparse {
        &self.sparse
    }

    pub(super) fn method(&self) -> Method {
        self.measure.method
    }

    /// The entries of a row at full precision.
    pub(super) fn units(&self, row: Row) -> impl Iterator<Item = (u32, f64)> {
        let scale = to_f64(self.squares[row as usize]).sqrt().recip();
        self.sparse.rows[row]
            .iter()
            .zip(self.exact(row))
            .map(move |(entry, &weight)| (entry.column, weight as f64 * scale))
    }

    pub(super) fn unit_at(&self, row: Row, column: u32) -> f64 {
        self.sparse.rows[row]
            .binary_search_by_key(&column, |entry| entry.column)
            .map_or(0.0, |at| self.exact(row)[at] as f64 / to_f64(self.squares[row as usize]).sqrt())
    }

    /// The similarity that two rows have at least, given their units in one column.
    pub(super) fn least_similarity(&self, a: f64, b: f64) -> f64 {
        match self.measure.method {
            Method::Cosine => a * b,
            Method::Jaccard => (a.powi(-2) + b.powi(-2) - 1.0).recip(),
        }
    }

    /// The similarity that two rows have at least, given their cosine.
    pub(super) fn least_similarity_at(&self, cosine: f64) -> f64 {
        match self.measure.method {
            Method::Cosine => cosine,
            Method::Jaccard => cosine.max(0.0).powi(2),
        }
    }

    fn least_cosine(&self, similarity: f64) -> f64 {
        match self.measure.method {
            Method::Cosine => similarity,
            Method::Jaccard => 2.0 * similarity / (1.0 + similarity),
        }
    }

    fn is_rounded(&self) -> bool {
        self.measure.method == Method::Cosine && self.measure.weight != Weight::Count
    }

    fn exact(&self, row: Row) -> &[u64] {
        &self.weights[self.sparse.rows.range(row)]
    }

    fn dot(&self, a: Row, b: Row) -> u128 {
        let (a_weights, b_weights) = (self.exact(a), self.exact(b));
        let mut dot = 0;
        for_each_shared(&self.sparse.rows[a], &self.sparse.rows[b], |i, j| {
            dot += u128::from(a_weights[i]) * u128::from(b_weights[j]);
        });
        dot
    }
}

const UNSHARED: u32 = u32::MAX;

/// Puts the shared columns of a row in order. Returns its squared length.
fn fill(table: &Table, row: Row, entries: &mut [Coordinate], exact: &mut [u64]) -> u128 {
    let weights = &table.weights[table.columns.range(row)];
    let square: u128 = weights.iter().map(|&weight| u128::from(weight).pow(2)).sum();
    let scale = to_f64(square).sqrt().recip();
    // The room for the weights first serves to sort their columns and places.
    let shared = table.columns[row].iter().zip(0..).filter(|&(&rank, _)| rank != UNSHARED);
    exact.iter_mut().zip(shared).for_each(|(key, (&rank, at))| *key = u64::from(rank) << 32 | at);
    exact.sort_unstable();
    for (entry, key) in entries.iter_mut().zip(exact) {
        let weight = weights[*key as u32 as usize];
        *entry = Coordinate { column: (*key >> 32) as u32, unit: (weight as f64 * scale) as f32 };
        *key = weight;
    }
    square
}

/// The new number of each column, and how many are shared.
fn rank_columns(table: &Table) -> (Vec<u32>, usize) {
    let mut ranks = vec![0u32; table.width];
    for (&column, &weight) in table.columns.items().iter().zip(&table.weights) {
        ranks[column as usize] += u32::from(weight > 0);
    }
    let mut next_rank = vec![0u32; table.len() + 2];
    for &rows in ranks.iter().filter(|&&rows| rows > 1) {
        next_rank[rows as usize] += 1;
    }
    let mut sum = 0;
    for count in &mut next_rank {
        sum += std::mem::replace(count, sum);
    }
    for rank in &mut ranks {
        let next = &mut next_rank[*rank as usize];
        *rank = if *rank > 1 { std::mem::replace(next, *next + 1) } else { UNSHARED };
    }
    (ranks, next_rank[table.len() + 1] as usize)
}

fn product_reaches(left: [u128; 3], right: [u128; 3]) -> bool {
    let small = |factors: [u128; 3]| factors.into_iter().try_fold(1u128, u128::checked_mul);
    let large = |factors: [u128; 3]| factors.into_iter().map(BigUint::from).product::<BigUint>();
    match (small(left), small(right)) {
        (Some(left), Some(right)) => left >= right,
        _ => large(left) >= large(right),
    }
}

/// The same as `as f64`, which for a `u128` is a slow call.
fn to_f64(number: u128) -> f64 {
    #[cold]
    #[inline(never)]
    fn large(number: u128) -> f64 {
        number as f64
    }
    i64::try_from(number).map_or_else(|_| large(number), |small| small as f64)
}

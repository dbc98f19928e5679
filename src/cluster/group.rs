//! A cluster while it grows, and its similarity to another under average or complete linkage.

use std::collections::BTreeMap;

use super::Linkage;
use super::vectors::{Entry, Method, Row, Vectors};

#[derive(Default)]
pub(super) struct Group {
    /// The members in the order in which they came. A run of twins is held as the first of its set, with
    /// the size of the group at the end of the run.
    runs: Vec<(Row, u32)>,
    /// The sum of the members' unit vectors, where that is of use. Empty for a single run.
    sum: BTreeMap<u32, f64>,
}

/// The similarity of two groups when they had these sizes.
#[derive(Clone, Copy, Default)]
pub(super) struct Comparison {
    pub similarity: f64,
    pub own_size: u32,
    pub other_size: u32,
}

impl Group {
    pub fn new(first_twin: Row, size: u32) -> Self {
        Self { runs: vec![(first_twin, size)], sum: BTreeMap::new() }
    }

    pub fn size(&self) -> u32 {
        self.runs.last().map_or(0, |&(_, size)| size)
    }

    /// The members that came after the first `known`, latest first, each with its number of twins.
    fn members_after(&self, known: u32) -> impl Iterator<Item = (Row, u32)> {
        (0..self.runs.len()).rev().map_while(move |at| {
            let ((row, end), start) = (self.runs[at], at.checked_sub(1).map_or(0, |at| self.runs[at].1));
            (end > known).then(|| (row, end - start.max(known)))
        })
    }

    /// The one row that all members are twins of, if there is one.
    fn only_row(&self) -> Option<Row> {
        (self.runs.len() == 1).then(|| self.runs[0].0)
    }
}

pub(super) struct Linker<'a> {
    pub vectors: &'a Vectors,
    pub linkage: Linkage,
}

impl Linker<'_> {
    pub fn absorb(&self, group: &mut Group, other: Group) {
        if self.linkage == Linkage::Average
            && (group.only_row().is_none() || group.only_row() != other.only_row())
        {
            let mut sum = std::mem::take(&mut group.sum);
            let mut add = |column, value| *sum.entry(column).or_default() += value;
            self.for_each_in_sum(group, &mut add);
            self.for_each_in_sum(&other, &mut add);
            group.sum = sum;
        }
        let size = group.size();
        for (row, end) in other.runs {
            group.runs.pop_if(|last| last.0 == row);
            group.runs.push((row, size + end));
        }
    }

    /// A vector to search with. Any group that is similar to this one has a row that is as close to it.
    /// Returns whether the vector is a row.
    pub fn query(&self, group: &Group, query: &mut Vec<Entry>) -> bool {
        query.clear();
        let is_row = self.linkage == Linkage::Complete || group.only_row().is_some();
        if is_row {
            // The latest member tends to be the farthest out, and so rules out most.
            query.extend(group.members_after(0).take(1).flat_map(|(row, _)| self.vectors.entries(row)));
        } else {
            let size = f64::from(group.size());
            query.extend(group.sum.iter().map(|(&column, sum)| Entry { column, unit: (sum / size) as f32 }));
        }
        is_row
    }

    /// Compares two groups, building on an `earlier` comparison of the same two if `other` has not grown
    /// since. A similarity under `least` may be given as any other value under it.
    pub fn compare(&self, own: &Group, other: &Group, earlier: Comparison, least: f64) -> Comparison {
        let (own_size, other_size) = (own.size(), other.size());
        let known = if earlier.other_size == other_size { earlier.own_size } else { 0 };
        let pairs = own.members_after(known).flat_map(|(a, a_twins)| {
            other.members_after(0).map(move |(b, b_twins)| (a, b, f64::from(a_twins) * f64::from(b_twins)))
        });
        let all_pairs = f64::from(own_size) * f64::from(other_size);
        let similarity = match (self.linkage, self.vectors.method()) {
            _ if known == own_size => earlier.similarity,
            (Linkage::Average, Method::Cosine) => self.dot_of_sums(own, other) / all_pairs,
            (Linkage::Average, Method::Jaccard) => {
                let new: f64 = pairs.map(|(a, b, copies)| copies * self.vectors.similarity(a, b)).sum();
                (new + earlier.similarity * f64::from(known) * f64::from(other_size)) / all_pairs
            }
            _ => {
                let lowest = if known > 0 { earlier.similarity } else { 1.0 };
                let lower = |lowest: f64, (a, b, _)| {
                    Some(lowest.min(self.vectors.similarity(a, b))).filter(|&s| s >= least)
                };
                { pairs }.try_fold(lowest, lower).unwrap_or(0.0)
            }
        };
        Comparison { similarity, own_size, other_size }
    }

    /// The sum of the cosines of all pairs.
    fn dot_of_sums(&self, a: &Group, b: &Group) -> f64 {
        if let (Some(a_row), Some(b_row)) = (a.only_row(), b.only_row()) {
            return self.vectors.similarity(a_row, b_row) * f64::from(a.size()) * f64::from(b.size());
        }
        let width =
            |group: &Group| group.only_row().map_or(group.sum.len(), |row| self.vectors.entries(row).len());
        let (short, long) = if width(a) <= width(b) { (a, b) } else { (b, a) };
        let mut dot = 0.0;
        self.for_each_in_sum(short, |column, value| {
            dot += value
                * match long.only_row() {
                    Some(row) => self.vectors.unit_at(row, column) * f64::from(long.size()),
                    None => long.sum.get(&column).copied().unwrap_or(0.0),
                };
        });
        dot
    }

    fn for_each_in_sum(&self, group: &Group, mut visit: impl FnMut(u32, f64)) {
        match group.only_row() {
            Some(row) => self
                .vectors
                .units(row)
                .for_each(|(column, unit)| visit(column, unit * f64::from(group.size()))),
            None => group.sum.iter().for_each(|(&column, &value)| visit(column, value)),
        }
    }
}

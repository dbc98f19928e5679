//! What a cluster remembers of its closest others, so that it need not search after every merge.
//!
//! Under average and complete linkage a union is never closer to anything than its closest part is.
//! So an upper bound on a similarity stays true while the other side grows.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use super::Linkage;
use super::group::Comparison;
use super::vectors::Row;

#[derive(Clone, Copy)]
pub(super) struct Candidate {
    /// A row of the other cluster. A lone row also stands for its later twins.
    pub row: Row,
    pub comparison: Comparison,
    /// The similarity in terms that merges of the owner leave as they are.
    key: f64,
}

impl Candidate {
    pub fn new(row: Row, comparison: Comparison) -> Self {
        Self { row, comparison, key: comparison.similarity }
    }
}

impl Ord for Candidate {
    fn cmp(&self, other: &Self) -> Ordering {
        self.key.total_cmp(&other.key).then(other.row.cmp(&self.row))
    }
}

impl PartialOrd for Candidate {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Candidate {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Candidate {}

pub(super) struct Shortlist {
    candidates: BinaryHeap<Candidate>,
    /// The similarity to a candidate is at most `scale` times its key, plus `shift`.
    scale: f64,
    shift: f64,
    /// The similarity to a cluster that has no part on the list is at most this.
    pub unlisted: f64,
}

impl Default for Shortlist {
    fn default() -> Self {
        Self::new(Vec::new(), 1.0)
    }
}

impl Shortlist {
    pub fn new(candidates: Vec<Candidate>, unlisted: f64) -> Self {
        Self { candidates: candidates.into(), scale: 1.0, shift: 0.0, unlisted }
    }

    /// The candidate with the highest bound.
    pub fn pop(&mut self) -> Option<Candidate> {
        self.candidates.pop()
    }

    /// Lists a candidate that has just been compared.
    pub fn push(&mut self, row: Row, comparison: Comparison) {
        let key = (comparison.similarity - self.shift) / self.scale;
        self.candidates.push(Candidate { row, comparison, key });
    }

    /// Puts back a candidate with the bound that it had.
    pub fn restore(&mut self, candidate: Candidate) {
        self.candidates.push(candidate);
    }

    /// The highest bound on the list.
    pub fn listed(&self) -> f64 {
        self.candidates.peek().map_or(0.0, |top| top.key * self.scale + self.shift)
    }

    /// No similarity is higher than this.
    pub fn bound(&self) -> f64 {
        self.listed().max(self.unlisted)
    }

    /// The owner has absorbed a cluster that makes up `share` of it now, and whose similarities are at
    /// most `bound`.
    pub fn absorb(&mut self, linkage: Linkage, share: f64, bound: f64) {
        if linkage == Linkage::Average {
            let blend = |own: f64| own + share * (bound - own);
            (self.shift, self.unlisted) = (blend(self.shift), blend(self.unlisted));
            self.scale *= 1.0 - share;
        } else {
            self.unlisted = self.unlisted.min(bound);
        }
    }
}

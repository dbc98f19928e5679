//! A choice of method, and the results that it gives for a matrix.

use super::{Budget, Contexts, Linkage, Measure, Member, Shared, Tree, Vectors};
use super::{classes, link, members, shared_contexts};
use crate::error::Result;
use crate::fraction::Fraction;
use crate::matrix::Matrix;
use crate::observer::Observer;

const CONTEXTS_EXPLAINED: usize = 5;

/// Where clustering stops.
#[derive(Clone, Copy)]
pub enum Stop {
    /// When no similarity reaches this.
    Threshold(Fraction),
    /// At this many clusters of the tree.
    Clusters(usize),
    /// At this many classes of a bigram model, which needs no similarities.
    Classes(usize),
}

pub struct Plan<'a> {
    pub measure: Measure,
    pub linkage: Linkage,
    pub stop: Stop,
    pub observer: &'a dyn Observer,
}

impl Plan<'_> {
    /// The lowest similarity that links two clusters.
    pub fn threshold(&self) -> Fraction {
        if let Stop::Threshold(threshold) = self.stop { threshold } else { Fraction::ZERO }
    }

    pub fn vectors(&self, matrix: &Matrix) -> Result<Vectors> {
        Vectors::new(matrix, self.measure)
    }

    pub fn tree(&self, matrix: &Matrix) -> Result<Tree> {
        let vectors = self.vectors(matrix)?;
        let mut tree =
            Tree::new(&vectors, self.linkage, self.threshold(), &mut Budget::new(&vectors, self.observer))?;
        if let Stop::Clusters(count) | Stop::Classes(count) = self.stop {
            tree.stop_at(count);
        }
        Ok(tree)
    }

    pub fn members(&self, matrix: &Matrix) -> Result<Vec<Member>> {
        let labels = match self.stop {
            Stop::Threshold(threshold) => {
                let vectors = self.vectors(matrix)?;
                link(&vectors, self.linkage, threshold, &mut Budget::new(&vectors, self.observer))?
            }
            Stop::Clusters(_) => self.tree(matrix)?.clusters(),
            Stop::Classes(count) => classes(matrix, count, self.observer)?,
        };
        Ok(members(matrix, &labels))
    }

    pub fn shared_contexts(&self, matrix: &Matrix) -> Result<Vec<Shared>> {
        let contexts = if let Stop::Classes(_) = self.stop { Contexts::Sides } else { self.measure.contexts };
        Ok(shared_contexts(matrix, &self.members(matrix)?, contexts, CONTEXTS_EXPLAINED))
    }
}

//! The order in which clusters merge.

use std::cmp::Reverse;

use super::budget::Budget;
use super::components::Components;
use super::link::Link;
use super::members::symbols_and_totals;
use super::vectors::{ROUNDING, Row, Vectors};
use super::{Linkage, chain, spanning};
use crate::error::Result;
use crate::fraction::Fraction;
use crate::matrix::Matrix;
use crate::symbol::SymbolId;

/// Two clusters, by their names at that moment, become one that is named `cluster`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Merge {
    pub cluster: SymbolId,
    pub absorbed: SymbolId,
    pub similarity: f64,
    /// The members after the merge.
    pub size: u32,
}

/// The clusters at one threshold.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Level {
    pub threshold: f64,
    pub clusters: usize,
    /// The members of the largest cluster.
    pub largest: u32,
    /// The clusters that have one member.
    pub singletons: usize,
}

/// Every merge whose similarity reaches a threshold.
pub struct Tree {
    rows: usize,
    threshold: Fraction,
    pub(super) links: Vec<Link>,
}

impl Tree {
    pub(super) fn new(
        vectors: &Vectors,
        linkage: Linkage,
        threshold: Fraction,
        budget: &mut Budget,
    ) -> Result<Self> {
        let links = match linkage {
            Linkage::Single => spanning::links(vectors, threshold, budget)?,
            Linkage::Average | Linkage::Complete => chain::links(vectors, linkage, threshold, budget)?,
        };
        let mut tree = Self { rows: vectors.len(), threshold, links };
        if vectors.links_all(threshold) {
            let roots = tree.clusters().into_iter().zip(0..).filter(|(root, row)| root == row);
            tree.links.extend(roots.skip(1).map(|(b, _)| Link { a: 0, b, similarity: 0.0 }));
        }
        Ok(tree)
    }

    /// Undoes the last merges, until there are at least that many clusters.
    pub fn stop_at(&mut self, clusters: usize) {
        self.links.truncate(self.rows.saturating_sub(clusters));
    }

    /// For each row, the first row of its cluster after all merges.
    pub fn clusters(&self) -> Vec<Row> {
        let components = Components::new(self.rows);
        for link in &self.links {
            components.join(link.a, link.b);
        }
        components.roots()
    }

    /// The merges in order. `matrix` is the one that the vectors came from.
    pub fn merges(&self, matrix: &Matrix) -> Vec<Merge> {
        let mut names = symbols_and_totals(matrix);
        (self.replay())
            .map(|(link, [(first, first_size), (last, last_size)])| {
                let mut parts = [names[first as usize], names[last as usize]];
                parts.sort_by_key(|&(symbol, total)| (Reverse(total), symbol));
                names[first as usize] = parts[0];
                let (similarity, size) = (link.similarity, first_size + last_size);
                Merge { cluster: parts[0].0, absorbed: parts[1].0, similarity, size }
            })
            .collect()
    }

    /// The clusters at 1, 0.95, 0.9 and so on, down to the threshold of the tree.
    pub fn sweep(&self) -> Vec<Level> {
        const STEPS: u32 = 20;
        let lowest = self.threshold.to_f64();
        let steps = (0..=STEPS).rev().map(|step| f64::from(step) / f64::from(STEPS));
        let mut level = Level { threshold: 1.0, clusters: self.rows, largest: 1, singletons: self.rows };
        let mut merges = self.replay().peekable();
        (steps.filter(|&step| step > lowest).chain([lowest]).filter(|_| self.rows > 0))
            .map(|threshold| {
                while let Some((_, [(_, a), (_, b)])) =
                    merges.next_if(|(link, _)| link.similarity >= threshold - ROUNDING)
                {
                    level.clusters -= 1;
                    level.largest = level.largest.max(a + b);
                    level.singletons -= usize::from(a == 1) + usize::from(b == 1);
                }
                Level { threshold, ..level }
            })
            .collect()
    }

    /// Each link with the root and the size of the two clusters that it joins. The first root remains.
    fn replay(&self) -> impl Iterator<Item = (&Link, [(Row, u32); 2])> {
        let (components, mut sizes) = (Components::new(self.rows), vec![1; self.rows]);
        self.links.iter().map(move |link| {
            let (a, b) = (components.root(link.a), components.root(link.b));
            let parts = [a.min(b), a.max(b)].map(|root| (root, sizes[root as usize]));
            components.join(a, b);
            sizes[parts[0].0 as usize] += parts[1].1;
            (link, parts)
        })
    }
}

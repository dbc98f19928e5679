//! Clusters of symbols that occur in similar contexts. `docs/clustering.md` explains the methods.
//!
//! Turn a matrix into [`Vectors`], label its rows with `link`, and name the clusters with `members`.
//! `classes` labels rows straight from the matrix. A [`Plan`] does all of that.

mod budget;
mod chain;
mod classes;
mod components;
mod contexts;
mod explain;
mod group;
mod index;
mod kdtree;
mod link;
mod members;
mod nearest;
mod pairs;
mod plan;
mod postings;
mod search;
mod shortcuts;
mod shortlist;
mod sieve;
mod single;
mod spanning;
mod sparse;
#[cfg(test)]
mod tests;
mod tree;
mod vectors;
mod waves;

pub use classes::classes;
pub use contexts::{Contexts, Weight};
pub use explain::{Context, Shared, shared_contexts};
pub use members::{Member, members};
pub use pairs::for_each_pair;
pub use plan::{Plan, Stop};
pub use tree::{Level, Merge, Tree};
pub use vectors::{Measure, Method, Row, Vectors};

use rayon::prelude::*;

use crate::error::Result;
use crate::fraction::Fraction;
use budget::Budget;

crate::named_enum! {
    /// Which pair of their members gives the similarity of two clusters.
    pub enum Linkage {
        /// The most similar.
        Single = "single",
        /// All of them, by their mean.
        Average = "average",
        /// The least similar.
        Complete = "complete",
    }
}

/// Merges clusters while their similarity reaches the threshold. Gives each row the first row of its cluster.
fn link(vectors: &Vectors, linkage: Linkage, threshold: Fraction, budget: &mut Budget) -> Result<Vec<Row>> {
    match linkage {
        _ if vectors.links_all(threshold) => Ok(vec![0; vectors.len()]),
        Linkage::Single => single::clusters(vectors, threshold, budget),
        Linkage::Average | Linkage::Complete => {
            Ok(Tree::new(vectors, linkage, threshold, budget)?.clusters())
        }
    }
}

/// Starts threads only where there are enough items for them to pay.
fn for_each<T: Send>(items: Vec<T>, work: impl Fn(T) + Send + Sync) {
    const WORTH_THREADS: usize = 1000;
    if items.len() < WORTH_THREADS {
        items.into_iter().for_each(work);
    } else {
        items.into_par_iter().for_each(work);
    }
}

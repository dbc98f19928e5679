//! What a search reads: the postings, and their shortcuts once the work has shown that those would pay.

use std::sync::OnceLock;

use super::budget::Budget;
use super::postings::{List, Postings};
use super::shortcuts::{Shortcuts, is_crowded};
use super::sparse::Sparse;
use super::vectors::Row;

/// The steps for each cell from which shortcuts pay for their making.
const PATIENCE_FOR_LINKS: u64 = 250;
/// A search for the closest row takes more steps anyway. And shortcuts meet tied rows in another order, so
/// with this patience ordinary data keeps its tree.
const PATIENCE_FOR_MERGES: u64 = 20_000;
/// The same where most postings would be in trees, which are sure to help.
const PATIENCE_FOR_CROWDS: u64 = 2000;

pub(super) struct Index<'a> {
    pub vectors: &'a Sparse,
    postings: Postings<'a>,
    shortcuts: OnceLock<Shortcuts>,
    is_crowded: OnceLock<bool>,
}

impl<'a> Index<'a> {
    /// See [`Postings::new`].
    pub fn new<'r>(vectors: &'a Sparse, sets: impl Iterator<Item = &'r [Row]> + Clone, floor: f32) -> Self {
        let postings = Postings::new(vectors, sets, floor);
        Self { vectors, postings, shortcuts: OnceLock::new(), is_crowded: OnceLock::new() }
    }

    pub fn len(&self) -> usize {
        self.postings.len()
    }

    #[inline]
    pub fn list(&self, column: u32) -> List<'_> {
        self.postings.list(column)
    }

    pub fn shortcuts(&self) -> Option<&Shortcuts> {
        self.shortcuts.get()
    }

    /// Adds the shortcuts if searches for any linked row have proved costly.
    pub fn adapt_to_links(&self, budget: &Budget) {
        if budget.is_costlier_than(PATIENCE_FOR_LINKS) {
            self.add_shortcuts();
        }
    }

    /// The same for searches for the closest row.
    pub fn adapt_to_merges(&self, budget: &Budget) {
        let is_crowded = || *self.is_crowded.get_or_init(|| is_crowded(&self.postings));
        if budget.is_costlier_than(PATIENCE_FOR_MERGES)
            || budget.is_costlier_than(PATIENCE_FOR_CROWDS) && is_crowded()
        {
            self.add_shortcuts();
        }
    }

    pub fn add_shortcuts(&self) {
        self.shortcuts.get_or_init(|| Shortcuts::new(&self.postings));
    }
}

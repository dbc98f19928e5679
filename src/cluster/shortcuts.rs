//! What an index adds once going down its lists has proved costly.
//!
//! A long list whose rows differ in few columns gets a k-d tree. A sieve serves rows that have many.

use std::sync::atomic::AtomicU32;

use rayon::prelude::*;

use super::kdtree::{Axes, KdTree};
use super::postings::{List, Posting, Postings};
use super::sieve::Sieve;
use super::vectors::Row;

const MIN_SETS_FOR_TREE: usize = if cfg!(test) { 4 } else { 256 };
const MIN_SHARE_OF_AXES: f64 = 0.9;

/// Whether most postings would be in trees.
pub(super) fn is_crowded(index: &Postings) -> bool {
    let in_trees = (0..index.vectors.width as u32).filter(|&column| ListTree::plan(index, column).is_some());
    2 * in_trees.map(|column| index.list(column).postings.len()).sum::<usize>() > index.len()
}

pub(super) struct Shortcuts {
    /// Sorted by column.
    trees: Vec<(u32, ListTree)>,
    pub sieve: Sieve,
    /// For each vector of the sieve.
    pub homes: Vec<Home>,
}

/// The first row of a set of twins, and where the set begins in the list of its first column.
#[derive(Clone, Copy)]
pub(super) struct Home {
    pub row: Row,
    pub column: u32,
    pub at: u32,
    pub twins: u32,
}

impl Shortcuts {
    pub fn new(index: &Postings) -> Self {
        let (rows, columns) = (&index.vectors.rows, 0..index.vectors.width as u32);
        let mut homes: Vec<Home> = Vec::new();
        for column in columns.clone() {
            let postings = index.list(column).postings;
            let at_home = sets(postings).filter(|&at| rows[postings[at].row][0].column == column);
            homes.extend(at_home.map(|at| Home {
                row: postings[at].row,
                column,
                at: at as u32,
                twins: postings[at].twins,
            }));
        }
        homes.sort_unstable_by_key(|home| home.row);
        let sieve = Sieve::new(homes.iter().map(|home| &rows[home.row]), index.vectors.width, index.floor);
        let trees =
            columns.into_par_iter().filter_map(|column| Some((column, ListTree::new(index, column)?)));
        Self { trees: trees.collect(), sieve, homes }
    }

    pub fn tree(&self, column: u32) -> Option<&ListTree> {
        self.trees.binary_search_by_key(&column, |tree| tree.0).ok().map(|at| &self.trees[at].1)
    }
}

/// One list in the order of a k-d tree over its sets of twins, as they are from that column on.
pub(super) struct ListTree {
    pub tree: KdTree,
    /// Where each set begins among the postings, and where the last ends.
    pub starts: Vec<u32>,
    postings: Vec<Posting>,
    runs: Vec<AtomicU32>,
}

impl ListTree {
    /// Where the list's sets of twins begin, and their axes, if a tree would suit it.
    fn plan(index: &Postings, column: u32) -> Option<(Vec<usize>, Axes)> {
        let list = index.list(column).postings;
        sets(list).nth(MIN_SETS_FOR_TREE)?;
        let sets: Vec<usize> = sets(list).collect();
        let axes = Axes::new(sets.len(), |set| entries_from(index, column, list[sets[set]].row));
        (axes.share >= MIN_SHARE_OF_AXES).then_some((sets, axes))
    }

    fn new(index: &Postings, column: u32) -> Option<Self> {
        let (list, (sets, axes)) = (index.list(column).postings, Self::plan(index, column)?);
        let (tree, order) =
            KdTree::new(axes, sets.len(), |set| entries_from(index, column, list[sets[set]].row));
        let (mut starts, mut postings) = (vec![0], Vec::with_capacity(list.len()));
        for at in order.into_iter().map(|set| sets[set as usize]) {
            postings.extend(&list[at..=at + list[at].twins as usize]);
            starts.push(postings.len() as u32);
        }
        Some(Self { tree, starts, postings, runs: list.iter().map(|_| AtomicU32::new(0)).collect() })
    }

    pub fn list(&self) -> List<'_> {
        List { postings: &self.postings, runs: &self.runs }
    }
}

fn entries_from(index: &Postings, column: u32, row: Row) -> impl Iterator<Item = (u32, f64)> {
    let entries = index.vectors.rows[row].iter().rev().take_while(move |entry| entry.column >= column);
    entries.map(|entry| (entry.column, entry.unit.into()))
}

/// Where each set of twins begins.
fn sets(postings: &[Posting]) -> impl Iterator<Item = usize> {
    (0..postings.len()).filter(|&at| at == 0 || postings[at - 1].twins == 0)
}

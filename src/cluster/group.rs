//! A cluster while it grows, and its similarity to another under average or complete linkage.

use std::cell::{Cell, RefCell};

use hashbrown::HashMap;

use super::Linkage;
use super::kdtree::{Axes, Extreme, KdTree, Visit};
use super::sparse::Coordinate;
use super::vectors::{Method, Row, Vectors};

/// The steps that it costs to find a column in a sum.
const LOOKUP: u64 = 8;

/// Twins that joined a group one after another.
#[derive(Clone, Copy)]
struct Run {
    /// The first of their set.
    row: Row,
    /// The size of the group with them.
    end: u32,
    /// Under complete linkage, the least that they or an earlier member have in the group's pivot column.
    least_unit: f64,
}

#[derive(Default)]
pub(super) struct Cluster {
    runs: Vec<Run>,
    /// Under average linkage, the sum of the members' unit vectors, once there are several runs.
    sum: Option<Box<Sum>>,
    /// Under complete linkage, trees over the first runs, each over twice as large as the next.
    blocks: RefCell<Vec<Block>>,
    /// The column where the first member weighs most.
    pivot: u32,
    size: u32,
}

/// A k-d tree over consecutive runs.
struct Block {
    tree: KdTree,
    /// In the order of the tree.
    rows: Vec<Row>,
    /// The position after its last run.
    end: usize,
}

#[derive(Default)]
struct Sum {
    /// In a fixed order, so that rounding is the same on every run.
    values: Vec<(u32, f64)>,
    positions: HashMap<u32, u32>,
}

impl Sum {
    fn add(&mut self, column: u32, value: f64) {
        let at = *self.positions.entry(column).or_insert_with(|| {
            self.values.push((column, 0.0));
            self.values.len() as u32 - 1
        });
        self.values[at as usize].1 += value;
    }

    fn get(&self, column: u32) -> f64 {
        self.positions.get(&column).map_or(0.0, |&at| self.values[at as usize].1)
    }
}

/// The similarity of two groups when they had these sizes.
#[derive(Clone, Copy, Default)]
pub(super) struct Comparison {
    pub similarity: f64,
    pub own_size: u32,
    pub other_size: u32,
}

impl Cluster {
    pub fn size(&self) -> u32 {
        self.size
    }

    pub fn distinct_rows(&self) -> usize {
        self.runs.len()
    }

    /// The runs with members that came after the first `known`, latest first, each with how many those are.
    fn runs_after(&self, known: u32) -> impl Iterator<Item = (Run, u32)> + Clone {
        (0..self.runs.len()).rev().map_while(move |at| {
            let (run, start) = (self.runs[at], at.checked_sub(1).map_or(0, |at| self.runs[at].end));
            (run.end > known).then(|| (run, run.end - start.max(known)))
        })
    }
}

#[derive(Clone, Copy)]
pub(super) struct Linker<'a> {
    pub vectors: &'a Vectors,
    pub linkage: Linkage,
    /// The work of all comparisons, for a budget to take.
    pub steps: &'a Cell<u64>,
}

impl Linker<'_> {
    /// A group of `size` twins.
    pub fn group(&self, first_twin: Row, size: u32) -> Cluster {
        let heaviest = self.vectors.units(first_twin).max_by(|a, b| a.1.total_cmp(&b.1));
        let (pivot, least_unit) = heaviest.unwrap_or_default();
        Cluster {
            runs: vec![Run { row: first_twin, end: size, least_unit }],
            pivot,
            size,
            ..Cluster::default()
        }
    }

    pub fn absorb(&self, group: &mut Cluster, other: Cluster) {
        let are_twins = group.runs.len() + other.runs.len() == 2 && group.runs[0].row == other.runs[0].row;
        if self.linkage == Linkage::Average && !are_twins {
            let mut sum = group.sum.take().unwrap_or_else(|| {
                let mut sum = Box::<Sum>::default();
                self.for_each_in_sum(group, |column, value| sum.add(column, value));
                sum
            });
            self.for_each_in_sum(&other, |column, value| sum.add(column, value));
            group.sum = Some(sum);
        }
        let Run { end: size, mut least_unit, .. } = group.runs[group.runs.len() - 1];
        group.size += other.size;
        for Run { row, end, .. } in other.runs {
            if self.linkage == Linkage::Complete {
                least_unit = least_unit.min(self.vectors.unit_at(row, group.pivot));
            }
            group.runs.pop_if(|last| last.row == row);
            group.runs.push(Run { row, end: size + end, least_unit });
        }
    }

    /// One vector for a whole group. The cosine of two such is at least the similarity of their groups.
    /// It is the mean, or else a member: the latest, which tends to be the farthest out.
    pub fn summarise(&self, group: &Cluster, summary: &mut Vec<Coordinate>) {
        summary.clear();
        if let Some(sum) = &group.sum {
            let size = f64::from(group.size());
            summary.extend(
                sum.values.iter().map(|&(column, sum)| Coordinate { column, unit: (sum / size) as f32 }),
            );
            summary.sort_by_key(|entry| entry.column);
        } else if let Some(latest) = group.runs.last() {
            summary.extend(&self.vectors.sparse().rows[latest.row]);
        }
    }

    pub fn is_summarised_by_a_member(&self, group: &Cluster) -> bool {
        group.sum.is_none()
    }

    /// Compares two groups, building on an `earlier` comparison of the same two if `other` has not grown
    /// since. A similarity under `least` may be given as any other value under it.
    pub fn compare(&self, own: &Cluster, other: &Cluster, earlier: Comparison, least: f64) -> Comparison {
        /// About how many entries a row has, to tell whether the new members are less work than the sums.
        const TYPICAL_WIDTH: usize = 4;
        let (own_size, other_size) = (own.size(), other.size());
        let known = if earlier.other_size == other_size { earlier.own_size } else { 0 };
        let all_pairs = f64::from(own_size) * f64::from(other_size);
        let similarity = match (self.linkage, self.vectors.method()) {
            _ if known == own_size => earlier.similarity,
            (Linkage::Average, Method::Cosine)
                if known == 0 || (own_size - known) as usize * TYPICAL_WIDTH >= self.width(other) =>
            {
                self.dot_of_sums(own, other) / all_pairs
            }
            (Linkage::Average, _) => {
                let known_pairs = f64::from(known) * f64::from(other_size);
                let new = own
                    .runs_after(known)
                    .map(|(run, twins)| f64::from(twins) * self.sum_of_pairs(run.row, other));
                (earlier.similarity * known_pairs + new.sum::<f64>()) / all_pairs
            }
            _ if known > 0 => self.lowest_of_pairs(own, known, other, earlier.similarity, least),
            _ if own.runs.len() >= other.runs.len() => self.lowest_of_pairs(own, 0, other, 1.0, least),
            _ => self.lowest_of_pairs(other, 0, own, 1.0, least),
        };
        Comparison { similarity, own_size, other_size }
    }

    /// The sum of the similarities of a row to the members of a group.
    fn sum_of_pairs(&self, row: Row, group: &Cluster) -> f64 {
        match (&group.sum, self.vectors.method()) {
            (Some(sum), Method::Cosine) => {
                self.count(LOOKUP * self.vectors.sparse().rows[row].len() as u64);
                self.vectors.units(row).map(|(column, unit)| unit * sum.get(column)).sum()
            }
            _ => {
                group.runs_after(0).map(|(run, twins)| f64::from(twins) * self.similarity(row, run.row)).sum()
            }
        }
    }

    /// A large cluster is mostly held together by its pivot, which alone shows that most pairs are no lower.
    /// Where it does not, trees find the farthest member.
    fn lowest_of_pairs(&self, a: &Cluster, known: u32, b: &Cluster, mut lowest: f64, least: f64) -> f64 {
        const SLACK: f64 = 1e-14;
        const RUNS_WORTH_A_TREE: usize = if cfg!(test) { 2 } else { 32 };
        let mut blocks = a.blocks.borrow_mut();
        for (Run { row, .. }, _) in b.runs_after(0) {
            let (mut unit, mut end) = (None, a.runs.len());
            while let Some(run) = a.runs[..end].last().filter(|run| run.end > known) {
                if end < a.runs.len() {
                    let unit = *unit.get_or_insert_with(|| self.vectors.unit_at(row, a.pivot));
                    if self.vectors.least_similarity(run.least_unit, unit) + SLACK >= lowest {
                        break;
                    }
                }
                let block = blocks.iter().find(|block| block.end >= end);
                if let Some(block) = block {
                    lowest = self.lowest_in_block(block, row, lowest, least);
                    end = block.end - block.rows.len();
                } else if a.runs.len() - end < RUNS_WORTH_A_TREE {
                    lowest = lowest.min(self.similarity(run.row, row));
                    end -= 1;
                } else {
                    self.add_block(&mut blocks, &a.runs);
                }
                if lowest < least {
                    return lowest;
                }
            }
        }
        lowest
    }

    /// Covers the runs that no block has. It takes in the blocks that are not far larger, so there are few.
    fn add_block(&self, blocks: &mut Vec<Block>, runs: &[Run]) {
        let mut start = blocks.last().map_or(0, |block| block.end);
        while let Some(block) = blocks.pop_if(|block| block.rows.len() <= 2 * (runs.len() - start)) {
            start -= block.rows.len();
        }
        let (count, vector) = (runs.len() - start, |at: usize| self.vectors.units(runs[start + at].row));
        let (tree, order) = KdTree::new(Axes::new(count, vector), count, vector);
        let rows = order.into_iter().map(|at| runs[start + at as usize].row).collect();
        blocks.push(Block { tree, rows, end: runs.len() });
    }

    fn lowest_in_block(&self, block: &Block, row: Row, mut lowest: f64, least: f64) -> f64 {
        self.count(block.tree.walk(
            self.vectors.units(row),
            Extreme::Lowest,
            |Visit { places, is_leaf, bound }| {
                let may_be_lower = lowest >= least && self.vectors.least_similarity_at(bound) < lowest;
                if may_be_lower && is_leaf {
                    lowest = block.rows[places]
                        .iter()
                        .fold(lowest, |lowest, &member| lowest.min(self.similarity(member, row)));
                }
                may_be_lower
            },
        ));
        lowest
    }

    fn similarity(&self, a: Row, b: Row) -> f64 {
        self.count(self.vectors.steps_to_compare(a, b));
        self.vectors.similarity(a, b)
    }

    fn count(&self, steps: u64) {
        self.steps.set(self.steps.get() + steps);
    }

    /// The sum of the cosines of all pairs.
    fn dot_of_sums(&self, a: &Cluster, b: &Cluster) -> f64 {
        let (short, long) = if self.width(a) <= self.width(b) { (a, b) } else { (b, a) };
        self.count(LOOKUP * self.width(short) as u64);
        let (mut dot, long_row, long_size) = (0.0, long.runs[0].row, f64::from(long.size()));
        match (&short.sum, &long.sum) {
            (None, None) => {
                dot = self.similarity(short.runs[0].row, long_row) * f64::from(short.size()) * long_size
            }
            (_, Some(sum)) => self.for_each_in_sum(short, |column, value| dot += value * sum.get(column)),
            (_, None) => self.for_each_in_sum(short, |column, value| {
                dot += value * self.vectors.unit_at(long_row, column) * long_size;
            }),
        }
        dot
    }

    fn width(&self, group: &Cluster) -> usize {
        group
            .sum
            .as_ref()
            .map_or_else(|| self.vectors.sparse().rows[group.runs[0].row].len(), |sum| sum.values.len())
    }

    fn for_each_in_sum(&self, group: &Cluster, mut visit: impl FnMut(u32, f64)) {
        let size = f64::from(group.size());
        match &group.sum {
            Some(sum) => sum.values.iter().for_each(|&(column, value)| visit(column, value)),
            None => {
                self.vectors.units(group.runs[0].row).for_each(|(column, unit)| visit(column, unit * size))
            }
        }
    }
}

//! Single linkage: the components of the graph of linked rows, found without listing its edges.

use std::cmp::Reverse;

use foldhash::HashSet;

use super::budget::Budget;
use super::components::Components;
use super::for_each;
use super::index::Index;
use super::search::{Goal, STOP};
use super::vectors::{Row, Vectors};
use super::waves::Waves;
use crate::error::Result;
use crate::fraction::Fraction;

/// A row with more entries is long. It is costly to read, but reads a short one cheaply.
const MAX_SHORT: usize = if cfg!(test) { 3 } else { 256 };

/// For each row, the first row of its cluster.
pub(super) fn clusters(vectors: &Vectors, threshold: Fraction, budget: &mut Budget) -> Result<Vec<Row>> {
    let twins = vectors.first_twins();
    let (firsts, others): (Vec<Row>, Vec<Row>) =
        (0..vectors.len() as Row).partition(|&row| twins[row as usize] == row);
    let components = match vectors.links_only_twins(threshold) {
        true => Components::new(vectors.len()),
        false => {
            let join = Join::new(vectors, &firsts, threshold);
            join.link_to_leaders();
            join.search(firsts, budget)?;
            join.components
        }
    };

    // A twin is linked to whatever its first is linked to.
    let sizes = components.sizes();
    for row in others {
        let first = twins[row as usize];
        if sizes[first as usize] != 1 || vectors.are_linked(row, first, threshold) {
            components.join(row, first);
        }
    }
    Ok(components.roots())
}

struct Join<'a> {
    vectors: &'a Vectors,
    index: Index<'a>,
    components: Components,
    threshold: Fraction,
    floor: f32,
    ceiling: f32,
}

impl<'a> Join<'a> {
    fn new(vectors: &'a Vectors, rows: &[Row], threshold: Fraction) -> Self {
        let (floor, ceiling) = (vectors.floor(threshold.to_f64()), vectors.ceiling(threshold.to_f64()));
        let (index, components) =
            (Index::new(vectors.sparse(), rows.chunks(1), floor), Components::new(vectors.len()));
        Self { vectors, index, components, threshold, floor, ceiling }
    }

    fn are_linked(&self, a: Row, b: Row, estimate: f32) -> bool {
        estimate >= self.ceiling || self.vectors.are_linked(a, b, self.threshold)
    }

    /// A cheap start: whatever one column alone links is also linked to the row that weighs most there.
    fn link_to_leaders(&self) {
        let lists = (0..self.vectors.sparse().width as u32).map(|column| self.index.list(column).postings);
        for_each(lists.filter(|list| list.len() > 1).collect(), |list| {
            let Some(leader) = list.iter().max_by(|a, b| a.unit.total_cmp(&b.unit)) else { return };
            for other in list {
                let estimate = leader.unit * other.unit;
                if estimate >= self.floor
                    && !self.components.are_together(leader.row, other.row)
                    && self.are_linked(leader.row, other.row, estimate)
                {
                    self.components.join(leader.row, other.row);
                }
            }
        });
    }

    fn length(&self, row: Row) -> usize {
        self.vectors.sparse().rows[row].len()
    }

    fn cells(&self, rows: &[Row]) -> usize {
        rows.iter().map(|&row| self.length(row)).sum()
    }

    /// Links short rows, then long ones, and then the two kinds, from the side of the long ones.
    fn search(&self, mut rows: Vec<Row>, budget: &mut Budget) -> Result<()> {
        rows.retain(|&row| self.length(row) > 0);
        let (short, long): (Vec<Row>, Vec<Row>) =
            rows.iter().partition(|&&row| self.length(row) <= MAX_SHORT);
        let waves = Waves::new(&self.index, &self.components);
        self.link_among(short.clone(), &waves, budget)?;
        self.link_among(long.clone(), &waves, budget)?;
        if short.is_empty() {
            return Ok(());
        }
        budget.stage("linking", self.cells(&long));
        let (is_wanted, mut rest, mut size) = (self.flags(&short), &long[..], 1);
        // Rows of one wave may find the same links, so the first waves are small.
        while let Some(wave) = rest.split_off(..size.min(rest.len())).filter(|wave| !wave.is_empty()) {
            let (_, steps) = self.link(wave, &is_wanted, usize::MAX, &waves);
            budget.spend(steps, self.cells(wave))?;
            self.index.adapt_to_links(budget);
            size = waves.size().min(2 * size);
        }
        Ok(())
    }

    fn flags(&self, rows: &[Row]) -> Vec<bool> {
        let mut flags = vec![false; self.vectors.len()];
        rows.iter().for_each(|&row| flags[row as usize] = true);
        flags
    }

    /// Joins each row to at most `most` other components, through wanted rows. Returns the roots that each row has
    /// found, and the steps.
    fn link(&self, rows: &[Row], is_wanted: &[bool], most: usize, waves: &Waves) -> (Vec<HashSet<Row>>, u64) {
        let mut goals: Vec<_> = rows
            .iter()
            .map(|&row| Links { join: self, is_wanted, row, most, roots: HashSet::default() })
            .collect();
        let steps = waves.run(&mut goals, |searcher, goal| {
            searcher.search(&self.vectors.sparse().rows[goal.row], self.floor, goal)
        });
        goals
            .iter()
            .for_each(|goal| goal.roots.iter().for_each(|&root| _ = self.components.join(goal.row, root)));
        (goals.into_iter().map(|goal| goal.roots).collect(), steps)
    }

    /// A link out of the largest component is found from its other end, so the rows in there never have
    /// to search. To get most rows in there early, a component searches only until it finds one link,
    /// and then waits for the next round. Each round at least halves the components that are left.
    fn link_among(&self, mut unsearched: Vec<Row>, waves: &Waves, budget: &mut Budget) -> Result<()> {
        // A pair is looked at from the row that searches first, and it is the other that has to be read.
        let mut is_wanted = self.flags(&unsearched);
        loop {
            let (roots, largest) = (self.components.roots(), self.components.largest());
            let root = |row: Row| roots[row as usize] as usize;
            let (mut waiting, mut searching): (Vec<Row>, Vec<Row>) =
                unsearched.iter().partition(|&&row| root(row) == largest as usize);
            if searching.is_empty() {
                return Ok(());
            }
            let mut has_grown = vec![false; roots.len()];
            budget.stage("linking", self.cells(&searching));
            searching.sort_by_cached_key(|&row| Reverse(self.length(row).ilog2()));
            for wave in searching.chunks(waves.size()) {
                let (late, due): (Vec<Row>, Vec<Row>) = wave.iter().partition(|&&row| has_grown[root(row)]);
                waiting.extend(late);
                let (found, steps) = self.link(&due, &is_wanted, 1, waves);
                for (row, others) in due.into_iter().zip(found) {
                    match others.into_iter().next() {
                        None => is_wanted[row as usize] = false,
                        Some(other) => {
                            (has_grown[root(row)], has_grown[root(other)]) = (true, true);
                            waiting.push(row);
                        }
                    }
                }
                budget.spend(steps, self.cells(wave))?;
                self.index.adapt_to_links(budget);
            }
            unsearched = waiting;
        }
    }
}

/// The goal of finding other components that a row is linked to.
struct Links<'a> {
    join: &'a Join<'a>,
    is_wanted: &'a [bool],
    row: Row,
    most: usize,
    roots: HashSet<Row>,
}

impl Goal for Links<'_> {
    #[inline]
    fn is_done_with(&self, root: Row) -> bool {
        self.join.components.root(self.row) == root || self.roots.contains(&root)
    }

    #[inline]
    fn wants(&self, row: Row) -> bool {
        self.is_wanted[row as usize]
    }

    fn take(&mut self, row: Row, estimate: f32) -> f32 {
        if self.join.are_linked(self.row, row, estimate) {
            self.roots.insert(self.join.components.root(row));
        }
        if self.roots.len() == self.most { STOP } else { self.join.floor }
    }
}

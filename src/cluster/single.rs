//! Single linkage: the components of the graph of linked rows, found without listing its edges.

use std::cmp::Reverse;

use super::budget::Budget;
use super::components::Components;
use super::for_each;
use super::index::Index;
use super::search::{Goal, STOP};
use super::vectors::{Row, Vectors};
use super::waves::Waves;
use crate::error::Result;
use crate::fraction::Fraction;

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
            join.search_from(firsts, budget)?;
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

    /// A link out of the largest component is found from its other end, so the rows in there never have
    /// to search. To get most rows in there early, a component searches only until it finds one link,
    /// and then waits for the next round. Each round at least halves the components that are left.
    fn search_from(&self, mut unsearched: Vec<Row>, budget: &mut Budget) -> Result<()> {
        let (components, waves) = (&self.components, Waves::new(&self.index, &self.components));
        // A pair is looked at from the row that searches first, and it is the other that has to be read.
        let length = |row: Row| self.vectors.sparse().rows[row].len();
        let cells = |rows: &[Row]| rows.iter().map(|&row| length(row)).sum();
        unsearched.retain(|&row| length(row) > 0);
        let mut has_searched = vec![false; self.vectors.len()];
        loop {
            let (roots, largest) = (components.roots(), components.largest());
            let root = |row: Row| roots[row as usize] as usize;
            let (mut waiting, mut searching): (Vec<Row>, Vec<Row>) =
                unsearched.iter().partition(|&&row| root(row) == largest as usize);
            if searching.is_empty() {
                return Ok(());
            }
            let mut has_grown = vec![false; roots.len()];
            budget.stage("linking", cells(&searching));
            searching.sort_by_cached_key(|&row| Reverse(length(row).ilog2()));
            for wave in searching.chunks(waves.size()) {
                let (late, due): (Vec<Row>, Vec<Row>) = wave.iter().partition(|&&row| has_grown[root(row)]);
                waiting.extend(late);
                let mut links: Vec<_> = due
                    .into_iter()
                    .map(|row| AnyLink { join: self, has_searched: &has_searched, row, other: None })
                    .collect();
                let steps = waves.run(&mut links, |searcher, link| {
                    searcher.search(&self.vectors.sparse().rows[link.row], self.floor, link)
                });
                let links: Vec<_> = links.into_iter().map(|link| (link.row, link.other)).collect();
                for (row, other) in links {
                    let Some(other) = other else {
                        has_searched[row as usize] = true;
                        continue;
                    };
                    components.join(row, other);
                    (has_grown[root(row)], has_grown[root(other)]) = (true, true);
                    waiting.push(row);
                }
                budget.spend(steps, cells(wave))?;
                self.index.adapt_to_links(budget);
            }
            unsearched = waiting;
        }
    }
}

/// The goal of finding one row in another component that a row is linked to.
struct AnyLink<'a> {
    join: &'a Join<'a>,
    /// The rows that are known to have no such link.
    has_searched: &'a [bool],
    row: Row,
    other: Option<Row>,
}

impl Goal for AnyLink<'_> {
    #[inline]
    fn is_done_with(&self, root: Row) -> bool {
        self.join.components.root(self.row) == root
    }

    #[inline]
    fn wants(&self, row: Row) -> bool {
        !self.has_searched[row as usize]
    }

    fn take(&mut self, row: Row, estimate: f32) -> f32 {
        self.other = self.join.are_linked(self.row, row, estimate).then_some(row);
        if self.other.is_some() { STOP } else { self.join.floor }
    }
}

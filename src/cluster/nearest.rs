//! The clusters of average or complete linkage, and the nearest other of each.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::Linkage;
use super::components::Components;
use super::group::{Cluster, Comparison, Linker};
use super::search::{Goal, RowSet, Searcher};
use super::shortlist::{Candidate, Shortlist};
use super::sparse::{Coordinate, Sparse};
use super::vectors::{Row, TIE};
use crate::lists::Lists;

/// Clusters go by the root of their component.
pub(super) struct Clusters<'a> {
    linker: Linker<'a>,
    /// Has one row more than the matrix. Clusters that will never merge again are joined to that one,
    /// so that searches leap over them all.
    components: &'a Components,
    groups: Vec<Cluster>,
    shortlists: Vec<Shortlist>,
    next_twins: Vec<Option<Row>>,
    /// The lowest similarity at which clusters merge.
    least: f64,

    query: Vec<Coordinate>,
    compared: RowSet,
}

impl<'a> Clusters<'a> {
    /// Twins must be merged in order, so that those that are still alone are the last of their set.
    pub fn new(
        linker: Linker<'a>,
        components: &'a Components,

        groups: Vec<Cluster>,
        next_twins: Vec<Option<Row>>,
        least: f64,
    ) -> Self {
        let shortlists = groups.iter().map(|_| Shortlist::default()).collect();
        let compared = RowSet::new(groups.len() + 1);
        Self { linker, components, groups, shortlists, next_twins, least, query: Vec::new(), compared }
    }

    pub fn is_open(&self, root: Row) -> bool {
        self.groups[root as usize].size() > 0
    }

    pub fn is_alone(&self, row: Row) -> bool {
        self.groups[row as usize].size() == 1
    }

    /// A vector for each cluster that is open, at its root.
    pub fn summaries(&mut self) -> Sparse {
        let Sparse { rows, width } = self.linker.vectors.sparse();
        let mut summaries = Sparse { rows: Lists::with_capacity(rows.items().len()), width: *width };
        for group in &self.groups {
            self.linker.summarise(group, &mut self.query);
            summaries.rows.push(self.query.iter().copied());
        }
        summaries
    }

    /// The nearest cluster that is near enough to merge with. `known` is one that was just compared.
    pub fn nearest(
        &mut self,
        own: Row,
        known: Option<(Row, f64)>,
        searcher: &mut Searcher,
    ) -> Option<(Row, f64)> {
        self.nearest_listed(own).unwrap_or_else(|| {
            self.search(own, known, searcher);
            self.nearest_listed(own).flatten()
        })
    }

    /// Merges two clusters that are each other's nearest, and returns the root of the result.
    pub fn merge(&mut self, a: Row, b: Row) -> Row {
        let size = |root: Row| self.groups[root as usize].size();
        let (large, small) = if size(a) >= size(b) { (a, b) } else { (b, a) };
        let share = f64::from(size(small)) / (f64::from(size(a)) + f64::from(size(b)));
        self.components.join(a, b);
        let root = a.min(b);
        let ((mut group, mut shortlist), (other, mut others_list)) = (self.take(large), self.take(small));
        while let Some(candidate) = others_list.pop() {
            if self.components.root(candidate.row) != root {
                others_list.restore(candidate);
                break;
            }
            self.pass_on_to_twin(candidate, &mut others_list);
        }
        shortlist.absorb(self.linker.linkage, share, others_list.bound());
        self.linker.absorb(&mut group, other);
        (self.groups[root as usize], self.shortlists[root as usize]) = (group, shortlist);
        root
    }

    /// Sets aside a cluster that has no other near enough.
    pub fn close(&mut self, root: Row) {
        self.take(root);
        self.components.join(root, self.groups.len() as Row);
    }

    fn take(&mut self, root: Row) -> (Cluster, Shortlist) {
        (std::mem::take(&mut self.groups[root as usize]), std::mem::take(&mut self.shortlists[root as usize]))
    }

    /// When a lone row has merged, the next of its twins that went elsewhere takes its place.
    fn pass_on_to_twin(&self, candidate: Candidate, shortlist: &mut Shortlist) {
        if candidate.comparison.other_size == 1 {
            let mut twins = std::iter::successors(Some(candidate.row), |&row| self.next_twins[row as usize]);
            if let Some(twin) = twins.find(|&twin| !self.components.are_together(twin, candidate.row)) {
                let mut heir = candidate;
                heir.row = twin;
                shortlist.restore(heir);
            }
        }
    }

    /// `None` if the shortlist cannot tell.
    fn nearest_listed(&mut self, own: Row) -> Option<Option<(Row, f64)>> {
        let mut shortlist = std::mem::take(&mut self.shortlists[own as usize]);
        let mut best: Option<(Row, f64)> = None;
        let mut compared = Vec::new();
        self.compared.clear();
        self.compared.set(own);
        let beats =
            |bound: f64, best: Option<(Row, f64)>| best.is_none_or(|(_, best)| bound > best * (1.0 + TIE));
        while beats(shortlist.listed(), best) && shortlist.listed() * (1.0 + TIE) >= shortlist.unlisted {
            let Some(candidate) = shortlist.pop() else { break };
            let root = self.components.root(candidate.row);
            let other = &self.groups[root as usize];
            if other.size() != 1 {
                self.pass_on_to_twin(candidate, &mut shortlist);
            }
            if other.size() == 0 || self.compared.has(root) {
                continue;
            }
            self.compared.set(root);
            let comparison =
                self.linker.compare(&self.groups[own as usize], other, candidate.comparison, self.least);
            if comparison.similarity >= self.least {
                compared.push((root, comparison));
                if best.is_none_or(|(_, best)| comparison.similarity > best) {
                    best = Some((root, comparison.similarity));
                }
            } else {
                shortlist.unlisted = shortlist.unlisted.max(self.least.next_down());
            }
        }
        compared.into_iter().for_each(|(root, comparison)| shortlist.push(root, comparison));
        let is_sure = shortlist.unlisted < self.least || !beats(shortlist.unlisted, best);
        self.shortlists[own as usize] = shortlist;
        is_sure.then_some(best)
    }

    /// Makes a new shortlist, as long as the cluster is large. That lasts until it has about doubled.
    fn search(&mut self, own: Row, known: Option<(Row, f64)>, searcher: &mut Searcher) {
        let group = &self.groups[own as usize];
        self.linker.summarise(group, &mut self.query);
        self.compared.clear();
        self.compared.set(own);
        self.compared.set(self.components.root(self.groups.len() as Row));
        let mut closest = Closest {
            linker: &self.linker,
            components: self.components,
            groups: &self.groups,
            own: group,
            query_is_row: self.linker.is_summarised_by_a_member(group),
            compared: &mut self.compared,
            // The runner-up bounds what this cluster adds to the mean of one that absorbs it.
            wanted: group.size() as usize + usize::from(self.linker.linkage == Linkage::Average),
            load: 0,
            is_crowded: searcher.has_shortcuts(),
            found: BinaryHeap::new(),
            least: self.least,
        };
        if let Some((root, similarity)) = known {
            let other_size = self.groups[root as usize].size();
            closest.list(root, Comparison { similarity, own_size: group.size(), other_size });
        }
        searcher.search(&self.query, closest.floor(), &mut closest);
        let unlisted = closest.last().unwrap_or(self.least.next_down());
        let candidates = closest.found.into_iter().map(|Reverse(candidate)| candidate).collect();
        self.shortlists[own as usize] = Shortlist::new(candidates, unlisted);
    }
}

/// The goal of finding a number of closest clusters.
struct Closest<'a> {
    linker: &'a Linker<'a>,
    components: &'a Components,
    groups: &'a [Cluster],
    own: &'a Cluster,
    query_is_row: bool,
    compared: &'a mut RowSet,
    wanted: usize,
    /// The rows that comparing with the clusters found has gone through.
    load: usize,
    /// Whether searching has proved costly.
    is_crowded: bool,
    found: BinaryHeap<Reverse<Candidate>>,
    least: f64,
}

impl Closest<'_> {
    /// The lowest similarity on the list, once that is full.
    fn last(&self) -> Option<f64> {
        self.found.peek().filter(|_| self.found.len() == self.wanted).map(|last| last.0.comparison.similarity)
    }

    fn floor(&self) -> f32 {
        let vectors = self.linker.vectors;
        match (self.last(), self.query_is_row) {
            (Some(last), true) => vectors.floor_past(last),
            (None, true) => vectors.floor(self.least),
            // A mean of cosines is at least the mean of either kind of similarity.
            (Some(last), false) => (last * (1.0 + TIE)) as f32,
            (None, false) => (self.least * (1.0 - TIE)) as f32,
        }
    }

    fn load_of(&self, root: Row) -> usize {
        match self.linker.linkage {
            Linkage::Complete => self.groups[root as usize].distinct_rows().min(self.own.distinct_rows()),
            _ => 0,
        }
    }

    fn list(&mut self, root: Row, comparison: Comparison) {
        self.compared.set(root);
        if self.last().map_or(comparison.similarity >= self.least, |last| comparison.similarity > last) {
            self.found.push(Reverse(Candidate::new(root, comparison)));
            self.load += self.load_of(root);
            // Large neighbours are costly to compare with, and a few of them last as long as many small ones.
            let max_load = if self.is_crowded { self.own.size() as usize + 8 } else { usize::MAX };
            while self.found.len() > self.wanted || self.load > max_load {
                let Some(Reverse(last)) = self.found.pop() else { break };
                self.load -= self.load_of(last.row);
                self.wanted = self.found.len();
            }
        }
    }
}

impl Goal for Closest<'_> {
    fn is_done_with(&self, root: Row) -> bool {
        self.compared.has(root)
    }

    fn stands_for_twins(&self, root: Row) -> bool {
        let group = &self.groups[root as usize];
        group.size() == 1 && !std::ptr::eq(group, self.own)
    }

    fn take(&mut self, row: Row, _estimate: f32) -> f32 {
        let root = self.components.root(row);
        let least = self.last().unwrap_or(self.least);
        self.list(
            root,
            self.linker.compare(self.own, &self.groups[root as usize], Comparison::default(), least),
        );
        self.floor()
    }
}

//! Average and complete linkage by chains of nearest neighbours.
//!
//! Go from a cluster to its nearest other, and on to the nearest of that, until two are each other's
//! nearest. Merging those gives the same tree as always merging the closest pair of all.

use std::cell::Cell;

use super::Linkage;
use super::budget::Budget;
use super::components::Components;
use super::group::{Cluster, Linker};
use super::index::Index;
use super::link::Link;
use super::nearest::Clusters;
use super::search::Searcher;
use super::vectors::{Method, ROUNDING, Row, TIE, Vectors};
use crate::error::Result;
use crate::fraction::Fraction;

/// The index is made anew when searches have gone through its length this often, which costs about as much.
const SCANS_PER_REBUILD: usize = 8;
/// The same for an index with shortcuts, which cost more to make.
const SCANS_PER_REBUILD_OF_SHORTCUTS: usize = 32;

/// The links with a positive similarity that reaches the threshold, the most similar first.
pub(super) fn links(
    vectors: &Vectors,
    linkage: Linkage,
    threshold: Fraction,
    budget: &mut Budget,
) -> Result<Vec<Link>> {
    let twins = vectors.first_twins();
    let mut rows: Vec<Row> = (0..vectors.len() as Row).collect();
    rows.sort_by_key(|&row| twins[row as usize]);
    let mut sets: Vec<&[Row]> = rows.chunk_by(|&a, &b| twins[a as usize] == twins[b as usize]).collect();

    let steps = Cell::new(0);
    let linker = Linker { vectors, linkage, steps: &steps };
    let mut links = Vec::new();
    let mut groups: Vec<Cluster> = rows.iter().map(|_| Cluster::default()).collect();
    let mut next_twins = vec![None; rows.len()];
    for set in &mut sets {
        let first = set[0];
        if set.len() > 1 && vectors.similarity(first, set[1]) == 1.0 {
            // Equal rows merge before all else, and one of them is enough to search for.
            links.extend(set[1..].iter().map(|&b| Link { a: first, b, similarity: 1.0 }));
            groups[first as usize] = linker.group(first, set.len() as u32);
            *set = &set[..1];
        } else {
            set.iter().for_each(|&row| groups[row as usize] = linker.group(first, 1));
            set.windows(2).for_each(|pair| next_twins[pair[0] as usize] = Some(pair[1]));
        }
    }

    let least = (threshold.to_f64() - ROUNDING).max(ROUNDING.powi(2));
    let floor = (least * (1.0 - 2.0 * TIE)) as f32;
    let components = Components::new(rows.len() + 1);
    let clusters = Clusters::new(linker, &components, groups, next_twins, least);
    budget.stage("merging", rows.len() - links.len());
    let mut chain = Chain::new(clusters, rows.len(), links);

    // The index finds a cluster through its parts. Listing it once in their place keeps searches short.
    // But the mean of vectors says too little about the mean of Jaccard similarities.
    let can_summarise = linkage == Linkage::Complete || vectors.method() == Method::Cosine;
    let (mut summaries, mut is_costly) = (None, false);
    loop {
        let index = Index::new(summaries.as_ref().unwrap_or(vectors.sparse()), sets.iter().copied(), floor);
        let mut searcher = Searcher::new(&index, &components);
        let scans = if is_costly { SCANS_PER_REBUILD_OF_SHORTCUTS } else { SCANS_PER_REBUILD };
        let max_postings = if can_summarise { scans * (index.len() + rows.len()) } else { usize::MAX };
        while searcher.postings <= max_postings {
            if is_costly {
                index.add_shortcuts();
            } else {
                index.adapt_to_merges(budget);
            }
            is_costly = index.shortcuts().is_some();
            let Some(finished) = chain.step(&mut searcher) else {
                chain.links.sort_by(Link::most_similar_first);
                return Ok(chain.links);
            };
            budget.spend(std::mem::take(&mut searcher.steps) + steps.take(), finished)?;
        }
        let clusters = &mut chain.clusters;
        let split =
            sets.iter().flat_map(|set| set.chunk_by(|&a, &b| clusters.is_alone(a) && clusters.is_alone(b)));
        sets = split.filter(|set| clusters.is_open(set[0])).collect();
        summaries = Some(clusters.summaries());
    }
}

struct Chain<'a> {
    clusters: Clusters<'a>,
    /// Each cluster with its similarity to the one before it.
    path: Vec<(Row, f64)>,
    is_on_path: Vec<bool>,
    /// The rows before this one are closed. A root is a first row, so this one stays open through its merges.
    start: Row,
    /// The similarity that made each cluster. Rounding must not put a merge ahead of those of its parts.
    made_at: Vec<f64>,
    links: Vec<Link>,
}

impl<'a> Chain<'a> {
    fn new(clusters: Clusters<'a>, rows: usize, links: Vec<Link>) -> Self {
        Self {
            clusters,
            path: Vec::new(),
            is_on_path: vec![false; rows],
            start: 0,
            made_at: vec![1.0; rows],
            links,
        }
    }

    /// Returns by how many the open clusters became fewer, or `None` if there were none.
    fn step(&mut self, searcher: &mut Searcher) -> Option<usize> {
        let Self { clusters, path, is_on_path, made_at, .. } = self;
        if path.is_empty() {
            let start = (self.start..made_at.len() as Row).find(|&row| clusters.is_open(row))?;
            self.start = start;
            path.push((start, 0.0));
        }
        let (last, similarity) = path[path.len() - 1];
        is_on_path[last as usize] = true;
        let before = path.len().checked_sub(2).map(|at| (path[at].0, similarity));
        let nearer = (clusters.nearest(last, before, searcher))
            .filter(|&(next, closer)| closer > similarity * (1.0 + 4.0 * TIE) && !is_on_path[next as usize]);
        match (nearer, before) {
            (Some(next), _) => {
                path.push(next);
                return Some(0);
            }
            (None, Some((before, _))) => {
                let similarity = similarity.min(made_at[before as usize]).min(made_at[last as usize]);
                self.links.push(Link { a: before, b: last, similarity });
                made_at[clusters.merge(before, last) as usize] = similarity;
            }
            (None, None) => clusters.close(last),
        }
        path.drain(path.len().saturating_sub(2)..).for_each(|(root, _)| is_on_path[root as usize] = false);
        Some(1)
    }
}

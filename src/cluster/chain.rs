//! Average and complete linkage by chains of nearest neighbours.
//!
//! Go from a cluster to its nearest other, and on to the nearest of that, until two are each other's
//! nearest. Merging those gives the same tree as always merging the closest pair of all.

use super::Linkage;
use super::components::Components;
use super::group::{Group, Linker};
use super::index::Index;
use super::nearest::Clusters;
use super::search::Searcher;
use super::tree::Link;
use super::vectors::{ROUNDING, Row, TIE, Vectors};
use crate::fraction::Fraction;
use crate::progress;

/// The links with a positive similarity that reaches the threshold, the most similar first.
pub(super) fn links(vectors: &Vectors, linkage: Linkage, threshold: Fraction) -> Vec<Link> {
    let twins = vectors.first_twins();
    let mut rows: Vec<Row> = (0..vectors.len() as Row).collect();
    rows.sort_by_key(|&row| twins[row as usize]);
    let mut sets: Vec<&[Row]> = rows.chunk_by(|&a, &b| twins[a as usize] == twins[b as usize]).collect();

    let mut links = Vec::new();
    let mut groups: Vec<Group> = rows.iter().map(|_| Group::default()).collect();
    let mut next_twins = vec![None; rows.len()];
    for set in &mut sets {
        let first = set[0];
        if set.len() > 1 && vectors.similarity(first, set[1]) == 1.0 {
            // Equal rows merge before all else, and one of them is enough to search for.
            links.extend(set[1..].iter().map(|&b| Link { a: first, b, similarity: 1.0 }));
            groups[first as usize] = Group::new(first, set.len() as u32);
            *set = &set[..1];
        } else {
            set.iter().for_each(|&row| groups[row as usize] = Group::new(first, 1));
            set.windows(2).for_each(|pair| next_twins[pair[0] as usize] = Some(pair[1]));
        }
    }

    let least = (threshold.to_f64() - ROUNDING).max(ROUNDING.powi(2));
    let index = Index::new(vectors, sets.iter().copied(), (least * (1.0 - 2.0 * TIE)) as f32);
    let components = Components::new(rows.len() + 1);
    let searcher = Searcher::new(&index, &components);
    let clusters =
        Clusters::new(Linker { vectors, linkage }, &components, searcher, groups, next_twins, least);
    progress::stage("merging", Some((rows.len() - links.len()) as u64));
    follow_chains(clusters, rows.len(), &mut links);
    links.sort_by(Link::most_similar_first);
    links
}

fn follow_chains(mut clusters: Clusters, rows: usize, links: &mut Vec<Link>) {
    // Each cluster with its similarity to the one before it.
    let mut chain: Vec<(Row, f64)> = Vec::new();
    let mut is_in_chain = vec![false; rows];
    // Rounding must not put a merge ahead of those that made its parts.
    let mut made_at = vec![1.0f64; rows];
    for start in 0..rows as Row {
        // A cluster's root is its first row, so what this one merges into keeps its name.
        while clusters.is_open(start) {
            if chain.is_empty() {
                chain.push((start, 0.0));
            }
            let (last, similarity) = chain[chain.len() - 1];
            is_in_chain[last as usize] = true;
            let before = chain.len().checked_sub(2).map(|at| (chain[at].0, similarity));
            let nearer = (clusters.nearest(last, before)).filter(|&(next, closer)| {
                closer > similarity * (1.0 + 4.0 * TIE) && !is_in_chain[next as usize]
            });
            match (nearer, before) {
                (Some(next), _) => {
                    chain.push(next);
                    continue;
                }
                (None, Some((before, _))) => {
                    let similarity = similarity.min(made_at[before as usize]).min(made_at[last as usize]);
                    links.push(Link { a: before, b: last, similarity });
                    made_at[clusters.merge(before, last) as usize] = similarity;
                }
                (None, None) => clusters.close(last),
            }
            chain
                .drain(chain.len().saturating_sub(2)..)
                .for_each(|(root, _)| is_in_chain[root as usize] = false);
            progress::advance(1);
        }
    }
}

//! Listing the linked pairs.

use super::budget::Budget;
use super::components::Components;
use super::index::Index;
use super::search::{Outside, Searcher};
use super::vectors::{Row, Vectors};
use crate::error::Result;
use crate::fraction::Fraction;
use crate::observer::Observer;

/// Work that is in proportion to the output does not count towards the limit.
const FREE_STEPS_PER_PAIR: u64 = 2000;

/// Calls `visit` with each pair of linked rows and its similarity: sorted by the earlier row, and then the
/// most similar first. There can be far too many to hold.
pub fn for_each_pair(
    vectors: &Vectors,
    threshold: Fraction,
    observer: &dyn Observer,
    mut visit: impl FnMut(Row, Row, f64) -> Result<()>,
) -> Result<()> {
    let rows: Vec<Row> = (0..vectors.len() as Row).collect();
    let floor = vectors.floor(threshold.to_f64());
    let index = Index::new(vectors.sparse(), rows.chunks(1), floor);
    // The rows that are done form one component, which searches leap over.
    let done = Components::new(rows.len());
    let mut searcher = Searcher::new(&index, &done);
    let (ceiling, mut linked) = (vectors.ceiling(threshold.to_f64()), Vec::new());
    let mut budget = Budget::new(vectors, observer);
    budget.stage("pairing", rows.len());
    for &row in &rows {
        done.join(0, row);
        if vectors.links_all(threshold) {
            linked.extend((row + 1..rows.len() as Row).map(|other| (other, vectors.similarity(row, other))));
        } else {
            let keep_linked = |other, estimate| {
                if estimate >= ceiling || vectors.are_linked(row, other, threshold) {
                    linked.push((other, vectors.similarity(row, other)));
                }
                floor
            };
            searcher.search(&vectors.sparse().rows[row], floor, &mut Outside(row, &done, keep_linked));
        }
        let steps = std::mem::take(&mut searcher.steps);
        budget.spend(steps.saturating_sub(FREE_STEPS_PER_PAIR * linked.len() as u64), 1)?;
        index.adapt_to_links(&budget);
        linked.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        linked.drain(..).try_for_each(|(other, similarity)| visit(row, other, similarity))?;
    }
    Ok(())
}

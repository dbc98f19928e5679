//! Counting work, to show progress and to refuse early what would take too long.
//!
//! Work is counted in steps of about one multiplication with its loads. The count is the same on every run
//! and for any number of threads, so whatever it decides is the same too.

use super::vectors::Vectors;
use crate::error::{Error, Result};
use crate::observer::Observer;

const MAX_STEPS_PER_CELL: u64 = 50_000;
/// A smaller matrix may take as many steps as one of this size.
const MIN_CELLS: u64 = 2_000_000;
/// The share of a limit by which the work may run ahead of an even pace.
const HEAD_START: f64 = 0.02;
/// The same in telling whether work is costly, which a burst in ordinary data should not make it.
const BURST: f64 = 0.25;

pub(super) struct Budget<'a> {
    observer: &'a dyn Observer,
    cells: u64,
    /// The steps of this stage.
    spent: u64,
    #[cfg(test)]
    spent_in_all: u64,
    done: usize,
    total: usize,
}

impl<'a> Budget<'a> {
    pub fn new(vectors: &Vectors, observer: &'a dyn Observer) -> Self {
        Self::for_cells(vectors.sparse().rows.items().len(), observer)
    }

    fn for_cells(cells: usize, observer: &'a dyn Observer) -> Self {
        Self {
            observer,
            cells: cells as u64,
            spent: 0,
            #[cfg(test)]
            spent_in_all: 0,
            done: 0,
            total: 0,
        }
    }

    /// A budget for which any work is costly, so that small cases take the paths of large ones.
    #[cfg(test)]
    pub fn impatient() -> Self {
        Self::for_cells(0, &())
    }

    #[cfg(test)]
    pub fn spent_in_all(&self) -> u64 {
        self.spent_in_all
    }

    /// Each stage has the whole limit. The first is usually the costliest, so a refusal comes early.
    pub fn stage(&mut self, name: &'static str, total: usize) {
        (self.spent, self.done, self.total) = (0, 0, total);
        self.observer.stage(name, total);
    }

    /// Fails as soon as the pace shows that the stage would pass the limit.
    pub fn spend(&mut self, steps: u64, done: usize) -> Result<()> {
        self.spent += steps;
        #[cfg(test)]
        {
            self.spent_in_all += steps;
        }
        self.done += done;
        if done > 0 {
            self.observer.advance(done);
        }
        if !self.heads_past(self.limit(), HEAD_START) {
            return Ok(());
        }
        Err(Error::new(
            "too many symbols share contexts, in different proportions, for an exact answer within \
             the limit of work",
        )
        .with_advice(
            "leave out rare symbols with seq-matrix -m, raise the threshold, or make classes with -k alone",
        ))
    }

    /// Whether the work heads well past this. In any case that is so in good time before a refusal.
    pub fn is_costlier_than(&self, steps_per_cell: u64) -> bool {
        self.heads_past(steps_per_cell * self.cells, BURST)
            || self.heads_past(self.limit() / 4 * 3, HEAD_START)
    }

    fn limit(&self) -> u64 {
        MAX_STEPS_PER_CELL * self.cells.max(MIN_CELLS)
    }

    fn heads_past(&self, limit: u64, head_start: f64) -> bool {
        let share = (self.done as f64 / self.total.max(1) as f64 + head_start).min(1.0);
        self.spent as f64 > share * limit as f64
    }
}

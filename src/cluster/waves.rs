//! Searching on all threads, a wave of rows at a time.
//!
//! Nothing that a search reads changes during a wave, so its steps do not depend on the threads.

use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

use super::components::Components;
use super::index::Index;
use super::search::Searcher;

pub(super) struct Waves<'a> {
    index: &'a Index<'a>,
    components: &'a Components,
    idle: Mutex<Vec<Searcher<'a>>>,
}

impl<'a> Waves<'a> {
    pub fn new(index: &'a Index, components: &'a Components) -> Self {
        Self { index, components, idle: Mutex::default() }
    }

    /// How many jobs make a wave: few enough to tell the pace early, and enough to keep threads busy.
    pub fn size(&self) -> usize {
        (self.index.vectors.rows.len() / 128).max(64)
    }

    /// Returns the steps that the jobs took.
    pub fn run<J: Send>(&self, jobs: &mut [J], work: impl Fn(&mut Searcher, &mut J) + Sync) -> u64 {
        const POSTINGS_WORTH_THREADS: usize = 4000;
        const BATCHES: usize = 64;
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let run_batch = |batch: &mut [J]| {
            let spare = idle().pop();
            let mut searcher = spare.unwrap_or_else(|| Searcher::new(self.index, self.components));
            batch.iter_mut().for_each(|job| work(&mut searcher, job));
            let steps = std::mem::take(&mut searcher.steps);
            idle().push(searcher);
            steps
        };
        if jobs.len() <= 1 || self.index.len() < POSTINGS_WORTH_THREADS {
            return run_batch(jobs);
        }
        jobs.par_chunks_mut(jobs.len().div_ceil(BATCHES)).map(run_batch).sum()
    }
}

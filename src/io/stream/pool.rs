//! The ordered pool: jobs run on several threads, and their results reach one consumer in the order of the jobs.
//!
//! The consumer has no thread. The worker that finishes the job whose turn it is runs that job's last
//! step, and those of the later jobs that are waiting. So the first error in job order wins.

use std::collections::BTreeMap;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;

use crossbeam_channel::{Sender, bounded, select};

use super::jobs::{Job, Jobs};
use crate::error::{Error, Result};

/// The bytes of results that may wait for their turn before workers pause.
pub(super) const MAX_WAITING: usize = 3 << 20;

/// What a job leaves to be done to the consumer `C` when its turn comes.
pub(super) struct LastStep<'a, C: ?Sized> {
    size: usize,
    run: Action<'a, C>,
}

type Action<'a, C> = Box<dyn FnOnce(&mut C) -> Result<()> + Send + 'a>;

impl<'a, C: ?Sized> LastStep<'a, C> {
    /// `size` is about the bytes that `run` holds.
    pub fn new(size: usize, run: impl FnOnce(&mut C) -> Result<()> + Send + 'a) -> Self {
        Self { size, run: Box::new(run) }
    }
}

/// Runs `work` on each job, and `consume` on the results in order. A result is taken to be as large as its job.
/// Each worker keeps a state from job to job.
pub fn map<T: Send, S: Send + Default, R: Send, C: FnMut(R) -> Result<()> + Send>(
    jobs: Jobs<T>,
    work: impl Fn(&mut S, T) -> R + Sync,
    mut consume: C,
) -> Result<()> {
    let work = |state: &mut S, input, turn: Turn<C>| {
        let result = work(state, input);
        LastStep::new(turn.job_size, |consume: &mut C| consume(result))
    };
    run(jobs, &mut consume, |_| S::default(), work).map(drop)
}

/// Runs `work` on each job, with the state that `start` has made for that worker. Returns those states.
pub(super) fn run<'a, T: Send, S: Send, C: Send + ?Sized>(
    jobs: Jobs<T>,
    consumer: &'a mut C,
    start: impl Fn(usize) -> S + Sync,
    work: impl Fn(&mut S, T, Turn<'_, 'a, C>) -> LastStep<'a, C> + Sync,
) -> Result<Vec<S>> {
    let (running, stopped) = bounded::<()>(0);
    let queue =
        Queue { next: 0, waiting: BTreeMap::new(), waiting_bytes: 0, failure: None, running: Some(running) };
    let pool = Pool { consumer: Mutex::new(consumer), queue: Mutex::new(queue), moved: Condvar::new() };
    let run_worker = |worker: usize| {
        let mut state = start(worker);
        while let Some(Job { number, input, size }) =
            select! { recv(jobs.queue) -> job => job.ok(), recv(stopped) -> _ => None }
        {
            let step = match input {
                Ok(input) => work(&mut state, input, Turn { pool: &pool, number, job_size: size }),
                Err(error) => LastStep::new(0, |_| Err(error)),
            };
            let _ = jobs.done.send(size);
            pool.finish(number, step);
        }
        state
    };
    let states = thread::scope(|scope| {
        let others: Vec<_> =
            (1..jobs.workers).map(|worker| scope.spawn(move || run_worker(worker))).collect();
        let mut states = vec![run_worker(0)];
        states.extend(others.into_iter().map(|other| other.join().expect("a worker panicked")));
        states
    });
    lock(&pool.queue).failure.take().map_or(Ok(states), Err)
}

/// Lets a job reach the consumer before it is done, so that a large result need not be held.
pub(super) struct Turn<'p, 'a, C: ?Sized> {
    pool: &'p Pool<'a, C>,
    number: u64,
    job_size: usize,
}

impl<C: ?Sized> Turn<'_, '_, C> {
    /// Waits until all earlier jobs are done.
    pub fn with_consumer(&self, step: impl FnOnce(&mut C) -> Result<()>) -> Result<()> {
        if self.pool.wait(|queue| queue.next == self.number).is_none() {
            return Err(Error::new("stopped by an earlier error"));
        }
        step(*lock(&self.pool.consumer))
    }
}

struct Pool<'a, C: ?Sized> {
    consumer: Mutex<&'a mut C>,
    queue: Mutex<Queue<'a, C>>,
    moved: Condvar,
}

struct Queue<'a, C: ?Sized> {
    /// The job whose turn it is.
    next: u64,
    /// The last steps of later jobs, left here so that their workers could go on.
    waiting: BTreeMap<u64, LastStep<'a, C>>,
    waiting_bytes: usize,
    failure: Option<Error>,
    /// Dropped at the first failure, which wakes the workers that wait for a job.
    running: Option<Sender<()>>,
}

impl<'a, C: ?Sized> Pool<'a, C> {
    /// `None` once a job has failed.
    fn wait(&self, ready: impl Fn(&Queue<C>) -> bool) -> Option<MutexGuard<'_, Queue<'a, C>>> {
        let queue =
            self.moved.wait_while(lock(&self.queue), |queue| queue.failure.is_none() && !ready(queue));
        Some(queue.unwrap_or_else(PoisonError::into_inner)).filter(|queue| queue.failure.is_none())
    }

    fn finish(&self, number: u64, step: LastStep<'a, C>) {
        let Some(mut queue) =
            self.wait(|queue| queue.next == number || queue.waiting_bytes + step.size <= MAX_WAITING)
        else {
            return;
        };
        queue.waiting_bytes += step.size;
        queue.waiting.insert(number, step);
        while let next = queue.next
            && let Some(step) = queue.waiting.remove(&next)
        {
            // Others may leave their steps meanwhile. None can run one, since `next` has not moved.
            drop(queue);
            let result = (step.run)(*lock(&self.consumer));
            queue = lock(&self.queue);
            queue.waiting_bytes -= step.size;
            match result {
                Ok(()) => queue.next += 1,
                Err(error) => (queue.failure, queue.running) = (Some(error), None),
            }
            self.moved.notify_all();
        }
    }
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

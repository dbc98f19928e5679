//! Work on several threads whose output, and first error, are those of one thread.

use std::collections::BTreeMap;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;

use crossbeam_channel::{Receiver, Sender, bounded, select, unbounded};

use super::sink::{Outlet, Sink};
use crate::error::{Error, Result};

/// More workers than this would only wait for the one reader and the one sink.
const MOST_WORKERS: usize = 8;
/// Output that may be gathered by all workers together, and as much again that waits for its turn.
const OUTPUT_IN_FLIGHT: usize = 3 << 20;

const BATCH: usize = 2048;

/// How many threads [`in_order`] uses when asked for `threads`.
pub fn workers(threads: usize) -> usize {
    threads.clamp(1, MOST_WORKERS)
}

/// Gives each of the `items`, which are numbered from 0, to one of the workers, and writes what they
/// make of them to `sink` in the order of those numbers. Returns the state of each worker.
pub fn in_order<T: Send, S: Send>(
    items: &Receiver<(u64, T)>,
    threads: usize,
    sink: &mut dyn Sink,
    start: impl Fn(usize) -> S + Sync,
    work: impl Fn(&mut S, T, &mut Outlet) -> Result<()> + Sync,
) -> Result<Vec<S>> {
    let workers = workers(threads);
    let (running, stopped) = bounded::<()>(0);
    let queue = Queue {
        sink,
        next: 0,
        waiting: BTreeMap::new(),
        waiting_bytes: 0,
        spare: Vec::new(),
        failure: None,
        running: Some(running),
    };
    let gate = Gate { queue: Mutex::new(queue), moved: Condvar::new() };
    let run = |worker: usize| {
        let (mut state, mut buffer) = (start(worker), Vec::new());
        while let Some((number, item)) =
            select! { recv(items) -> item => item.ok(), recv(stopped) -> _ => None }
        {
            let mut turn = Turn { gate: &gate, number };
            let mut outlet = Outlet::new(&mut turn, buffer, OUTPUT_IN_FLIGHT / workers);
            let result = work(&mut state, item, &mut outlet);
            buffer = gate.finish(number, outlet.into_records(), result);
        }
        state
    };
    let states = thread::scope(|scope| {
        let others: Vec<_> = (1..workers).map(|worker| scope.spawn(move || run(worker))).collect();
        let mut states = vec![run(0)];
        states.extend(others.into_iter().map(|other| other.join().expect("a worker panicked")));
        states
    });
    gate.lock().failure.take().map_or(Ok(states), Err)
}

/// Writes the records of a slice of items in order, a batch at a time on several threads.
/// `write` is also told how many items come before its batch.
pub fn write_batches<T: Sync>(
    items: &[T],
    threads: usize,
    sink: &mut dyn Sink,
    write: impl Fn(usize, &[T], &mut Outlet) -> Result<()> + Sync,
) -> Result<()> {
    let (sender, batches) = unbounded();
    for (number, batch) in items.chunks(BATCH).enumerate() {
        sender.send((number as u64, (number * BATCH, batch))).expect("the receiver is alive");
    }
    drop(sender);
    in_order(
        &batches,
        threads.min(batches.len()),
        sink,
        |_| (),
        |(), (before, batch), out| write(before, batch, out),
    )
    .map(drop)
}

/// Like [`write_batches`], with one record for each item.
pub fn write_each<T: Sync>(
    items: &[T],
    threads: usize,
    sink: &mut dyn Sink,
    write: impl Fn(&T, &mut Vec<u8>) -> Result<()> + Sync,
) -> Result<()> {
    write_batches(items, threads, sink, |_, batch, out| {
        batch.iter().try_for_each(|item| write(item, &mut out.bytes).and_then(|()| out.end_record()))
    })
}

struct Queue<'a> {
    sink: &'a mut dyn Sink,
    /// The item whose output the sink takes now.
    next: u64,
    /// Later items that are done already, so that their workers could go on.
    waiting: BTreeMap<u64, (Vec<u8>, Result<()>)>,
    waiting_bytes: usize,
    spare: Vec<Vec<u8>>,
    failure: Option<Error>,
    /// Dropped at the first failure, which wakes the workers that wait for input.
    running: Option<Sender<()>>,
}

struct Gate<'a> {
    queue: Mutex<Queue<'a>>,
    moved: Condvar,
}

impl<'a> Gate<'a> {
    fn lock(&self) -> MutexGuard<'_, Queue<'a>> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// `None` once the work has failed.
    fn wait(&self, ready: impl Fn(&Queue) -> bool) -> Option<MutexGuard<'_, Queue<'a>>> {
        let queue = self.moved.wait_while(self.lock(), |queue| queue.failure.is_none() && !ready(queue));
        Some(queue.unwrap_or_else(PoisonError::into_inner)).filter(|queue| queue.failure.is_none())
    }

    /// Hands in the last of an item's output, and returns a buffer for the next.
    fn finish(&self, number: u64, bytes: Vec<u8>, result: Result<()>) -> Vec<u8> {
        let size = bytes.capacity();
        let Some(mut guard) =
            self.wait(|queue| queue.next == number || queue.waiting_bytes + size <= OUTPUT_IN_FLIGHT)
        else {
            return bytes;
        };
        let queue = &mut *guard;
        queue.waiting_bytes += size;
        queue.waiting.insert(number, (bytes, result));
        while let Some((bytes, result)) = queue.waiting.remove(&queue.next) {
            let written = if bytes.is_empty() { Ok(()) } else { queue.sink.write(&bytes) };
            if let Err(error) = written.and(result) {
                (queue.failure, queue.running) = (Some(error), None);
                break;
            }
            queue.next += 1;
            queue.waiting_bytes -= bytes.capacity();
            queue.spare.push(bytes);
        }
        self.moved.notify_all();
        queue.spare.pop().unwrap_or_default()
    }
}

/// The sink as one item sees it: writing waits until all earlier items are done.
struct Turn<'g, 'a> {
    gate: &'g Gate<'a>,
    number: u64,
}

impl Sink for Turn<'_, '_> {
    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        let queue = self.gate.wait(|queue| queue.next == self.number);
        queue.ok_or_else(|| Error::new("stopped by an earlier error"))?.sink.write(bytes)
    }
}

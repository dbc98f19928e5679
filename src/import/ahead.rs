//! Reading and parsing on other threads, with the results in input order.

use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use crossbeam_channel::{Receiver, RecvTimeoutError, bounded};

use crate::error::Result;
use crate::stream::parallel::workers;

pub struct Ahead<T> {
    /// A channel for each item, on which its result will arrive.
    results: Receiver<Receiver<Result<T>>>,
}

impl<T: Send + 'static> Ahead<T> {
    /// The threads take turns to call `read`, and each works on what it has read while that is in its cache.
    pub fn start<Item>(
        threads: usize,
        read: impl FnMut() -> Result<Option<Item>> + Send + 'static,
        work: impl Fn(Item) -> T + Send + Sync + 'static,
    ) -> Self {
        let (announce, results) = bounded(2 * workers(threads) + 2);
        let shared = Arc::new((Mutex::new(Some((read, announce))), work));
        for _ in 0..workers(threads) {
            let shared = shared.clone();
            // Never joined: after an error it may still wait for a live input.
            thread::spawn(move || {
                let (reader, work) = &*shared;
                loop {
                    let mut reader = reader.lock().expect("a reader panicked");
                    let Some((read, announce)) = &mut *reader else { return };
                    let (deliver, result) = bounded(1);
                    let item = read().transpose().filter(|_| announce.send(result).is_ok());
                    if !matches!(item, Some(Ok(_))) {
                        *reader = None;
                    }
                    drop(reader);
                    if let Some(item) = item {
                        let _ = deliver.send(item.map(work));
                    }
                }
            });
        }
        Self { results }
    }

    /// Like `next`, but gives up if the input stays silent for this long.
    pub fn next_within(&mut self, patience: Duration) -> Result<Waited<T>> {
        match self.results.recv_timeout(patience) {
            Ok(result) => result.recv().expect("a worker panicked").map(Waited::Item),
            Err(RecvTimeoutError::Timeout) => Ok(Waited::Silence),
            Err(RecvTimeoutError::Disconnected) => Ok(Waited::End),
        }
    }
}

pub enum Waited<T> {
    Item(T),
    Silence,
    End,
}

impl<T> Iterator for Ahead<T> {
    type Item = Result<T>;

    fn next(&mut self) -> Option<Result<T>> {
        Some(self.results.recv().ok()?.recv().expect("a worker panicked"))
    }
}

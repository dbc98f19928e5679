//! Holding all events until the input ends, and then writing each case in the order of time.
//!
//! One large hash table of cases would miss the cache for every event. So events are first partitioned
//! by a hash of their case, and each partition is then grouped within a core's cache.

use std::sync::Mutex;

use rayon::prelude::*;

use super::batch::{Batch, NO_VALUE};
use super::order::EventOrder;
use super::part::{Grouped, Partition, refuse_doubts};
use crate::error::{Error, Result, excerpt};
use crate::io::import::kept::{Builtin, Kept};
use crate::io::import::origin::Origin;
use crate::io::import::writer::Writer;
use crate::io::import::{Options, Wanted};
use crate::io::record::Value;
use crate::io::stream::jobs::Jobs;
use crate::io::stream::parallel::write_in_order;
use crate::io::stream::sink::{Discard, Sink};
use crate::symbol::{Alphabet, grown_to};

const CASES_AT_ONCE: usize = 1024;
/// Below this, threads cost more than they save.
const EVENTS_FOR_THREADS: u32 = 20_000;

#[derive(Default)]
pub struct AllEvents {
    symbols: Alphabet,
    values: Alphabet,
    parts: Vec<Partition>,
    events: u32,
    /// For each stored column, whether it holds the line itself, and not a number in `values`.
    is_line: Vec<bool>,
}

impl AllEvents {
    pub fn new(wanted: &Wanted) -> Self {
        Self { is_line: wanted.stored_lines(), ..Self::default() }
    }

    pub fn add(&mut self, batch: &Batch, order: &mut EventOrder, origin: &Origin) -> Result<()> {
        let (mut symbols, values) = (Vec::new(), self.values.intern_other(&batch.values));
        batch.symbols().for_each(|some| self.symbols.intern_all(some, &mut symbols));
        for (event, symbol) in batch.events().zip(symbols) {
            if let Err(error) = order.see(event.time, event.others, origin, event.line) {
                origin.reject(error, event.line)?;
                continue;
            }
            self.events = self.events.checked_add(1).ok_or_else(|| {
                Error::new(format_args!("there are more events than the limit of {}; use --idle", u32::MAX))
            })?;
            let part = grown_to(&mut self.parts, event.part.into());
            order.keep(event.others, origin, event.line, part.next_place(), &mut part.others);
            part.add(event.case, symbol, event.time, self.events);
            for (&value, &is_line) in event.carried.iter().zip(&self.is_line) {
                part.carried.push(if is_line {
                    u32::try_from(event.line).map_err(|_| {
                        Error::new(format_args!("@line is past the limit of {}; use --idle", u32::MAX))
                            .at(&origin.name, event.line)
                    })?
                } else {
                    values.get(value as usize).copied().unwrap_or(NO_VALUE)
                });
            }
        }
        Ok(())
    }

    pub fn write(
        self,
        order: &EventOrder,
        options: &Options,
        writer: &Writer,
        sink: &mut dyn Sink,
    ) -> Result<()> {
        let threads = if self.events < EVENTS_FOR_THREADS { 1 } else { options.threads };
        let parts = Mutex::new(Vec::new());
        let start = |_| Default::default();
        write_in_order(Jobs::all(self.parts, threads), &mut Discard, start, |scratch, part, _| {
            let grouped = part.group(order, self.is_line.len(), options.wanted.keeps_time(), scratch)?;
            parts.lock().expect("a worker panicked").push(grouped);
            Ok(())
        })?;
        let parts: Vec<Grouped> = parts.into_inner().expect("a worker panicked");

        refuse_doubts(&parts, order)?;
        let mut cases = Vec::new();
        for (part, grouped) in (0u32..).zip(&parts) {
            cases.extend((0u32..).zip(&grouped.firsts).map(|(case, &first)| (first, part, case)));
        }
        cases.par_sort_unstable_by(|a, b| a.0.cmp(&b.0));
        write_in_order(
            Jobs::all(cases.chunks(CASES_AT_ONCE), threads),
            sink,
            |_| writer.emitter(),
            |emitter, cases, out| {
                cases.iter().try_for_each(|&(_, part, case)| {
                    let part = &parts[part as usize];
                    self.symbols.warm(part.symbols(case));
                    let symbols = part.symbols(case).iter().map(|&symbol| self.symbols.get(symbol));
                    let value = |kept: &Kept, event| match kept.builtin {
                        Some(Builtin::Time) => Value::Seconds(part.time(case, event)),
                        Some(Builtin::Line) => Value::Count(part.stored(case, event, kept.slot).into()),
                        _ => match part.stored(case, event, kept.slot) {
                            NO_VALUE => Value::Null,
                            value => Value::Json(self.values.get(value)),
                        },
                    };
                    let id = part.id(case);
                    emitter
                        .write_case(Some(Value::Text(id)), symbols, &[], value, out)
                        .map_err(|error| in_case(error, id))
                })
            },
        )
        .map(drop)
    }
}

/// A case has no line of its own.
pub fn in_case(error: Error, id: &str) -> Error {
    error.in_file(format_args!("case {}", excerpt(id)))
}

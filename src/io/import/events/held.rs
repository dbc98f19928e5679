//! Holding all events until the input ends, and then writing each case in the order of time.
//!
//! Events stay in the order of the input, where each has its *place*. One large hash table of cases would miss the
//! cache for every event. So the runs of events are partitioned by a hash of their case, and each partition is then
//! grouped within a core's cache.

use std::sync::Mutex;

use rayon::prelude::*;

use super::batch::{Batch, NO_VALUE};
use super::order::{EventOrder, OtherTimes};
use super::part::{Grouped, Partition, refuse_doubts};
use crate::cache::warm;
use crate::error::{Error, Result, excerpt};
use crate::io::import::kept::{Builtin, Kept};
use crate::io::import::origin::Origin;
use crate::io::import::time::TimeList;
use crate::io::import::writer::{Emitter, Writer};
use crate::io::import::{Options, Wanted};
use crate::io::record::Value;
use crate::io::stream::jobs::Jobs;
use crate::io::stream::parallel::write_in_order;
use crate::io::stream::sink::{Discard, Outlet, Sink};
use crate::symbol::{Alphabet, SymbolId, grown_to};

/// About this many events are written as one job. Their symbols fit a core's cache.
const EVENTS_AT_ONCE: usize = 4096;
/// Below this, threads cost more than they save.
const EVENTS_FOR_THREADS: usize = 20_000;

#[derive(Default)]
pub struct AllEvents {
    parts: Vec<Partition>,
    /// By place, as `others` and `symbols` are.
    times: TimeList,
    others: OtherTimes,
    symbols: Vec<SymbolId>,
    alphabet: Alphabet,
    /// For each event, a number for each stored column.
    stored: Vec<u32>,
    values: Alphabet,
    /// For each stored column, whether it holds the line itself, and not a number in `values`.
    is_line: Vec<bool>,
}

impl AllEvents {
    pub fn new(wanted: &Wanted) -> Self {
        Self { is_line: wanted.stored_lines(), ..Self::default() }
    }

    pub fn add(&mut self, batch: &Batch, order: &mut EventOrder, origin: &Origin) -> Result<()> {
        let (mut symbols, values) = (Vec::new(), self.values.intern_other(&batch.values));
        batch.symbols().for_each(|some| self.alphabet.intern_all(some, &mut symbols));
        if self.times.len() + symbols.len() > u32::MAX as usize {
            return Err(Error::new(format_args!(
                "there are more events than the limit of {}; use --idle",
                u32::MAX
            )));
        }
        for run in batch.runs() {
            let start = self.times.len();
            for index in run.events.clone() {
                let event = batch.event(&run, index);
                if let Err(error) = order.see(event.time, event.others, origin, event.line) {
                    origin.reject(error, event.line)?;
                    continue;
                }
                order.keep(event.others, origin, event.line, self.times.len(), &mut self.others);
                self.times.push(event.time);
                self.symbols.push(symbols[index]);
                for (&value, &is_line) in event.carried.iter().zip(&self.is_line) {
                    self.stored.push(if is_line {
                        u32::try_from(event.line).map_err(|_| {
                            Error::new(format_args!("@line is past the limit of {}; use --idle", u32::MAX))
                                .at(&origin.name, event.line)
                        })?
                    } else {
                        values.get(value as usize).copied().unwrap_or(NO_VALUE)
                    });
                }
            }
            if self.times.len() > start {
                grown_to(&mut self.parts, run.part.into())
                    .add(run.case, start as u32..self.times.len() as u32);
            }
        }
        Ok(())
    }

    pub fn write(
        mut self,
        order: &EventOrder,
        options: &Options,
        writer: &Writer,
        sink: &mut dyn Sink,
    ) -> Result<()> {
        let threads = if self.times.len() < EVENTS_FOR_THREADS { 1 } else { options.threads };
        let (jobs, parts) = (Jobs::all(std::mem::take(&mut self.parts), threads), Mutex::new(Vec::new()));
        let start = |_| Default::default();
        write_in_order(jobs, &mut Discard, start, |scratch, part, _| {
            let grouped =
                part.group(&self.times, &self.others, order, options.wanted.keeps_time(), scratch)?;
            parts.lock().expect("a worker panicked").push(grouped);
            Ok(())
        })?;
        let parts: Vec<Grouped> = parts.into_inner().expect("a worker panicked");
        (self.times, self.others) = Default::default();

        refuse_doubts(&parts, order)?;
        let mut cases = Vec::with_capacity(parts.iter().map(|part| part.firsts.len()).sum());
        for (part, grouped) in (0u32..).zip(&parts) {
            cases.extend((0u32..).zip(&grouped.firsts).map(|(case, &first)| (first, part, case)));
        }
        cases.par_sort_unstable_by(|a, b| a.0.cmp(&b.0));
        let jobs = Jobs::all(
            cases.chunks((EVENTS_AT_ONCE * cases.len() / self.symbols.len().max(1)).max(1)),
            threads,
        );
        let write = |emitter: &mut Emitter, cases: &[(u32, u32, u32)], out: &mut Outlet| {
            self.write_cases(cases.iter().map(|&(_, part, case)| (&parts[part as usize], case)), emitter, out)
        };
        write_in_order(jobs, sink, |_| writer.emitter(), write).map(drop)
    }

    fn write_cases<'a>(
        &self,
        cases: impl Iterator<Item = (&'a Grouped, u32)> + Clone,
        emitter: &mut Emitter,
        out: &mut Outlet,
    ) -> Result<()> {
        let found: Vec<_> = cases.clone().map(|(part, case)| (part.id(case), part.places(case))).collect();
        warm(found.iter().map(|(_, places)| places[0] as usize));
        let mut symbols = Vec::new();
        for (_, places) in &found {
            symbols.extend(places.iter().map(|&place| self.symbols[place as usize]));
        }
        self.alphabet.warm(&symbols);
        let mut symbols = symbols.iter();
        for ((part, case), (id, places)) in cases.zip(found) {
            let value = |kept: &Kept, event: usize| {
                let stored = || self.stored[places[event] as usize * self.is_line.len() + kept.slot];
                match kept.builtin {
                    Some(Builtin::Time) => Value::Seconds(part.time(case, event)),
                    Some(Builtin::Line) => Value::Count(stored().into()),
                    _ if stored() == NO_VALUE => Value::Null,
                    _ => Value::Json(self.values.get(stored())),
                }
            };
            let names = symbols.by_ref().take(places.len()).map(|&symbol| self.alphabet.get(symbol));
            emitter
                .write_case(Some(Value::Text(id)), names, &[], value, out)
                .map_err(|error| in_case(error, id))?;
        }
        Ok(())
    }
}

/// A case has no line of its own.
pub fn in_case(error: Error, id: &str) -> Error {
    error.in_file(format_args!("case {}", excerpt(id)))
}

//! Holding only the cases that are open, and writing each once it has been idle.
//!
//! The log's clock is the latest time in it so far. A case is idle when that clock has moved on since
//! its last event arrived, so a log that is not in the order of time is held longer, not cut wrongly.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use hashbrown::HashMap;

use super::batch::{Batch, Event, NO_VALUE};
use super::held::in_case;
use crate::error::Result;
use crate::import::input::Origin;
use crate::import::time::{Evidence, Instant, Reading};
use crate::import::writer::Pen;
use crate::import::{Idle, Options};
use crate::record::Value;
use crate::stream::sink::Outlet;

const SHORTEST_SILENCE: Duration = Duration::from_millis(500);

#[derive(Default)]
struct Case {
    /// The place among all cases, in the order first seen.
    number: u64,
    /// The clock when its last event arrived.
    touched: Instant,
    /// The symbols and carried values, end to end. They are not interned, since that would keep them for ever.
    text: String,
    /// The instant of each event, and its place in `spans`.
    events: Vec<(Instant, usize)>,
    /// For each event, its symbol and then its carried values.
    spans: Vec<Range<usize>>,
}

pub struct Open {
    idle: Instant,
    clock: Option<Instant>,
    /// Stands in for the log's clock where events have no times.
    started: std::time::Instant,
    cases: HashMap<Arc<str>, Case>,
    /// Each open case once, under a `touched` that may be out of date.
    queue: BinaryHeap<Reverse<(Instant, Arc<str>)>>,
    opened: u64,
    /// `None` if the events have no times.
    reading: Option<Reading>,
}

impl Open {
    pub fn new(Idle(idle): Idle) -> Self {
        let (cases, queue, started) = (HashMap::new(), BinaryHeap::new(), std::time::Instant::now());
        Self { idle, clock: None, started, cases, queue, opened: 0, reading: None }
    }

    pub fn add(
        &mut self,
        batch: &Batch,
        evidence: &mut Evidence,
        origin: &Origin,
        options: &Options,
        pen: &mut Pen,
        out: &mut Outlet,
    ) -> Result<()> {
        let arrival = self.arrival();
        for event in batch.events() {
            match evidence.see(event.moment, || format!("{}:{}", origin.name, event.line)) {
                Ok(false) => {}
                Ok(true) => self.reading = Some(only_reading(evidence, options)?),
                Err(error) => {
                    origin.reject(error, event.line)?;
                    continue;
                }
            }
            let instant = self.reading.as_ref().map_or(arrival, |reading| reading.instant(event.moment));
            let clock = self.clock.map_or(instant, |clock| clock.max(instant));
            self.clock = Some(clock);
            self.close_before(clock - self.idle, pen, out)?;
            self.append(batch, &event, instant, clock);
        }
        Ok(())
    }

    fn append(&mut self, batch: &Batch, event: &Event, instant: Instant, clock: Instant) {
        let case = match self.cases.get_mut(event.case) {
            Some(case) => case,
            None => {
                let id = Arc::<str>::from(event.case);
                self.queue.push(Reverse((clock, id.clone())));
                self.opened += 1;
                self.cases.entry(id).or_insert(Case { number: self.opened, ..Case::default() })
            }
        };
        case.touched = clock;
        case.events.push((instant, case.spans.len()));
        let values =
            event.carried.iter().map(|&value| if value == NO_VALUE { "" } else { batch.values.get(value) });
        for text in [batch.symbols.get(event.symbol)].into_iter().chain(values) {
            case.spans.push(case.text.len()..case.text.len() + text.len());
            case.text.push_str(text);
        }
    }

    /// How long a live input may stay silent before some case ends.
    pub fn patience(&self) -> Duration {
        let Some(Reverse((touched, _))) = self.queue.peek() else { return Duration::MAX };
        let nanos = |nanos: Instant| Duration::from_nanos(nanos.clamp(0, u64::MAX.into()) as u64);
        match self.reading {
            // A shorter silence must change nothing, or an old log would be cut wherever its pipe stalls.
            Some(_) => nanos(self.idle).max(SHORTEST_SILENCE),
            None => nanos(touched + self.idle - self.arrival()),
        }
    }

    /// The input has been silent for as long as [`Open::patience`] said.
    pub fn after_silence(&mut self, pen: &mut Pen, out: &mut Outlet) -> Result<()> {
        let limit = if self.reading.is_some() { Instant::MAX } else { self.arrival() - self.idle };
        self.close_before(limit, pen, out)
    }

    fn arrival(&self) -> Instant {
        self.started.elapsed().as_nanos() as Instant
    }

    pub fn finish(mut self, pen: &mut Pen, out: &mut Outlet) -> Result<()> {
        self.close_before(Instant::MAX, pen, out)
    }

    /// Writes the cases that were last touched before `limit`, in the order first seen.
    #[inline]
    fn close_before(&mut self, limit: Instant, pen: &mut Pen, out: &mut Outlet) -> Result<()> {
        let mut ended = Vec::new();
        while self.queue.peek().is_some_and(|Reverse((touched, _))| *touched < limit) {
            let Reverse((_, id)) = self.queue.pop().expect("it was just seen");
            match self.cases[&id].touched {
                touched if touched < limit => ended.extend(self.cases.remove_entry(&id)),
                touched => self.queue.push(Reverse((touched, id))),
            }
        }
        ended.sort_unstable_by_key(|(_, case)| case.number);
        ended.into_iter().try_for_each(|(id, case)| case.write(&id, self.idle, pen, out))
    }
}

impl Case {
    /// One record for each stretch without a long pause. There are several only if events came out of order.
    fn write(mut self, id: &str, idle: Instant, pen: &mut Pen, out: &mut Outlet) -> Result<()> {
        self.events.sort_unstable();
        let text = |span: usize| &self.text[self.spans[span].clone()];
        for stretch in self.events.chunk_by(|earlier, later| later.0 - earlier.0 <= idle) {
            let carried = (1..self.spans.len() / self.events.len()).map(|column| {
                let value =
                    stretch.iter().map(|(_, span)| text(span + column)).find(|value| !value.is_empty());
                value.map_or(Value::Null, Value::Json)
            });
            let symbols = stretch.iter().map(|&(_, span)| text(span));
            pen.write(Some(Value::Text(id)), symbols, carried, out).map_err(|error| in_case(error, id))?;
        }
        Ok(())
    }
}

/// Pauses are measured as events come, so no later row can settle how to read their times.
fn only_reading(evidence: &Evidence, options: &Options) -> Result<Reading> {
    let mut readings = evidence.readings(options.zone.as_ref());
    match &readings[..] {
        [one, other, ..] => Err(evidence.doubt(one, other, "--idle must know at once")),
        _ => Ok(readings.remove(0)),
    }
}

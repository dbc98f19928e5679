//! Holding only the cases that are open, and writing each once it has been idle.
//!
//! The log's clock is the latest time in it so far. A case is idle when that clock has moved on since
//! its last event arrived. An event that lags the clock by more than that is refused, since its case may
//! have been written. Once events have lagged, cases stay open longer by the largest lag, to wait for such events.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, UNIX_EPOCH};

use hashbrown::HashMap;
use hashbrown::hash_map::RawEntryMut;

use super::batch::{Batch, Event, NO_VALUE};
use super::held::in_case;
use super::order::{self, EventOrder, OtherTimes, SortKey, place, sort_key};
use crate::error::{Error, Result, excerpt};
use crate::io::import::kept::{Builtin, Kept};
use crate::io::import::origin::Origin;
use crate::io::import::time::{Calendar, Cycle, Instant, Reading};
use crate::io::import::writer::Emitter;
use crate::io::import::{Idle, Wanted};
use crate::io::record::Value;
use crate::io::record::seconds::Seconds;
use crate::io::stream::sink::Outlet;

const MIN_SILENCE: Duration = Duration::from_millis(500);
/// More late events in a row than this show that the clock is wrong, and skipping would lose all the rest.
const MAX_LATE_IN_A_ROW: u32 = 100;

#[derive(Default)]
struct Case {
    /// The place among all cases, in the order first seen.
    number: u64,
    /// The clock when its last event arrived.
    touched: Instant,
    /// The symbols and carried values, end to end. They are not interned, since that would keep them for ever.
    text: String,
    events: Vec<SortKey>,
    others: OtherTimes,
    /// For each event, its symbol and then its carried values.
    spans: Vec<Range<usize>>,
}

/// A case that a late event could still belong to.
struct Written {
    id: Arc<str>,
    /// The instant of its last event.
    last: Instant,
    /// No case that was written up to this one has a later event.
    bound: Instant,
}

pub struct OpenCases {
    idle: Instant,
    clock: Option<Instant>,
    /// The file and line of the event that set the clock.
    clock_place: (Arc<str>, u64),
    late_in_a_row: u32,
    /// The furthest that an event has been behind the clock.
    max_lag: Instant,
    written: VecDeque<Written>,
    calendar: Calendar,
    /// Stands in for the log's clock where events have no times.
    started: std::time::Instant,
    /// The time of `started` since 1970.
    start_time: Duration,
    /// When a live input stopped giving events, if it has. It may still give lines that are none.
    quiet_since: Option<std::time::Instant>,
    /// For each stored column, whether it is `@line`.
    is_line: Vec<bool>,
    keeps_time: bool,
    cases: HashMap<Arc<str>, Case>,
    /// Each open case once, under a `touched` that may be out of date.
    queue: BinaryHeap<Reverse<(Instant, Arc<str>)>>,
    opened: u64,
    /// `None` if the events have no times.
    reading: Option<Reading>,
}

impl OpenCases {
    pub fn new(Idle(idle): Idle, wanted: &Wanted) -> Self {
        let (cases, queue, started) = (HashMap::new(), BinaryHeap::new(), std::time::Instant::now());
        let (clock, clock_place, late_in_a_row, max_lag, written, calendar) = Default::default();
        Self {
            idle,
            clock,
            clock_place,
            late_in_a_row,
            max_lag,
            written,
            calendar,
            started,
            start_time: UNIX_EPOCH.elapsed().unwrap_or_default(),
            quiet_since: None,
            is_line: wanted.stored_lines(),
            keeps_time: wanted.keeps_time(),
            cases,
            queue,
            opened: 0,
            reading: None,
        }
    }

    pub fn add(
        &mut self,
        batch: &Batch,
        order: &mut EventOrder,
        origin: &Origin,
        emitter: &mut Emitter,
        out: &mut Outlet,
    ) -> Result<()> {
        let arrival = self.arrival();
        for event in batch.events() {
            self.quiet_since = None;
            match order.see(event.time, event.others, origin, event.line) {
                Ok(false) => {}
                Ok(true) => {
                    let reading = order.only_reading("--idle must know at once")?.clone();
                    self.adopt(reading, &event).map_err(|error| error.at(&origin.name, event.line))?;
                }
                Err(error) => {
                    origin.reject(error, event.line)?;
                    continue;
                }
            }
            let instant =
                self.instant(&event).map_err(|error| error.at(&origin.name, event.line))?.unwrap_or(arrival);
            let clock = self.clock.map_or(instant, |clock| clock.max(instant));
            if clock - instant > self.idle {
                origin.reject(self.late(), event.line)?;
                continue;
            } else if clock > instant {
                self.max_lag = self.max_lag.max(clock - instant);
                if let Err(error) = self.check_written(event.case, instant) {
                    origin.reject(error, event.line)?;
                    continue;
                }
            } else {
                if !Arc::ptr_eq(&self.clock_place.0, &origin.name) {
                    self.clock_place.0 = origin.name.clone();
                }
                self.clock_place.1 = event.line;
            }
            (self.clock, self.late_in_a_row) = (Some(clock), 0);
            self.close_before(clock - self.idle - self.max_lag, order, emitter, out)?;
            let case = self.append(batch, &event, instant, clock);
            order.keep(event.others, origin, event.line, case.events.len() - 1, &mut case.others);
        }
        Ok(())
    }

    /// Of the instants that an event's time can stand for, the one that fits the clock. `None` if it has no time.
    #[inline]
    fn instant(&mut self, event: &Event) -> Result<Option<Instant>> {
        let Some(reading) = &self.reading else { return Ok(None) };
        Ok(Some(match (reading.instants(event.time), self.clock) {
            ((instant, _), Some(clock)) if reading.cycle == Some(Cycle::Year) => {
                self.calendar.place(instant, clock)
            }
            ((first, Some(second)), Some(clock)) if clock - first > self.idle => second,
            ((first, Some(_)), Some(clock)) if first < clock => {
                return Err(Error::new("this time is late, or the clocks have gone back and show it again")
                    .with_advice("add offsets to the times, or say --file-order to time a pipe's events as they arrive"));
            }
            ((instant, _), _) => instant,
        }))
    }

    /// Fails if a late event would have filled the pause after which its case was written.
    fn check_written(&self, id: &str, instant: Instant) -> Result<()> {
        let mut recent = self.written.iter().rev().take_while(|case| instant - case.bound <= self.idle);
        if !recent.any(|case| *case.id == *id && instant - case.last <= self.idle) {
            return Ok(());
        }
        Err(Error::bad_record(format_args!(
            "the event comes too late: case {} has been written without it",
            excerpt(id)
        ))
        .with_advice("sort the events by time, or give a longer --idle"))
    }

    /// Fails if pauses cannot be measured by the reading that `event` has led to.
    fn adopt(&mut self, reading: Reading, event: &Event) -> Result<()> {
        if event.time.is_time_of_day() {
            return Err(Error::new(
                "--idle cannot measure a pause over midnight between times without a date; \
                 name the date with a second --time, or say --file-order to time a pipe's events as they arrive",
            ));
        }
        if self.reading.replace(reading).is_some_and(|earlier| earlier.numbers_spell_dates) {
            return Err(Error::new(
                "the times so far were dates such as 20310325, but this number is none; \
                 mend it, or give the unit of the numbers, as in --time-format s",
            ));
        }
        Ok(())
    }

    #[cold]
    fn late(&mut self) -> Error {
        let (file, line) = &self.clock_place;
        let problem = format!(
            "the time is further behind that at {file}:{line} than --idle allows, so its case may have been \
             written; mend the time that is wrong, sort the events by time, or give a longer --idle"
        );
        self.late_in_a_row += 1;
        if self.late_in_a_row > MAX_LATE_IN_A_ROW { Error::new(problem) } else { Error::bad_record(problem) }
    }

    fn append(&mut self, batch: &Batch, event: &Event, instant: Instant, clock: Instant) -> &mut Case {
        let case = match self.cases.raw_entry_mut().from_key(event.case) {
            RawEntryMut::Occupied(case) => case.into_mut(),
            RawEntryMut::Vacant(entry) => {
                let id = Arc::<str>::from(event.case);
                self.queue.push(Reverse((clock, id.clone())));
                self.opened += 1;
                entry.insert(id, Case { number: self.opened, ..Case::default() }).1
            }
        };
        case.touched = clock;
        case.events.push(sort_key(instant, case.events.len()));
        case.push(event.symbol);
        for (&value, &is_line) in event.carried.iter().zip(&self.is_line) {
            match value {
                _ if is_line => case.push(itoa::Buffer::new().format(event.line)),
                NO_VALUE => case.push(""),
                _ => case.push(batch.values.get(value)),
            }
        }
        case
    }

    pub fn after_silence(
        &mut self,
        length: Duration,
        order: &EventOrder,
        emitter: &mut Emitter,
        out: &mut Outlet,
    ) -> Result<()> {
        let now = std::time::Instant::now();
        let length = now - *self.quiet_since.get_or_insert(now.checked_sub(length).unwrap_or(now));
        match self.reading {
            None => self.close_before(self.arrival() - self.idle, order, emitter, out),
            // A shorter silence must change nothing, or an old log would be cut wherever its pipe stalls.
            Some(_) if length < MIN_SILENCE || (length.as_nanos() as Instant) < self.idle => Ok(()),
            Some(_) => self.close_all(order, emitter, out),
        }
    }

    fn arrival(&self) -> Instant {
        (self.start_time + self.started.elapsed()).as_nanos() as Instant
    }

    pub fn close_all(&mut self, order: &EventOrder, emitter: &mut Emitter, out: &mut Outlet) -> Result<()> {
        self.close_before(Instant::MAX, order, emitter, out)
    }

    /// Writes the cases that were last touched before `limit`, in the order first seen.
    #[inline]
    fn close_before(
        &mut self,
        limit: Instant,
        order: &EventOrder,
        emitter: &mut Emitter,
        out: &mut Outlet,
    ) -> Result<()> {
        let mut ended = Vec::new();
        while self.queue.peek().is_some_and(|Reverse((touched, _))| *touched < limit) {
            let Reverse((_, id)) = self.queue.pop().expect("it was just seen");
            match self.cases[&id].touched {
                touched if touched < limit => ended.extend(self.cases.remove_entry(&id)),
                touched => self.queue.push(Reverse((touched, id))),
            }
        }
        ended.sort_unstable_by_key(|(_, case)| case.number);
        for (id, case) in ended {
            let last = case.write(&id, self.idle, self.keeps_time, order, emitter, out)?;
            let bound = self.written.back().map_or(last, |case| case.bound.max(last));
            self.written.push_back(Written { id, last, bound });
            // An event that is later still is refused in any case.
            let oldest = self.clock.unwrap_or(last) - 2 * self.idle;
            while self.written.front().is_some_and(|case| case.bound < oldest) {
                self.written.pop_front();
            }
        }
        Ok(())
    }
}

impl Case {
    #[inline]
    fn push(&mut self, text: &str) {
        self.spans.push(self.text.len()..self.text.len() + text.len());
        self.text.push_str(text);
    }

    /// One record for each stretch without a long pause. There are several only if events came out of order.
    /// Returns the instant of the last event.
    fn write(
        mut self,
        id: &str,
        idle: Instant,
        keeps_time: bool,
        order: &EventOrder,
        emitter: &mut Emitter,
        out: &mut Outlet,
    ) -> Result<Instant> {
        order.sort(&mut self.events, &self.others);
        let width = self.spans.len() / self.events.len();
        let text =
            |event: &SortKey, column: usize| &self.text[self.spans[place(event) * width + column].clone()];
        for stretch in
            self.events.chunk_by(|earlier, later| order::instant(later) - order::instant(earlier) <= idle)
        {
            if let Some(doubt) = order.check(stretch, &self.others) {
                return Err(order.refusal(doubt, id));
            }
            let timed = if keeps_time { stretch } else { &[] }.iter();
            let times: Vec<_> =
                timed.map(|event| Seconds::from_nanos(order::instant(event))).collect::<Result<_>>()?;
            let value = |kept: &Kept, event: usize| match kept.builtin {
                Some(Builtin::Time) => Value::Seconds(times[event]),
                _ => match text(&stretch[event], 1 + kept.slot) {
                    "" => Value::Null,
                    json => Value::Json(json),
                },
            };
            let symbols = stretch.iter().map(|event| text(event, 0));
            emitter
                .write_case(Some(Value::Text(id)), symbols, &[], value, out)
                .map_err(|error| in_case(error, id))?;
        }
        Ok(order::instant(&self.events[self.events.len() - 1]))
    }
}

//! The events of some of the cases: first in runs as the input has them, then by case and time.

use std::ops::Range;

use hashbrown::HashSet;

use super::order::{Doubt, EventOrder, OtherTimes, SortKey, instant, place, sort_key};
use crate::error::Result;
use crate::io::import::time::{Instant, Reading, SECOND, TimeList};
use crate::io::record::seconds::Seconds;
use crate::symbol::Alphabet;

const HOUR: Instant = 3600 * SECOND;

struct StoredRun {
    places: Range<u32>,
    id_length: u32,
}

#[derive(Default)]
pub struct Partition {
    runs: Vec<StoredRun>,
    /// The case of each run, end to end.
    ids: String,
}

/// Memory that one thread reuses from part to part.
#[derive(Default)]
pub struct SortBuffers {
    /// For each run.
    cases: Vec<u32>,
    order: Vec<SortKey>,
    other_order: Vec<SortKey>,
}

impl Partition {
    #[inline(always)]
    pub fn add(&mut self, case: &str, places: Range<u32>) {
        self.ids.push_str(case);
        self.runs.push(StoredRun { places, id_length: case.len() as u32 });
    }

    /// Sorts each case, and notes any doubt about its order. `times` and `others` are those of all events.
    pub fn group(
        self,
        times: &TimeList,
        others: &OtherTimes,
        by: &EventOrder,
        keeps_time: bool,
        SortBuffers { cases, order, other_order }: &mut SortBuffers,
    ) -> Result<Grouped> {
        let (mut grouped, mut ids) = (Grouped { bounds: vec![0], ..Grouped::default() }, &self.ids[..]);
        cases.clear();
        for run in &self.runs {
            let id;
            (id, ids) = ids.split_at(run.id_length as usize);
            let case = grouped.ids.intern(id);
            if case as usize == grouped.firsts.len() {
                grouped.firsts.push(run.places.start);
                grouped.bounds.push(0);
            }
            grouped.bounds[case as usize + 1] += run.places.len() as u32;
            cases.push(case);
        }
        for case in 1..grouped.bounds.len() {
            grouped.bounds[case] += grouped.bounds[case - 1];
        }

        let reading = &by.readings()[0];
        let repeated = self.keys(times, cases, &grouped.bounds, reading, order);
        for case in 0..grouped.firsts.len() as u32 {
            let events = &mut order[grouped.events(case)];
            if reading.can_repeat() {
                grouped.is_reordered |= !events.is_sorted();
                grouped.ambiguity =
                    grouped.ambiguity.or_else(|| Some((case, ambiguity(events, reading, &repeated)?)));
            }
            by.sort(events, others);
            grouped.doubt = grouped.doubt.or_else(|| Some((case, by.check(events, others)?)));
        }
        for (other, reading) in by.readings().iter().enumerate().skip(1) {
            self.keys(times, cases, &grouped.bounds, reading, other_order);
            let differs = |&case: &u32| {
                let events = &mut other_order[grouped.events(case)];
                by.sort(events, others);
                !events.iter().map(place).eq(order[grouped.events(case)].iter().map(place))
            };
            let doubt =
                (0..grouped.firsts.len() as u32).find(differs).map(|case| (case, Doubt::Reading(other)));
            grouped.doubt = grouped.doubt.into_iter().chain(doubt).min();
        }
        grouped.places = order.iter().map(|key| place(key) as u32).collect();
        if keeps_time {
            grouped.times.reserve_exact(order.len());
            for case in 0..grouped.firsts.len() as u32 {
                by.times(&order[grouped.events(case)], &mut grouped.times)?;
            }
        }
        Ok(grouped)
    }

    /// Fills `order` with the keys of each case, in file order. Returns those of the times that a clock showed twice.
    fn keys(
        &self,
        times: &TimeList,
        cases: &[u32],
        bounds: &[u32],
        reading: &Reading,
        order: &mut Vec<SortKey>,
    ) -> HashSet<SortKey> {
        const BATCH: usize = 256;
        let (mut next, mut repeated) = (bounds.to_vec(), HashSet::new());
        order.resize(bounds[bounds.len() - 1] as usize, 0);
        for (runs, cases) in self.runs.chunks(BATCH).zip(cases.chunks(BATCH)) {
            times.warm(runs.iter().map(|run| run.places.start as usize));
            times.warm(runs.iter().map(|run| run.places.end as usize - 1));
            for (run, &case) in runs.iter().zip(cases) {
                let next = &mut next[case as usize];
                for place in run.places.start as usize..run.places.end as usize {
                    let (instant, again) = reading.instants(times.get(place));
                    order[*next as usize] = sort_key(instant, place);
                    if again.is_some() {
                        repeated.insert(sort_key(instant, place));
                    }
                    *next += 1;
                }
            }
        }
        repeated
    }
}

/// Why the times of a case, in file order, could give another order.
fn ambiguity(events: &[SortKey], reading: &Reading, repeated: &HashSet<SortKey>) -> Option<Doubt> {
    if let Some(cycle) = reading.cycle {
        let is_far = |pair: &[SortKey]| (instant(&pair[1]) - instant(&pair[0])).abs() > cycle.half();
        return events.windows(2).any(is_far).then_some(Doubt::Cycle);
    }
    let mut twice: Vec<_> = events.iter().filter(|key| repeated.contains(*key)).map(instant).collect();
    twice.sort_unstable();
    twice.windows(2).any(|pair| (1..HOUR).contains(&(pair[1] - pair[0]))).then_some(Doubt::RepeatedHour)
}

/// Fails with the first case whose order is in doubt.
pub fn refuse_doubts(parts: &[Grouped], order: &EventOrder) -> Result<()> {
    // Where no row of the input is out of order, the rows settle what their times leave open.
    let is_reordered = parts.iter().any(|part| part.is_reordered);
    let doubts = parts.iter().flat_map(|part| {
        let own = part.doubt.into_iter().chain(part.ambiguity.filter(|_| is_reordered));
        own.map(move |(case, doubt)| (part.firsts[case as usize], doubt, part.id(case)))
    });
    doubts.min().map_or(Ok(()), |(_, doubt, case)| Err(order.refusal(doubt, case)))
}

/// The cases of a part, numbered in the order first seen.
#[derive(Default)]
pub struct Grouped {
    ids: Alphabet,
    /// The place of each case's first event.
    pub firsts: Vec<u32>,
    /// The events of case `i` lie between `bounds[i]` and `bounds[i + 1]`.
    bounds: Vec<u32>,
    places: Vec<u32>,
    /// For each event, if they are kept.
    times: Vec<Seconds>,
    /// The first case whose order is in doubt.
    doubt: Option<(u32, Doubt)>,
    /// The first case with times that stand for several instants, which give different orders.
    ambiguity: Option<(u32, Doubt)>,
    /// Whether the times of some case differ from its file order. Only known if times can be ambiguous.
    is_reordered: bool,
}

impl Grouped {
    #[inline]
    pub fn id(&self, case: u32) -> &str {
        self.ids.get(case)
    }

    /// The places of a case's events, in the order of time.
    #[inline]
    pub fn places(&self, case: u32) -> &[u32] {
        &self.places[self.events(case)]
    }

    pub fn time(&self, case: u32, event: usize) -> Seconds {
        self.times[self.events(case).start + event]
    }

    fn events(&self, case: u32) -> Range<usize> {
        self.bounds[case as usize] as usize..self.bounds[case as usize + 1] as usize
    }
}

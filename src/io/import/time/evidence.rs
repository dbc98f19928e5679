//! What the times of all rows together say about how to read each.

use jiff::Timestamp;
use jiff::tz::{AmbiguousOffset, Offset};

use super::calendar::YEAR;
use super::traits::{EPOCH, LOCAL, NO_YEAR, NUMBER, TIME_OF_DAY, ZONED};
use super::{DAY, Instant, Order, ParsedTime, SECOND, Zone, number, seconds_at};
use crate::error::{Error, Result};

/// The offsets furthest west and east, in seconds. An order that holds under both holds under any.
const EXTREME_OFFSETS: [i64; 2] = [-12 * 3600, 14 * 3600];

const TRAITS: usize = 9;

#[derive(Default)]
pub struct Evidence {
    traits: u16,
    /// The file and line that first showed each trait.
    witnesses: [String; TRAITS],
    /// Where the first date that can be read in several orders stands.
    first_open: Option<String>,
    /// Whether some number does not spell a date, as 20310325 does.
    has_plain_number: bool,
}

impl Evidence {
    /// Fails for a time that cannot be compared with those before it. Returns whether it told anything new.
    #[inline(always)]
    pub fn see(&mut self, time: ParsedTime, place: impl Fn() -> String) -> Result<bool> {
        let is_new = time.traits & !self.traits != 0 || (time.is_open() && self.first_open.is_none());
        if is_new {
            self.add(time.traits, time.is_open(), place())?;
        }
        let is_first_plain =
            !self.has_plain_number && time.traits & (NUMBER | EPOCH) != 0 && number::as_date(time).is_none();
        self.has_plain_number |= is_first_plain;
        Ok(is_new || is_first_plain)
    }

    #[cold]
    fn add(&mut self, traits: u16, is_open: bool, place: String) -> Result<()> {
        let comparable = [ZONED | LOCAL | EPOCH, NUMBER | EPOCH, TIME_OF_DAY, NO_YEAR];
        let kinds = |traits: u16| traits & (ZONED | LOCAL | EPOCH | NUMBER | TIME_OF_DAY | NO_YEAR);
        let (all, own) = (self.traits | traits, kinds(traits));
        if !comparable.iter().any(|group| kinds(all) & !group == 0) {
            let friends =
                comparable.iter().filter(|&group| group & own != 0).fold(0, |all, group| all | group);
            let other =
                Some(kinds(self.traits) & !friends).filter(|&other| other != 0).unwrap_or(self.traits);
            return Err(Error::bad_record(format_args!(
                "the time is {}, but that at {} is {}; write them alike, or say --time-format",
                kind_name(own),
                self.witness(other),
                kind_name(1 << other.trailing_zeros())
            )));
        }
        if Order::ALL.iter().all(|order| all & order.ruled_out() != 0) {
            let own = Order::ALL.into_iter().find(|order| traits & order.ruled_out() == 0);
            return Err(Error::new(format_args!(
                "the date has its day, month and year in another order than that at {}; \
                 import such files apart, or say which is right with --time-format dmy, mdy or ymd",
                self.witness(own.map_or(self.traits, Order::ruled_out))
            )));
        }
        for bit in (0..TRAITS).filter(|bit| (all & !self.traits) >> bit & 1 == 1) {
            self.witnesses[bit] = place.clone();
        }
        self.traits = all;
        if is_open {
            self.first_open.get_or_insert(place);
        }
        Ok(())
    }

    /// The file and line of a time, if there has been one.
    pub fn first_place(&self) -> &str {
        self.witness(self.traits)
    }

    fn witness(&self, traits: u16) -> &str {
        &self.witnesses[(traits & self.traits).trailing_zeros() as usize % TRAITS]
    }

    /// The ways to read the times that nothing has ruled out. There is at least one.
    pub fn readings(&self, zone: Option<&Zone>) -> Vec<Reading> {
        let is_mixed = self.traits & LOCAL != 0 && self.traits & (ZONED | EPOCH) != 0 && zone.is_none();
        let offsets: &[i64] = if is_mixed { &EXTREME_OFFSETS } else { &[0] };
        let orders = Order::ALL.into_iter().filter(|order| self.traits & order.ruled_out() == 0);
        let cycle = [(TIME_OF_DAY, Cycle::Day), (NO_YEAR, Cycle::Year)]
            .into_iter()
            .find_map(|(kind, cycle)| (self.traits & kind != 0).then_some(cycle));
        let has_epochs = self.traits & NUMBER == 0;
        let numbers_spell_dates = !has_epochs && !self.has_plain_number;
        (orders.take(if self.first_open.is_some() { Order::ALL.len() } else { 1 }))
            .flat_map(|order| {
                offsets.iter().map(move |&east| Reading {
                    order,
                    east,
                    has_epochs,
                    numbers_spell_dates,
                    zone: zone.cloned(),
                    cycle,
                })
            })
            .collect()
    }

    /// The refusal for two readings that differ. `why` completes "and".
    pub fn doubt(&self, one: &Reading, other: &Reading, why: impl std::fmt::Display) -> Error {
        match &self.first_open {
            Some(place) if one.order != other.order => Error::new(format_args!(
                "the date can be read in two ways, no row settles which, and {why}; \
                 say --time-format {} or --time-format {}",
                one.order.name(),
                other.order.name()
            ))
            .in_file(place),
            _ => Error::new(format_args!(
                "this time has no offset, that at {} has one, and {why}; \
                 name the zone of those without, as in --time-zone UTC",
                self.witness(ZONED | EPOCH)
            ))
            .in_file(self.witness(LOCAL)),
        }
    }
}

fn kind_name(kind: u16) -> &'static str {
    match kind {
        EPOCH | NUMBER => "a number",
        TIME_OF_DAY => "a time of day without a date",
        NO_YEAR => "a date without a year",
        _ => "a date",
    }
}

/// After this long, times without a date or without a year come round again.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cycle {
    Day,
    Year,
}

impl Cycle {
    /// Two times that are further apart than this are closer the other way round.
    pub fn half(self) -> Instant {
        if self == Self::Day { DAY / 2 } else { YEAR / 2 }
    }
}

#[derive(Clone)]
pub struct Reading {
    order: Order,
    /// The offset of the times that have none, in seconds, unless their zone is known.
    east: i64,
    zone: Option<Zone>,
    /// Numbers are times since 1970, each in the unit that makes it recent.
    has_epochs: bool,
    pub numbers_spell_dates: bool,
    pub cycle: Option<Cycle>,
}

impl Reading {
    /// Whether a time may stand for more than one instant.
    pub fn can_repeat(&self) -> bool {
        self.cycle.is_some() || self.zone.is_some()
    }

    #[inline]
    pub fn instant(&self, time: ParsedTime) -> Instant {
        self.instants(time).0
    }

    /// The instant of a time, and a second one if the clocks went back and showed it again.
    #[inline(always)]
    pub fn instants(&self, time: ParsedTime) -> (Instant, Option<Instant>) {
        if time.traits & EPOCH != 0 && self.has_epochs {
            return (number::since_epoch(time), None);
        } else if self.numbers_spell_dates {
            return (number::as_date(time).expect("a number that is no date rules this reading out"), None);
        }
        let (mut seconds, mut again) = (time.seconds, None);
        if time.is_open() {
            let year = (seconds + ParsedTime::OPEN_YEAR / 2) / ParsedTime::OPEN_YEAR;
            let [first, second] = time.open_date.to_be_bytes();
            let date = self.order.date(first, second, year as i16);
            seconds += seconds_at(date.expect("a date that an order cannot read rules that order out"));
            seconds -= year * ParsedTime::OPEN_YEAR;
        }
        if time.traits & LOCAL != 0 {
            (seconds, again) = self
                .zone
                .as_ref()
                .and_then(|zone| in_zone(seconds, zone))
                .unwrap_or((seconds - self.east, None));
        }
        let instant = |seconds| i128::from(seconds) * SECOND + i128::from(time.nanos);
        (instant(seconds), again.map(instant))
    }
}

fn in_zone(local_seconds: i64, zone: &Zone) -> Option<(i64, Option<i64>)> {
    let local = Offset::UTC.to_datetime(Timestamp::from_second(local_seconds).ok()?);
    let at = |offset: Offset| local_seconds - i64::from(offset.seconds());
    Some(match zone.0.to_ambiguous_timestamp(local).offset() {
        AmbiguousOffset::Unambiguous { offset } | AmbiguousOffset::Gap { before: offset, .. } => {
            (at(offset), None)
        }
        AmbiguousOffset::Fold { before, after } => (at(before), Some(at(after))),
    })
}

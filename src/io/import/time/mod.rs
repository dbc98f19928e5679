//! The times of events: reading them, and finding the instants that they stand for.
//!
//! What `01/03/2031` or `1700000000` means depends on the other rows. So a time is first read as a
//! [`ParsedTime`], all rows together give [`Evidence`], and that leaves one or more [`Reading`]s:
//! the rules, such as day first, that no row contradicts.

mod calendar;
mod evidence;
mod list;
mod number;
mod pattern;
mod written;

use std::str::FromStr;

use jiff::civil::{Date, date};
use jiff::fmt::temporal::DateTimeParser;
use jiff::tz::TimeZone;
use jiff::{Span, SpanRelativeTo};

pub use self::calendar::Calendar;
pub use self::evidence::{Cycle, Evidence, Reading};
pub use self::list::TimeList;
use self::pattern::Pattern;
use crate::error::{Error, excerpt};
use crate::io::record::seconds::billionths;

/// Nanoseconds since 1970.
pub type Instant = i128;
pub const SECOND: i128 = 1_000_000_000;
const DAY: i128 = 86_400 * SECOND;
/// It has every day that a log without years can name.
const LEAP_YEAR: i16 = 2000;

/// What a time shows about its column. Each is one bit.
mod traits {
    pub const ZONED: u16 = 1;
    pub const LOCAL: u16 = 1 << 1;
    /// A number that is a date of these decades, in seconds or a fraction of them since 1970.
    pub const EPOCH: u16 = 1 << 2;
    pub const NUMBER: u16 = 1 << 3;
    pub const TIME_OF_DAY: u16 = 1 << 4;
    /// A date without a year, placed in [`LEAP_YEAR`](super::LEAP_YEAR).
    pub const NO_YEAR: u16 = 1 << 5;
    /// The date cannot be read in this order. The bits of the other orders follow.
    pub const NOT_FIRST_ORDER: u16 = 1 << 6;
}

crate::named_enum! {
    /// The order of day, month and year.
    pub enum Order { Dmy = "dmy", Mdy = "mdy", Ymd = "ymd" }
}

impl Order {
    const ALL: [Self; 3] = [Self::Dmy, Self::Mdy, Self::Ymd];

    fn ruled_out(self) -> u16 {
        traits::NOT_FIRST_ORDER << self as u8
    }

    /// `year` is the last of the three numbers, with its century.
    fn date(self, first: u8, second: u8, year: i16) -> Option<Date> {
        let (year, month, day) = match self {
            Self::Dmy => (year, second, first),
            Self::Mdy => (year, first, second),
            Self::Ymd => (with_century(first.into()), second, (year % 100) as u8),
        };
        Date::new(year, month as i8, day as i8).ok()
    }
}

/// As POSIX has it.
fn with_century(year: i16) -> i16 {
    year + if year < 69 { 2000 } else { 1900 }
}

#[inline]
fn seconds_at(midnight: Date) -> i64 {
    midnight.duration_since(date(1970, 1, 1)).as_secs()
}

/// A time as parsed from its own text. The order of day and month, or the unit of a number, may still be open.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct ParsedTime {
    /// Since 1970, or the whole part of a number. If the date is open: since midnight, plus its third number
    /// times [`Self::OPEN_YEAR`].
    seconds: i64,
    nanos: u32,
    /// The first two numbers of a date that can be read in several orders, a byte each, or zero.
    open_date: u16,
    traits: u16,
}

impl ParsedTime {
    /// Far more seconds than a time of day has, with any offset.
    const OPEN_YEAR: i64 = 1 << 20;

    fn at(instant: Instant, traits: u16) -> Option<Self> {
        let (seconds, nanos) =
            (instant.div_euclid(SECOND).try_into().ok()?, instant.rem_euclid(SECOND) as u32);
        Some(Self { seconds, nanos, open_date: 0, traits })
    }

    /// The default stands for no time at all.
    #[inline]
    pub fn is_none(self) -> bool {
        self.traits == 0
    }

    pub fn has_date(self) -> bool {
        self.traits & (traits::ZONED | traits::LOCAL | traits::EPOCH | traits::NO_YEAR) != 0
    }

    #[inline]
    pub fn is_time_of_day(self) -> bool {
        self.traits & traits::TIME_OF_DAY != 0
    }

    #[inline]
    fn is_open(self) -> bool {
        self.open_date != 0
    }
}

pub fn is_written_date(text: &str) -> bool {
    let text = text.as_bytes();
    match number::read(text) {
        Some(number) => number::as_date(number).is_some(),
        None => written::read(text, None).is_some_and(ParsedTime::has_date),
    }
}

/// Reads what orders the events that have the same time.
pub fn tie_breaker(text: &str, format: &TimeFormat) -> Result<ParsedTime, Error> {
    TimeFormat::Usual.read(text).or_else(|| format.read(text)).ok_or_else(|| {
        Error::bad_record(format_args!("--then needs a number or a time, not {}", excerpt(text)))
            .with_advice("mend it, or pass over such rows with --skip-bad")
    })
}

/// How times are written.
#[derive(Default)]
pub enum TimeFormat {
    #[default]
    Usual,
    /// The usual spellings, with the numbers of a date in this order.
    Ordered(Order),
    /// Numbers that count this many nanoseconds.
    Unit(i128),
    Pattern(Pattern),
}

impl FromStr for TimeFormat {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Ok(match text {
            "s" => Self::Unit(SECOND),
            "ms" => Self::Unit(1_000_000),
            "us" => Self::Unit(1000),
            "ns" => Self::Unit(1),
            "days" => Self::Unit(DAY),
            _ if text.contains('%') => Self::Pattern(text.parse()?),
            _ => Self::Ordered(text.parse().map_err(|_| {
                "give dmy, mdy or ymd, one of the units s, ms, us, ns and days, or a pattern such as '%d/%m/%Y %H:%M'"
            })?),
        })
    }
}

impl TimeFormat {
    #[inline(always)]
    pub(super) fn read(&self, text: &str) -> Option<ParsedTime> {
        let bytes = text.as_bytes().trim_ascii();
        match self {
            Self::Usual | Self::Ordered(_) => {
                let order = if let Self::Ordered(order) = self { Some(*order) } else { None };
                // Given an order, digits are a date or nothing.
                written::read(bytes, order).or_else(|| order.is_none().then(|| number::read(bytes))?)
            }
            Self::Unit(unit) => {
                ParsedTime::at(billionths(bytes)?.checked_mul(*unit)? / SECOND, traits::ZONED)
            }
            Self::Pattern(pattern) => pattern.read(bytes),
        }
    }

    #[inline(always)]
    pub(super) fn require(&self, text: &str) -> Result<ParsedTime, Error> {
        self.read(text).ok_or_else(|| self.refusal(text))
    }

    #[cold]
    fn refusal(&self, text: &str) -> Error {
        let problem = match self {
            Self::Usual => "is not a time in a usual spelling; mend it, describe it with --time-format",
            _ => "is not a time as --time-format describes it; mend one of them",
        };
        Error::bad_record(format_args!(
            "{} {problem}, say --file-order, or pass over such rows with --skip-bad",
            excerpt(text)
        ))
    }

    /// Reads a cell that may be anything, so a number counts only if it is a date.
    pub(super) fn recognize(&self, text: &str) -> Option<ParsedTime> {
        let described =
            if matches!(self, Self::Ordered(_) | Self::Pattern(_)) { self.read(text) } else { None };
        let time = described.or_else(|| Self::Usual.read(text))?;
        (time.traits != traits::NUMBER || number::as_date(time).is_some()).then_some(time)
    }
}

#[derive(Clone)]
pub struct Zone(TimeZone);

impl FromStr for Zone {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let zone = DateTimeParser::new().parse_time_zone(text);
        zone.map(Self).map_err(|_| "give a zone such as UTC, Europe/Paris or +05:30")
    }
}

/// How long a case stays open after its last event, in nanoseconds.
#[derive(Clone, Copy)]
pub struct Idle(pub(super) i128);

impl FromStr for Idle {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let span = || text.parse::<Span>().ok()?.to_duration(SpanRelativeTo::days_are_24_hours()).ok();
        let nanos = billionths(text.as_bytes()).or_else(|| span().map(|span| span.as_nanos()));
        nanos
            .filter(|&nanos| nanos > 0)
            .map(|nanos| Self(nanos.min(u64::MAX.into())))
            .ok_or("give a duration such as 90s, 30m, 1h30m or 2d")
    }
}

//! The usual spellings of dates and times.
//!
//! One pass finds the numbers in any of them, and the calendar is left to `jiff`. Its patterns are slower
//! even where the right one is known, and cannot leave the order of day and month open.

use jiff::civil::Date;

use super::{LEAP_YEAR, Order, ParsedTime, seconds_at, traits, with_century};

#[rustfmt::skip]
const MONTHS: [&str; 12] = [
    "january", "february", "march", "april", "may", "june", "july", "august", "september", "october",
    "november", "december",
];
const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
/// Hours east of Greenwich: the zones of RFC 2822, and others whose letters mean one thing.
#[rustfmt::skip]
const ZONES: [(&str, i64); 21] = [
    ("z", 0), ("utc", 0), ("ut", 0), ("gmt", 0), ("est", -5), ("edt", -4), ("cst", -6), ("cdt", -5), ("mst", -7),
    ("mdt", -6), ("pst", -8), ("pdt", -7), ("wet", 0), ("west", 1), ("bst", 1), ("cet", 1), ("cest", 2),
    ("eet", 2), ("eest", 3), ("jst", 9), ("kst", 9),
];

/// `order` settles the dates that are three numbers.
#[inline(always)]
#[rustfmt::skip]
pub fn read(text: &[u8], order: Option<Order>) -> Option<ParsedTime> {
    let mut scanner = TimeScanner { rest: text, time: ParsedTime { traits: traits::LOCAL, ..ParsedTime::default() } };
    // Most times are spelled as ISO 8601 or as syslog has it.
    match *text {
        [a, b, c, d, b'-' | b'/', e, f, b'-' | b'/', g, h, b'T' | b' ', i, j, b':', k, l, b':', m, n, ref rest @ ..]
            if !rest.iter().any(|&byte| byte > b':' && byte != b'Z') =>
        {
            scanner.rest = rest;
            scanner.add_date(pair(a, b)? * 100 + pair(c, d)?, pair(e, f)?, pair(g, h)?)?;
            scanner.add_clock(pair(i, j)?, pair(k, l)?, pair(m, n)?)?;
            scanner.fraction()?;
            scanner.zone()?;
        }
        _ => scanner.on_a_copy(TimeScanner::syslog).or_else(|| scanner.on_a_copy(|scanner| scanner.any_spelling(order)))?,
    }
    scanner.rest.is_empty().then_some(scanner.time)
}

/// The seconds east of Greenwich of the zone or offset that a text starts with, and the rest.
pub fn leading_zone(text: &[u8]) -> Option<(i64, &[u8])> {
    let mut scanner = TimeScanner { rest: text, time: ParsedTime::default() };
    Some((scanner.name_and_offset()??, scanner.rest))
}

#[inline(always)]
fn pair(tens: u8, ones: u8) -> Option<u32> {
    let (tens, ones) = (tens.wrapping_sub(b'0'), ones.wrapping_sub(b'0'));
    (tens < 10 && ones < 10).then(|| u32::from(tens * 10 + ones))
}

#[derive(Clone, Copy)]
struct TimeScanner<'a> {
    rest: &'a [u8],
    time: ParsedTime,
}

impl<'a> TimeScanner<'a> {
    /// Changes nothing if `scan` fails, and keeps rare paths from forcing this scanner out of the registers.
    #[inline(always)]
    fn on_a_copy(&mut self, scan: impl FnOnce(&mut Self) -> Option<()>) -> Option<()> {
        let mut copy = *self;
        scan(&mut copy).map(|()| *self = copy)
    }

    /// Such as `Mar  4 08:00:00`.
    #[inline(always)]
    fn syslog(&mut self) -> Option<()> {
        let (year, month) = (self.no_year(), self.name_among(&MONTHS)?);
        let [b' ', d, e, b' ', i, j, b':', k, l, b':', m, n] = *std::mem::take(&mut self.rest) else {
            return None;
        };
        self.add_date(year, month, pair(if d == b' ' { b'0' } else { d }, e)?)?;
        self.add_clock(pair(i, j)?, pair(k, l)?, pair(m, n)?)
    }

    #[inline(never)]
    fn any_spelling(&mut self, order: Option<Order>) -> Option<()> {
        if self.name_among(&WEEKDAYS).is_some() {
            self.gap();
        }
        if self.is_at_clock() {
            self.time.traits = traits::TIME_OF_DAY;
            return self.clock();
        } else if let Some(month) = self.name_among(&MONTHS) {
            self.gap();
            let day = self.day()?;
            if self.is_at_clock() {
                // As date(1) writes it, with the year last, or as syslog does, with none.
                self.clock()?;
                self.zone()?;
                self.gap();
                let year = self.number(4..=4).unwrap_or_else(|| self.no_year());
                return self.add_date(year, month, day);
            }
            let year = self.year()?;
            self.add_date(year, month, day)?;
        } else if let Some(year) = self.number(4..=4) {
            self.gap();
            let month = self.number(1..=2).or_else(|| self.name_among(&MONTHS))?;
            self.gap();
            let day = self.number(1..=2)?;
            self.add_date(year, month, day)?;
        } else if let Some(order) = order.filter(|_| matches!(self.digits_ahead(), 6 | 8 | 14)) {
            self.date_without_gaps(order)?;
        } else if let Some(date) = self.number(8..=8) {
            // Alone it is a number, and the other rows tell whether it is a date.
            self.rest.first().filter(|next| b"T _-".contains(next))?;
            self.add_date(date / 10_000, date / 100 % 100, date % 100)?;
        } else {
            self.date_with_year_last(order)?;
        }
        self.gap();
        if !self.rest.is_empty() {
            let _ = self.eat("at ") || self.eat("T") || self.eat("t") || self.eat(":") || self.eat("_");
            self.clock()?;
        }
        self.zone()
    }

    fn digits_ahead(&self) -> usize {
        self.rest.iter().take_while(|byte| byte.is_ascii_digit()).count()
    }

    fn date_without_gaps(&mut self, order: Order) -> Option<()> {
        let is_year_short = self.digits_ahead() == 6;
        let mut next = || {
            let (&[tens, ones], rest) = self.rest.split_first_chunk()?;
            self.rest = rest;
            pair(tens, ones)
        };
        let before = if order == Order::Ymd { None } else { Some((next()?, next()?)) };
        let year = if is_year_short { with_century(next()? as i16) as u32 } else { next()? * 100 + next()? };
        let (first, second) = before.or_else(|| Some((next()?, next()?)))?;
        let (month, day) = if order == Order::Dmy { (second, first) } else { (first, second) };
        // Any other year shows that the digits are in another order.
        (1900..2200).contains(&year).then(|| self.add_date(year, month, day))?
    }

    fn date_with_year_last(&mut self, order: Option<Order>) -> Option<()> {
        let first = self.day()?;
        if let Some(month) = self.name_among(&MONTHS) {
            let year = if self.gap_before_clock() { self.no_year() } else { self.year()? };
            return self.add_date(year, month, first);
        }
        let second = self.number(1..=2)?;
        let has_year = !self.gap_before_clock();
        let length = self.rest.len();
        let year = if has_year { self.year()? } else { self.no_year() } as i16;
        let is_year_short = length - self.rest.len() == 2;
        let dates = Order::ALL.map(|each| {
            let is_possible =
                order.is_none_or(|order| each == order) && (each != Order::Ymd || is_year_short);
            is_possible.then(|| each.date(first as u8, second as u8, year)).flatten()
        });
        for (each, date) in Order::ALL.into_iter().zip(dates) {
            self.time.traits |= if date.is_none() { each.ruled_out() } else { 0 };
        }
        let date = dates.into_iter().flatten().next()?;
        if dates.into_iter().flatten().all(|other| other == date) {
            self.time.seconds += seconds_at(date);
        } else {
            self.time.open_date = u16::from_be_bytes([first as u8, second as u8]);
            self.time.seconds += i64::from(year) * ParsedTime::OPEN_YEAR;
        }
        Some(())
    }

    /// The day of a month, and the gap after it.
    fn day(&mut self) -> Option<u32> {
        let day = self.number(1..=2)?;
        let _ = self.eat("st") || self.eat("nd") || self.eat("rd") || self.eat("th");
        self.gap();
        Some(day)
    }

    fn year(&mut self) -> Option<u32> {
        self.number(4..=4).or_else(|| Some(with_century(self.number(2..=2)? as i16) as u32))
    }

    #[inline(always)]
    fn no_year(&mut self) -> u32 {
        self.time.traits = traits::NO_YEAR;
        LEAP_YEAR as u32
    }

    /// Passes a gap, and tells whether the next number is an hour, as in `25 Mar 23:10` but not `25/Mar/31:14:30`.
    fn gap_before_clock(&mut self) -> bool {
        let before = self.rest;
        self.gap();
        let is_spaced = before[..before.len() - self.rest.len()].ends_with(b" ");
        is_spaced && (self.is_at_clock() || matches!(self.rest, [_, _, b'.', b'0'..=b'9', ..]))
    }

    fn is_at_clock(&self) -> bool {
        matches!(self.rest, [_, b':', ..] | [_, _, b':', ..])
    }

    fn clock(&mut self) -> Option<()> {
        let (mut hour, minute, second) = match self.number(6..=6).or_else(|| Some(self.number(4..=4)? * 100))
        {
            Some(all) => (all / 10_000, all / 100 % 100, all % 100),
            None => {
                let hour = self.number(1..=2)?;
                let mut part = || if self.eat(":") || self.eat(".") { self.number(1..=2) } else { Some(0) };
                (hour, part()?, part()?)
            }
        };
        self.fraction()?;
        let before = self.rest;
        // Recent versions of Unicode's locale data put a narrow no-break space here.
        while self.eat(" ") || self.eat("\u{202f}") || self.eat("\u{a0}") {}
        match self.rest {
            [half @ (b'A' | b'a' | b'P' | b'p'), b'M' | b'm', rest @ ..]
            | [half @ (b'A' | b'a' | b'P' | b'p'), b'.', b'M' | b'm', b'.', rest @ ..]
                if hour <= 12 =>
            {
                hour = hour % 12 + if half.eq_ignore_ascii_case(&b'p') { 12 } else { 0 };
                self.rest = rest;
            }
            _ => self.rest = before,
        }
        self.add_clock(hour, minute, second)
    }

    /// Digits past the ninth are dropped. After a colon they count milliseconds, so `:98` comes before `:104`.
    #[inline(always)]
    fn fraction(&mut self) -> Option<()> {
        const WEIGHTS: [u32; 9] = [100_000_000, 10_000_000, 1_000_000, 100_000, 10_000, 1000, 100, 10, 1];
        if let [mark @ (b'.' | b',' | b':'), b'0'..=b'9', ..] = *self.rest {
            self.rest = &self.rest[1..];
            let digits = self.run(u8::is_ascii_digit);
            let weights = match (mark, digits.len()) {
                (b':', width @ ..=3) => &WEIGHTS[3 - width..],
                (b':', 4 | 5) => return None,
                _ => &WEIGHTS,
            };
            self.time.nanos =
                digits.iter().zip(weights).map(|(digit, weight)| u32::from(digit - b'0') * weight).sum();
        }
        Some(())
    }

    #[inline(always)]
    fn zone(&mut self) -> Option<()> {
        let east = match *self.rest {
            [] => return Some(()),
            [b'Z'] => 0,
            [sign @ (b'+' | b'-'), a, b, b':', c, d] => offset(sign, pair(a, b)?, pair(c, d)?)?,
            _ => return self.on_a_copy(Self::any_zone),
        };
        self.rest = &[];
        self.add_offset(east);
        Some(())
    }

    /// In seconds east of Greenwich, if there is either.
    fn name_and_offset(&mut self) -> Option<Option<i64>> {
        self.rest = self.rest.trim_ascii_start();
        let name = self.run(u8::is_ascii_alphabetic);
        let mut east = None;
        if !name.is_empty() {
            east = Some(3600 * ZONES.iter().find(|zone| zone.0.as_bytes().eq_ignore_ascii_case(name))?.1);
        }
        if let [sign @ (b'+' | b'-'), rest @ ..] = self.rest {
            self.rest = rest;
            let (hours, minutes) = match self.number(4..=4) {
                Some(both) => (both / 100, both % 100),
                None => (self.number(1..=2)?, if self.eat(":") { self.number(2..=2)? } else { 0 }),
            };
            east = Some(offset(*sign, hours, minutes)?);
        }
        Some(east)
    }

    fn any_zone(&mut self) -> Option<()> {
        if let Some(east) = self.name_and_offset()? {
            self.add_offset(east);
            // The name of the zone adds nothing to its offset.
            if let [b'[', .., b']'] | [b' ', b'(', .., b')'] = self.rest {
                self.rest = &[];
            } else if let [b' ', b'A'..=b'Z', b'A'..=b'Z', b'A'..=b'Z', ..] = self.rest {
                self.rest = &self.rest[1..];
                self.run(u8::is_ascii_uppercase);
            }
        }
        Some(())
    }

    #[inline(always)]
    fn add_date(&mut self, year: u32, month: u32, day: u32) -> Option<()> {
        self.time.seconds += seconds_at(Date::new(year as i16, month as i8, day as i8).ok()?);
        Some(())
    }

    /// A leap second and 24:00:00 are times too.
    #[inline(always)]
    fn add_clock(&mut self, hour: u32, minute: u32, second: u32) -> Option<()> {
        let seconds = hour * 3600 + minute * 60 + second;
        self.time.seconds += i64::from(seconds);
        (minute < 60 && second <= 60 && seconds <= 86_400).then_some(())
    }

    #[inline(always)]
    fn add_offset(&mut self, east: i64) {
        self.time.seconds -= east;
        if self.time.traits & traits::LOCAL != 0 {
            self.time.traits ^= traits::LOCAL | traits::ZONED;
        }
    }

    /// Passes what may stand between the parts of a date.
    fn gap(&mut self) {
        self.run(|byte| b" -/.,".contains(byte));
        if self.rest.first().is_some_and(|byte| !byte.is_ascii())
            && ["年", "月", "日", "년", "월", "일", "\u{a0}"].iter().any(|mark| self.eat(mark))
        {
            self.rest = self.rest.trim_ascii_start();
        }
    }

    #[inline]
    fn eat(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text.as_bytes()).map(|rest| self.rest = rest).is_some()
    }

    #[inline(always)]
    fn run(&mut self, is_part: impl Fn(&u8) -> bool) -> &'a [u8] {
        let run;
        (run, self.rest) = self.rest.split_at(self.rest.iter().take_while(|byte| is_part(byte)).count());
        run
    }

    /// Passes a number, if it has so many digits.
    #[inline]
    fn number(&mut self, widths: std::ops::RangeInclusive<usize>) -> Option<u32> {
        let width = self.rest.iter().take(widths.end() + 1).take_while(|byte| byte.is_ascii_digit()).count();
        let digits;
        (digits, self.rest) = widths.contains(&width).then(|| self.rest.split_at(width))?;
        Some(digits.iter().fold(0, |sum, digit| sum * 10 + u32::from(digit - b'0')))
    }

    /// Passes three or more letters of a name, and gives its place from 1.
    #[inline(always)]
    fn name_among(&mut self, names: &[&str]) -> Option<u32> {
        let length = self.rest.iter().take_while(|byte| byte.is_ascii_alphabetic()).count();
        let (word, rest) = (length >= 3).then(|| self.rest.split_at(length))?;
        let start = [word[0], word[1], word[2]].map(|letter| letter | b' ');
        let place = names.iter().position(|name| name.as_bytes().first_chunk() == Some(&start))?;
        names[place].as_bytes().get(3..length).filter(|more| more.eq_ignore_ascii_case(&word[3..]))?;
        self.rest = rest;
        Some(place as u32 + 1)
    }
}

/// In seconds east of Greenwich.
#[inline(always)]
fn offset(sign: u8, hours: u32, minutes: u32) -> Option<i64> {
    let seconds = (hours < 24 && minutes < 60).then_some(i64::from(hours * 3600 + minutes * 60))?;
    Some(if sign == b'-' { -seconds } else { seconds })
}

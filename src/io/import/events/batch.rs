//! The events of one block, with no allocation for each.

use std::borrow::Cow;
use std::hash::{BuildHasher, Hasher};
use std::ops::Range;

use foldhash::fast::FixedState;

use crate::error::{Error, Result, excerpt};
use crate::io::import::Options;
use crate::io::import::columns::{Columns, JOINER, case_id, is_complete, shell_word};
use crate::io::import::kept::{Builtin, Place};
use crate::io::import::mask::Masker;
use crate::io::import::time::{ParsedTime, TimeFormat, is_written_date, tie_breaker};
use crate::io::import::writer::text_or_null;
use crate::io::record::{Format, Value};
use crate::io::stream::blocks::Block;
use crate::symbol::{Alphabet, same_bytes};

/// A carried value that is empty or absent.
pub const NO_VALUE: u32 = u32::MAX;

/// A row of a table, in any format.
pub trait Cells {
    /// Empty if there is none.
    fn text(&self, column: usize) -> Result<Cow<'_, str>>;

    /// The cell as a field would hold it.
    fn carried<T>(&self, column: usize, keep: impl FnOnce(Value) -> T) -> T {
        keep(text_or_null(&self.text(column).unwrap_or_default()))
    }
}

/// A row, with `@file` and `@line` as further columns.
struct Placed<'a, R>(&'a R, Place<'a>);

impl<R: Cells> Cells for Placed<'_, R> {
    #[inline(always)]
    fn text(&self, column: usize) -> Result<Cow<'_, str>> {
        match Builtin::at(column) {
            None => self.0.text(column),
            Some(builtin) => Ok(self.1.text(builtin)),
        }
    }

    #[inline]
    fn carried<T>(&self, column: usize, keep: impl FnOnce(Value) -> T) -> T {
        match Builtin::at(column) {
            None => self.0.carried(column, keep),
            // Every event has its line already, and interning would hold each number as text.
            Some(Builtin::Line) => keep(Value::Null),
            Some(builtin) => keep(self.1.value(builtin)),
        }
    }
}

#[derive(Clone, Copy)]
struct PackedEvent {
    time: ParsedTime,
    /// Where its symbol lies in `symbols`.
    symbol_start: u32,
    symbol_end: u32,
    /// Counted from the first line of the batch.
    line: u32,
}

struct PackedRun {
    /// Where the case begins in `cases`.
    case_start: u32,
    first_event: u32,
    part: u8,
}

/// Consecutive events of one case.
pub struct Run<'a> {
    pub case: &'a str,
    /// The same for all runs of a case.
    pub part: u8,
    pub events: Range<usize>,
}

pub struct Event<'a> {
    pub case: &'a str,
    pub symbol: &'a str,
    pub time: ParsedTime,
    /// In the columns that break ties, and then in the rivals.
    pub others: &'a [ParsedTime],
    /// For each stored column, a number in the batch's `values`. `@line` has none.
    pub carried: &'a [u32],
    pub line: u64,
}

#[derive(Default)]
pub struct Batch {
    /// Carried values, as JSON.
    pub values: Alphabet,
    /// What stopped the parsing after the last event.
    pub failure: Option<Error>,
    entries: Vec<PackedEvent>,
    runs: Vec<PackedRun>,
    cases: String,
    symbols: String,
    carried: Vec<u32>,
    others: Vec<ParsedTime>,
    /// How many of `others` and of `carried` each event has.
    widths: [usize; 2],
    first_line: u64,
    joined_symbol: String,
    joined_time: String,
    masker: Masker,
    /// The last cell of each rival, since one that belongs to the case repeats.
    last_cells: Vec<(String, ParsedTime)>,
    json: Vec<u8>,
}

impl Batch {
    /// For about `size` bytes of text.
    pub fn new(first_line: u64, size: usize) -> Self {
        let (entries, symbols) = (Vec::with_capacity(size / 32), String::with_capacity(size / 2));
        Self { first_line, entries, symbols, ..Self::default() }
    }

    /// The events that `parse` adds from a block. `masker` is lent to the batch meanwhile.
    pub fn of_block(block: &Block, masker: &mut Masker, parse: impl FnOnce(&mut Self) -> Result<()>) -> Self {
        let mut batch = Self::new(block.line, block.bytes().len());
        std::mem::swap(masker, &mut batch.masker);
        batch.failure = parse(&mut batch).err();
        std::mem::swap(masker, &mut batch.masker);
        batch
    }

    #[inline(always)]
    pub fn add(
        &mut self,
        row: &impl Cells,
        columns: &Columns,
        options: &Options,
        place: Place,
    ) -> Result<()> {
        let row = &Placed(row, place);
        let transition = match columns.lifecycle {
            Some(column) => Some(row.text(column)?).filter(|transition| !is_complete(transition)),
            None => None,
        };
        if transition.is_some() && options.wanted.only_complete {
            return Ok(());
        }
        let case = match columns.cases[..] {
            [column] => required(row, columns, column, "case")?,
            _ => joined_case(row, columns)?.into(),
        };
        let symbol = match (&columns.symbols[..], transition) {
            (&[column], None) => Some(required(row, columns, column, "symbol")?),
            (parts, transition) => {
                join(row, columns, parts, JOINER, "symbol", &mut self.joined_symbol)?;
                self.joined_symbol.extend(transition.iter().flat_map(|transition| [JOINER, transition]));
                None
            }
        };
        let format = &options.time_format;
        let time = match columns.times[..] {
            [] => ParsedTime::default(),
            [column] => match row.text(column)? {
                text if text.is_empty() => self.joined_time(row, columns, format)?,
                text => format.require(&text)?,
            },
            _ => self.joined_time(row, columns, format)?,
        };
        if time.is_time_of_day() {
            refuse_unused_date(row, columns)?;
        }
        if !(columns.tie_breakers.is_empty() && columns.rivals.is_empty()) {
            self.add_other_times(row, columns, format)?;
        }
        for &column in &columns.stored {
            let value = row.carried(column, |value| self.intern_value(value))?;
            self.carried.push(value);
        }
        self.widths = [columns.tie_breakers.len() + columns.rivals.len(), columns.stored.len()];
        let last_case = self.runs.last().map_or(0, |run| run.case_start as usize);
        if !same_bytes(&self.cases.as_bytes()[last_case..], case.as_bytes()) {
            let (case_start, first_event) = (self.cases.len() as u32, self.entries.len() as u32);
            self.runs.push(PackedRun { case_start, first_event, part: part_of(&case) });
            self.cases.push_str(&case);
        }
        let (symbol, symbol_start) =
            (symbol.as_deref().unwrap_or(&self.joined_symbol), self.symbols.len() as u32);
        self.symbols.push_str(if options.masks { self.masker.mask(symbol) } else { symbol });
        let (symbol_end, line) = (self.symbols.len() as u32, (place.line - self.first_line) as u32);
        self.entries.push(PackedEvent { time, symbol_start, symbol_end, line });
        Ok(())
    }

    /// The time from several columns, or else the start of an event that has not ended.
    fn joined_time(
        &mut self,
        row: &impl Cells,
        columns: &Columns,
        format: &TimeFormat,
    ) -> Result<ParsedTime> {
        let last_of = |parts: &[usize]| row.text(parts[parts.len() - 1]);
        let is_running = !columns.starts.is_empty() && last_of(&columns.times)?.is_empty();
        let parts = if is_running { &columns.starts } else { &columns.times };
        let text = join(row, columns, parts, " ", "time", &mut self.joined_time)?;
        // Beside a column of dates, that of times may well repeat them.
        let alone = || format.read(&last_of(parts).ok()?).filter(|time| time.has_date());
        format.require(text).or_else(|error| alone().ok_or(error))
    }

    fn add_other_times(&mut self, row: &impl Cells, columns: &Columns, format: &TimeFormat) -> Result<()> {
        let read = |&column: &usize| tie_breaker(&required(row, columns, column, "value")?, format);
        if !columns.tie_breakers.is_empty() {
            self.others.extend(columns.tie_breakers.iter().map(read).collect::<Result<Vec<_>>>()?);
        }
        self.last_cells.resize_with(columns.rivals.len(), Default::default);
        for (&column, (last, time)) in columns.rivals.iter().zip(&mut self.last_cells) {
            let text = row.text(column).unwrap_or_default();
            if *last != text {
                last.clear();
                last.push_str(&text);
                *time = format.recognize(&text).unwrap_or_default();
            }
            self.others.push(*time);
        }
        Ok(())
    }

    fn intern_value(&mut self, value: Value) -> Result<u32> {
        if matches!(value, Value::Null | Value::Text("")) {
            return Ok(NO_VALUE);
        }
        self.json.clear();
        value.write(Format::Jsonl, &mut self.json)?;
        Ok(self.values.intern(str::from_utf8(&self.json).expect("JSON is UTF-8")))
    }

    /// The symbols of the events, in batches that suit the cache.
    pub fn symbols(&self) -> impl Iterator<Item = impl Iterator<Item = &str> + Clone> {
        self.entries.chunks(256).map(|entries| entries.iter().map(|entry| self.symbol(entry)))
    }

    #[inline(always)]
    fn symbol(&self, entry: &PackedEvent) -> &str {
        &self.symbols[entry.symbol_start as usize..entry.symbol_end as usize]
    }

    #[inline]
    pub fn runs(&self) -> impl Iterator<Item = Run<'_>> {
        self.runs.iter().enumerate().map(|(index, run)| {
            let next = self.runs.get(index + 1);
            let case_end = next.map_or(self.cases.len(), |next| next.case_start as usize);
            let end = next.map_or(self.entries.len(), |next| next.first_event as usize);
            let case = &self.cases[run.case_start as usize..case_end];
            Run { case, part: run.part, events: run.first_event as usize..end }
        })
    }

    /// An event of `run`.
    #[inline(always)]
    pub fn event<'a>(&'a self, run: &Run<'a>, index: usize) -> Event<'a> {
        let (entry, [others, carried]) = (&self.entries[index], self.widths);
        Event {
            case: run.case,
            symbol: self.symbol(entry),
            time: entry.time,
            others: &self.others[index * others..][..others],
            carried: &self.carried[index * carried..][..carried],
            line: self.first_line + u64::from(entry.line),
        }
    }

    pub fn events(&self) -> impl Iterator<Item = Event<'_>> {
        self.runs().flat_map(move |run| run.events.clone().map(move |index| self.event(&run, index)))
    }
}

/// The part that a case belongs to.
#[inline]
fn part_of(case: &str) -> u8 {
    let mut hasher = FixedState::default().build_hasher();
    hasher.write(case.as_bytes());
    (hasher.finish() >> 32) as u8
}

#[inline(always)]
fn required<'a>(row: &'a impl Cells, columns: &Columns, column: usize, what: &str) -> Result<Cow<'a, str>> {
    let text = row.text(column)?;
    if text.is_empty() { Err(missing(what, columns.name(column))) } else { Ok(text) }
}

fn joined_case(row: &impl Cells, columns: &Columns) -> Result<String> {
    let parts = columns.cases.iter().map(|&column| required(row, columns, column, "case"));
    let parts = parts.collect::<Result<Vec<_>>>()?;
    Ok(case_id(parts.iter().map(|part| &**part)).unwrap_or_default().into_owned())
}

/// Some of the parts may be empty, but not all.
fn join<'a>(
    row: &impl Cells,
    columns: &Columns,
    parts: &[usize],
    joiner: &str,
    what: &str,
    joined: &'a mut String,
) -> Result<&'a str> {
    joined.clear();
    for (index, &column) in parts.iter().enumerate() {
        joined.extend((index > 0).then_some(joiner));
        joined.push_str(&row.text(column)?);
    }
    if joined.len() < parts.len() { Err(missing(what, columns.name(parts[0]))) } else { Ok(joined) }
}

/// Times of day alone would put the events of several days in the wrong order.
#[inline(never)]
fn refuse_unused_date(row: &impl Cells, columns: &Columns) -> Result<()> {
    let is_date = |column: &&usize| {
        let name = columns.names[**column].to_ascii_lowercase();
        let mut words = name.split(|c: char| !c.is_alphabetic());
        words.any(|word| matches!(word, "date" | "day"))
            || row.text(**column).is_ok_and(|text| is_written_date(&text))
    };
    let Some(&date) = columns.spare.iter().find(is_date) else { return Ok(()) };
    let [date, time] = [date, columns.times[0]].map(|column| shell_word(columns.name(column)));
    Err(Error::new(format_args!(
        "the time has no date, and the column {date} may hold it; \
         say --time {date} --time {time}, or only --time {time} if it does not"
    )))
}

#[cold]
fn missing(what: &str, column: &str) -> Error {
    Error::bad_record(format_args!(
        "the row has no {what} in {}; fill it in, or pass over such rows with --skip-bad",
        excerpt(column)
    ))
}

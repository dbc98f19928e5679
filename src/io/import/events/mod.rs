//! Tables with one event a row: parsed into batches on all cores, and gathered into cases in order.

mod batch;
mod held;
mod idle;
pub mod json;
mod lines;
mod order;
mod part;
mod pattern;
mod rivals;
mod single;

use std::sync::Arc;
use std::time::Duration;

pub use batch::{Batch, Cells};
pub use lines::{Coverage, read_lines};
pub use pattern::LinePattern;
pub use single::SingleCase;

use self::held::AllEvents;
use self::idle::OpenCases;
use self::order::EventOrder;
use self::rivals::Sample;
use super::columns::Columns;
use super::kept::Builtin;
use super::origin::Origin;
use super::rows::{self, Dialect, Row};
use super::writer::Writer;
use super::{Options, Target, TimeFormat};
use crate::error::{Error, Result};
use crate::io::stream::blocks::{Block, BlockReader};
use crate::io::stream::sink::{Outlet, Sink};

/// The cases of all tables.
pub struct Cases {
    store: Store,
    order: EventOrder,
    /// The first table, and whether it has times.
    first: Option<(Arc<str>, bool)>,
}

enum Store {
    All(AllEvents),
    Open(OpenCases),
}

impl Cases {
    pub fn new(options: &Options) -> Self {
        let store = options.idle.map_or_else(
            || Store::All(AllEvents::new(&options.wanted)),
            |idle| Store::Open(OpenCases::new(idle, &options.wanted)),
        );
        Self { store, order: EventOrder::new(options), first: None }
    }

    /// Checks that a table's events can be ordered together with those of earlier tables.
    fn begin(&mut self, origin: &Origin, is_live: bool, columns: &Columns, options: &Options) -> Result<()> {
        let has_times = !columns.times.is_empty();
        let (first, first_has_times) = self.first.get_or_insert_with(|| (origin.name.clone(), has_times));
        let problem = if has_times != *first_has_times {
            let (with, without) = if has_times { (&origin.name, &*first) } else { (&*first, &origin.name) };
            format!(
                "{with} has a column of times, but {without} has none; name it alike, or say --file-order"
            )
        } else if !has_times && !is_live && matches!(self.store, Store::Open(_)) {
            "--idle needs the times of a file's events; name their column with --time".to_owned()
        } else if !has_times && options.wanted.times.is_none() && describes_times(options) {
            "no column has a usual name for the time; name it with --time".to_owned()
        } else if !has_times && options.wanted.keeps_time() && matches!(self.store, Store::All(_)) {
            "@time needs the times that order the events; name their column with --time".to_owned()
        } else {
            self.order.begin(origin, columns);
            return Ok(());
        };
        Err(Error::new(problem).in_file(&origin.name))
    }

    /// Whether there is a table whose cases end when a live input falls silent.
    pub fn can_go_idle(&self) -> bool {
        self.first.is_some() && matches!(self.store, Store::Open(_))
    }

    /// Writes the cases that are left.
    pub fn finish(self, options: &Options, writer: &Writer, sink: &mut dyn Sink) -> Result<()> {
        match self.store {
            Store::All(held) => held.write(&self.order, options, writer, sink),
            Store::Open(mut open) => {
                Outlet::fill(sink, |out| open.close_all(&self.order, &mut writer.emitter(), out))
            }
        }
    }
}

fn describes_times(options: &Options) -> bool {
    !matches!(options.time_format, TimeFormat::Usual)
        || options.zone.is_some()
        || options.wanted.names_an_order()
}

impl Target<'_, '_> {
    pub(super) fn begin_table(&mut self, origin: &Origin, is_live: bool, columns: &Columns) -> Result<()> {
        self.cases.begin(origin, is_live, columns, self.options)
    }

    pub(super) fn add(&mut self, mut batch: Batch, origin: &Origin) -> Result<()> {
        let Cases { store, order, .. } = &mut self.cases;
        match store {
            Store::All(held) => held.add(&batch, order, origin)?,
            Store::Open(open) => open.add(&batch, order, origin, &mut self.emitter, self.out)?,
        }
        batch.failure.take().map_or(Ok(()), Err)
    }

    /// Writes the cases that have become idle while a live input was silent.
    pub(super) fn after_silence(&mut self, length: Duration) -> Result<()> {
        match &mut self.cases.store {
            Store::Open(open) => open.after_silence(length, &self.cases.order, &mut self.emitter, self.out),
            Store::All(_) => Ok(()),
        }
    }

    /// Writes all cases that are open.
    pub(super) fn close_cases(&mut self) -> Result<()> {
        match &mut self.cases.store {
            Store::Open(open) => open.close_all(&self.cases.order, &mut self.emitter, self.out),
            Store::All(_) => Ok(()),
        }
    }

    /// Runs `parse` on the blocks of an input, and adds the batches that it fills.
    fn add_blocks(
        &mut self,
        input: BlockReader,
        origin: &Origin,
        next: impl Fn(&mut BlockReader) -> Result<Option<Block>> + Send + 'static,
        parse: impl Fn(&Block, &mut Batch) -> Result<()> + Sync,
    ) -> Result<()> {
        let parse = |masker: &mut _, block| Batch::of_block(&block, masker, |batch| parse(&block, batch));
        self.parse_blocks(input, next, parse, |target, batch| target.add(batch, origin))
    }
}

impl Cells for Row<'_> {
    #[inline(always)]
    fn text(&self, column: usize) -> Result<std::borrow::Cow<'_, str>> {
        Ok(self.cell(column))
    }
}

pub fn read_delimited(mut input: BlockReader, origin: &Origin, target: &mut Target) -> Result<()> {
    let (dialect, mut columns) = rows::event_header(&mut input, target.options)?;
    columns.rivals =
        input.fill_until(|input| find_rivals(input, dialect, &columns, target.options))?.unwrap_or_default();
    target.begin_table(origin, input.is_live, &columns)?;
    target.emitter.confirm_kept();
    let options = target.options;
    let name_bits = columns.names.iter().fold(0, |bits, name| bits | name_bit(name));
    target.add_blocks(
        input,
        origin,
        move |input| dialect.next_block(input),
        |block, batch| {
            rows::each_row(
                dialect,
                block.bytes(),
                #[inline(always)]
                |place, row| {
                    let line = block.line + place.lines;
                    let added = row.and_then(
                        #[inline(always)]
                        |row| {
                            if row.has_text_from(columns.names.len()) {
                                return Err(too_wide(&columns));
                            } else if options.header != Some(false) && is_header(&row, &columns, name_bits)? {
                                return Ok(());
                            }
                            batch.add(&row, &columns, options, origin.place(line))
                        },
                    );
                    added.or_else(|error| origin.reject(error, line))
                },
            )
        },
    )
}

/// `None` until enough rows have arrived.
fn find_rivals(
    input: &BlockReader,
    dialect: Dialect,
    columns: &Columns,
    options: &Options,
) -> Option<Vec<usize>> {
    let (bytes, mut sample) = (input.pending(), Sample::new(columns, options));
    let end = if input.has_ended() { bytes.len() } else { dialect.last_row_end(bytes) };
    let _ = rows::each_row(dialect, &bytes[..end], |_, row| {
        row.iter().for_each(|row| sample.add(row));
        if sample.is_full() { Err(()) } else { Ok(()) }
    });
    // Very long rows are not all waited for.
    (sample.is_full() || input.has_ended() || end > 16 << 20).then(|| sample.rivals())
}

#[cold]
fn too_wide(columns: &Columns) -> Error {
    Error::bad_record(format_args!(
        "the row has more than the {} columns of the header; put quotes around a field that holds the separator",
        columns.names.len()
    ))
}

/// By length and first letter. A set of these tells most symbols from all names of columns in one step.
#[inline(always)]
fn name_bit(text: &str) -> u64 {
    1 << ((text.len() + 5 * text.bytes().next().map_or(0, |first| usize::from(first | b' '))) % 64)
}

/// Whether `cat` has repeated the header here. One with its columns in other places is an error.
#[inline(always)]
fn is_header(row: &Row, columns: &Columns, name_bits: u64) -> Result<bool> {
    let Some(&column) = columns.symbols.iter().find(|&&column| Builtin::at(column).is_none()) else {
        return Ok(false);
    };
    let own_symbol = row.cell(column);
    if name_bits & name_bit(&own_symbol) == 0 {
        return Ok(false);
    }
    let (case, symbol) = (columns.name(columns.cases[0]), columns.name(column));
    const MAX_COMPARED: usize = 100;
    if !columns
        .names
        .iter()
        .take(MAX_COMPARED)
        .map(String::as_str)
        .chain([symbol])
        .any(|name| name.len() == own_symbol.len() && name.eq_ignore_ascii_case(&own_symbol))
    {
        return Ok(false);
    }
    let names = row.names();
    let is_same = |column: &usize| {
        Builtin::at(*column).is_some()
            || names.get(*column).is_some_and(|name| name.eq_ignore_ascii_case(&columns.names[*column]))
    };
    if [&columns.cases, &columns.symbols, &columns.times, &columns.stored].into_iter().flatten().all(is_same)
    {
        Ok(true)
    } else if [case, symbol].iter().all(|wanted| {
        Builtin::named(wanted).is_some() || names.iter().any(|name| name.eq_ignore_ascii_case(wanted))
    }) {
        Err(Error::new("this header differs from the first; give the files as separate operands"))
    } else {
        Ok(false)
    }
}

pub fn read_json_lines(mut input: BlockReader, origin: &Origin, target: &mut Target) -> Result<()> {
    let (options, newline) = (target.options, input.newline);
    let Some(keys) = json::first_keys(&mut input, origin, target.options)? else { return Ok(()) };
    target.begin_table(origin, input.is_live, &keys.columns)?;
    target.add_blocks(input, origin, BlockReader::next_lines, |block, batch| {
        let mut objects = crate::io::record::Objects::default();
        rows::each_line(block.bytes(), newline, block.line, |line, text, padded| {
            let added = text
                .and_then(|text| keys.add(objects.fields(text, padded)?, options, origin.place(line), batch));
            added.or_else(|error| origin.reject(error, line))
        })
    })
}

//! Users' files as sequences.
//!
//! Each input is detected to be of one [`Shape`]. Tables yield events, which are gathered into cases
//! across all inputs. The other shapes hold whole sequences, which are written as they are read.

mod columns;
mod document;
mod encoding;
mod events;
mod kept;
mod mask;
mod origin;
mod parallel;
mod rows;
mod shape;
mod skeletons;
mod time;
mod wide;
mod writer;
mod xes;

use std::path::Path;
use std::sync::{Arc, OnceLock};

pub use columns::Wanted;
pub use encoding::TextEncoding;
pub use events::LinePattern;
pub use rows::Separator;
pub use shape::Shape;
pub use time::{Idle, TimeFormat, Zone};

use self::events::{Cases, Coverage};
use self::kept::Builtin;
use self::origin::Origin;
use self::writer::{Emitter, Writer};
use crate::error::{Error, Result};
use crate::io::progress;
use crate::io::record::{BadRecords, Format, Layout};
use crate::io::stream::blocks::BlockReader;
use crate::io::stream::interrupt::Postponement;
use crate::io::stream::sink::{Outlet, Sink};

#[derive(Default)]
pub struct Options {
    /// If `None`, each input's shape is detected.
    pub shape: Option<Shape>,
    /// Reads every input as lines of text, whatever its shape.
    pub pattern: Option<LinePattern>,
    pub wanted: Wanted,
    /// Whether the variable parts of symbols are replaced by a placeholder.
    pub masks: bool,
    /// The key that holds the symbols, or the list of records, in a JSON document.
    pub field: Option<String>,
    pub encoding: Option<TextEncoding>,
    pub separator: Option<Separator>,
    /// What stands between the symbols in a cell of a wide table.
    pub split: Option<String>,
    /// Whether tables have a header. If `None`, that is detected.
    pub header: Option<bool>,
    pub time_format: TimeFormat,
    /// Where the times without an offset were taken.
    pub zone: Option<Zone>,
    pub idle: Option<Idle>,
    pub threads: usize,
    pub bad_records: Arc<BadRecords>,
}

pub struct Importer {
    options: Options,
    writer: Writer,
    /// While a live log has open cases, a signal waits until they are written and this is dropped.
    postponement: OnceLock<Postponement>,
}

/// What the reader of one input writes to.
struct Target<'a, 'b> {
    options: &'a Options,
    emitter: Emitter<'a>,
    out: &'a mut Outlet<'b>,
    cases: Cases,
    coverage: Coverage,
    postponement: &'a OnceLock<Postponement>,
}

impl Importer {
    pub fn new(options: Options, format: Format) -> Result<Self> {
        options.wanted.check()?;
        // A mistake in the groups is reported before any input is waited for.
        options.pattern.as_ref().map(|pattern| pattern.columns(&options)).transpose()?;
        Ok(Self { writer: Writer::new(format, &options)?, options, postponement: OnceLock::new() })
    }

    pub fn layout(&self) -> &Layout {
        self.writer.layout()
    }

    /// Opens a file, or standard input for `-`.
    pub fn open(&self, path: &Path) -> Result<BlockReader> {
        BlockReader::open(path, self.options.encoding.map(|given| given.0))
    }

    /// Returns a note on the lines that the pattern passed over, if there were any.
    pub fn run(
        &self,
        inputs: impl IntoIterator<Item = Result<BlockReader>>,
        sink: &mut dyn Sink,
    ) -> Result<Option<String>> {
        progress::stage("lines read", None);
        let options = &self.options;
        let (cases, coverage) = Outlet::fill(sink, |out| {
            let mut target = Target {
                options,
                emitter: self.writer.emitter(),
                out,
                cases: Cases::new(options),
                coverage: Coverage::default(),
                postponement: &self.postponement,
            };
            for (number, input) in (0..).zip(inputs) {
                let input = input?;
                let origin = Origin { name: input.name.clone(), number, bad_records: &options.bad_records };
                read(input, &origin, &mut target)?;
                target.out.flush()?;
            }
            Ok((target.cases, target.coverage))
        })?;
        let note = coverage.report()?;
        cases.finish(options, &self.writer, sink)?;
        self.writer.finish().map(|()| note)
    }
}

fn read(mut input: BlockReader, origin: &Origin, target: &mut Target) -> Result<()> {
    let Some(parser) = shape::detect(&mut input, target.options)? else { return Ok(()) };
    if let Some(flag) = unusable_flag(&parser, target.options) {
        let refusal = Error::new(format_args!("{flag} would do nothing for the format of this input"));
        return Err(refusal
            .with_advice("leave it out, or name the format with --from")
            .in_file(&origin.name));
    }
    match parser {
        shape::Parser::Delimited => events::read_delimited(input, origin, target),
        shape::Parser::JsonLines => events::read_json_lines(input, origin, target),
        shape::Parser::Lines => events::read_lines(input, origin, target),
        shape::Parser::Xes => xes::read(input, origin, target),
        shape::Parser::Wide => wide::read_rows(input, origin, target),
        shape::Parser::Words => wide::read_words(input, origin, target),
        shape::Parser::Document => document::read(input, origin, target),
    }
}

fn unusable_flag(parser: &shape::Parser, options: &Options) -> Option<&'static str> {
    use shape::Parser::{Wide, Words, Xes};
    let (wanted, has_no_events) = (&options.wanted, matches!(parser, Wide | Words));
    let has_time = wanted.times.iter().flatten().next().is_some();
    [
        ("--split", options.split.is_some() && !matches!(parser, Wide)),
        ("--idle", options.idle.is_some() && matches!(parser, Wide | Words | Xes)),
        ("--time", has_time && has_no_events),
        (
            "--then without --time",
            !wanted.tie_breakers.is_empty() && !has_time && matches!(parser, Wide | Words | Xes),
        ),
        ("@time", wanted.keeps_time() && has_no_events),
        (
            "--each with a column",
            has_no_events && wanted.each.iter().any(|name| Builtin::named(name).is_none()),
        ),
        ("--lifecycle", wanted.only_complete && has_no_events),
    ]
    .into_iter()
    .find_map(|(flag, is_unusable)| is_unusable.then_some(flag))
}

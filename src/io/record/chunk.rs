//! Consecutive records of one input, which can be parsed on any thread.

use std::sync::Arc;

use super::detect::Syntax;
use super::sequence::{Parsed, Text};
use super::{Format, Kind, ReadOptions, Record, Sequence, Symbols, Value, json, schema, tsv};
use crate::error::{Error, Result, excerpt};
use crate::io::stream::blocks::Block;
use crate::io::stream::lines::Line;

pub(super) struct InputInfo {
    pub name: Arc<str>,
    pub syntax: Syntax,
    pub options: Arc<ReadOptions>,
}

pub struct Chunk {
    pub(super) block: Block,
    pub(super) lines: Vec<Line>,
    pub(super) origin: Arc<InputInfo>,
    /// How many records came before, in all inputs.
    pub(super) offset: u64,
}

/// Takes the sequences of a chunk, and sees each line before it is parsed.
pub(super) trait LineReader {
    /// What a glance has found out.
    type Note;

    /// `None` if the line is dealt with, and need not be parsed.
    fn glance(&mut self, text: Text) -> Result<Option<Self::Note>>;

    fn read(&mut self, text: Text, note: Self::Note, sequence: &Sequence) -> Result<()>;
}

impl<F: FnMut(&Sequence) -> Result<()>> LineReader for F {
    type Note = ();

    #[inline(always)]
    fn glance(&mut self, _: Text) -> Result<Option<()>> {
        Ok(Some(()))
    }

    #[inline(always)]
    fn read(&mut self, _: Text, (): (), sequence: &Sequence) -> Result<()> {
        self(sequence)
    }
}

impl InputInfo {
    /// A sequence without an id gets its `position`.
    #[inline(always)]
    pub fn sequence<'a: 's, 's>(
        &'a self,
        text: Text<'a>,
        position: u64,
        parsed: &'s mut Parsed<'a>,
    ) -> Result<Sequence<'s>> {
        self.parse(text, Some(&self.options.field), parsed)?;
        if !parsed.has_symbols {
            return Err(no_symbols(parsed, &self.options.field));
        }
        let (fields, symbols) = (Record(&parsed.fields), parsed.symbols(text));
        let count = fields.given_count()?;
        super::each::check(fields, symbols.len())?;
        Ok(Sequence { id: parsed.id.unwrap_or(Value::Count(position)), symbols, fields, count })
    }

    #[inline(always)]
    fn parse<'a>(&'a self, text: Text<'a>, field: Option<&str>, parsed: &mut Parsed<'a>) -> Result<()> {
        parsed.clear();
        match &self.syntax {
            Syntax::Jsonl => json::parse(text, field, parsed),
            Syntax::Tsv(header) => tsv::parse(text, header.as_ref(), parsed),
        }
    }
}

impl Chunk {
    /// Errors get the file and line of the record, and bad records are skipped if that was asked for.
    #[inline]
    pub fn sequences(&self, each: impl FnMut(&Sequence) -> Result<()>) -> Result<()> {
        self.read_with(each)
    }

    #[inline]
    pub(super) fn read_with(&self, mut reader: impl LineReader) -> Result<()> {
        let mut parsed = Parsed::default();
        self.each_line(
            #[inline(always)]
            |text, position| match reader.glance(text)? {
                Some(note) => reader.read(text, note, &self.origin.sequence(text, position, &mut parsed)?),
                None => Ok(()),
            },
        )
    }

    /// Like [`Chunk::sequences`], for the other kinds.
    #[inline]
    pub fn records(&self, kind: Kind, mut each: impl FnMut(Record) -> Result<()>) -> Result<()> {
        let parsed = &mut Parsed::default();
        self.each_line(|text, _| {
            self.origin.parse(text, None, parsed)?;
            let mut read = || {
                if parsed.has_symbols {
                    Err(Kind::Sequence.instead_of(kind))
                } else {
                    each(Record(&parsed.fields))
                }
            };
            // A record of another kind lacks a field, so its kind matters only once reading it has failed.
            read().map_err(|error| match self.kind_of(parsed) {
                Some(found) if found != kind => found.instead_of(kind),
                _ => error,
            })
        })
    }

    /// The symbols of each sound sequence, for a look ahead. Bad records are left for [`Chunk::sequences`].
    pub fn peek_sequences(&self, mut each: impl FnMut(Symbols)) {
        let mut parsed = Parsed::default();
        for text in self.lines.iter().filter_map(|&line| self.text(None, line).ok()) {
            if self.origin.parse(text, Some(&self.origin.options.field), &mut parsed).is_ok()
                && parsed.has_symbols
            {
                each(parsed.symbols(text));
            }
        }
    }

    pub(super) fn format(&self) -> Format {
        match self.origin.syntax {
            Syntax::Jsonl => Format::Jsonl,
            Syntax::Tsv(_) => Format::Tsv,
        }
    }

    /// The kind of the first record that is sound, and the names of its fields.
    pub(super) fn sample(&self) -> Option<(Kind, Vec<String>)> {
        let mut parsed = Parsed::default();
        self.lines.iter().find_map(|&line| {
            self.origin
                .parse(self.text(None, line).ok()?, Some(&self.origin.options.field), &mut parsed)
                .ok()?;
            Some((self.kind_of(&parsed)?, parsed.fields.iter().map(|field| field.name.to_string()).collect()))
        })
    }

    fn kind_of(&self, parsed: &Parsed) -> Option<Kind> {
        let has = |name: &str| Record(&parsed.fields).get(name).is_some();
        if parsed.has_symbols || has(&self.origin.options.field) {
            Some(Kind::Sequence)
        } else {
            schema::kind_of(has)
        }
    }

    /// `each` also gets the record's position in all inputs.
    #[inline(always)]
    fn each_line<'a>(&'a self, mut each: impl FnMut(Text<'a>, u64) -> Result<()>) -> Result<()> {
        let whole = simdutf8::basic::from_utf8(self.block.bytes()).ok();
        for (position, &line) in (self.offset + 1..).zip(&self.lines) {
            let result = match self.text(whole, line) {
                Ok(text) => each(text, position),
                Err(error) => Err(error),
            };
            if let Err(error) = result {
                self.origin.options.bad_records.handle(error.at(&self.origin.name, line.number), position)?;
            }
        }
        Ok(())
    }

    /// `whole` is the block, if it is known to be UTF-8 throughout.
    #[inline(always)]
    fn text<'a>(&'a self, whole: Option<&'a str>, line: Line) -> Result<Text<'a>> {
        let (bytes, range) = (self.block.bytes(), line.range());
        let padded = &bytes[range.start..];
        let line = match whole {
            Some(whole) => &whole[range],
            None => str::from_utf8(&bytes[range]).map_err(|error| {
                Error::bad_record(format_args!(
                    "byte {} is not UTF-8; convert the text with iconv, or read it with seq-import --encoding",
                    error.valid_up_to() + 1
                ))
            })?,
        };
        Ok(Text { line, padded })
    }
}

#[cold]
fn no_symbols(parsed: &Parsed, field: &str) -> Error {
    let id = parsed.id.map(|id| super::Field::new("id", id));
    let fields: Vec<_> = id.into_iter().chain(parsed.fields.iter().cloned()).collect();
    let record = Record(&fields);
    if record.get(field).is_some() {
        return Error::bad_record(format_args!(
            "{} is not an array; write it as [\"a\",\"b\"]",
            excerpt(field)
        ));
    }
    match schema::kind_of(|name| record.get(name).is_some()) {
        Some(kind) => kind.instead_of(Kind::Sequence),
        None => record.lacks(field, "name the symbols' field with --field, or read events with seq-import"),
    }
}

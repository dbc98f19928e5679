//! Writing sequences and their fragments, by copying the bytes of the input wherever they fit.

use std::ops::Range;

use hashbrown::HashMap;

use super::each::{EACH, WHERE};
use super::encoded::{EncodeBuffer, EncodedSymbols, separator};
use super::json::{AFTER_ID, BEFORE_ID};
use super::tsv::is_split_by_others;
use super::value::{not_for_tsv, write_string};
use super::{Format, Layout, Sequence, Value};
use crate::error::{Error, Result, excerpt};
use crate::io::stream::piece::{Piece, SHORT_COPY};
use crate::io::stream::sink::Outlet;

pub struct SequenceWriter {
    layout: Layout,
    /// The carried fields that have a column, with its place among them.
    columns: HashMap<String, usize>,
    added: Vec<&'static str>,
    /// The fields of the input that are not carried.
    replaced: Vec<&'static str>,
}

/// Memory that one thread reuses from sequence to sequence.
#[derive(Default)]
pub struct Scratch {
    around: Vec<u8>,
    encode_buffer: EncodeBuffer,
    field_of_column: Vec<Option<usize>>,
}

impl SequenceWriter {
    /// `carried` are the fields that get a column in TSV. Those `added` replace any of the same name.
    pub fn new(format: Format, carried: &[String], added: &[&'static str]) -> Result<Self> {
        Self::dropping(format, carried, added, &[])
    }

    /// Like [`SequenceWriter::new`], where the added fields make others untrue.
    pub fn dropping(
        format: Format,
        carried: &[String],
        added: &[&'static str],
        dropped: &[&'static str],
    ) -> Result<Self> {
        let mut replaced = [added, dropped].concat();
        // People want the one place, which all the others would push out of sight.
        replaced
            .extend((format == Format::Table && carried.iter().any(|name| name == WHERE)).then_some(EACH));
        let mut names = vec!["id"];
        let mut columns = HashMap::new();
        for name in carried.iter().filter(|name| !is_replaced(name, &replaced)) {
            if columns.try_insert(name.clone(), names.len() - 1).is_ok() {
                names.push(name);
            }
        }
        names.extend(added);
        names.push("seq");
        Ok(Self { layout: Layout::new(format, &names)?, columns, added: added.to_vec(), replaced })
    }

    /// The names of the fields that are added.
    pub fn added(&self) -> &[&'static str] {
        &self.added
    }

    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// Writes a whole sequence, with a value for each added field.
    #[inline]
    pub fn write(
        &self,
        sequence: &Sequence,
        added: &[Value],
        scratch: &mut Scratch,
        out: &mut Outlet,
    ) -> Result<()> {
        self.frame(sequence, scratch)?.write(std::slice::from_ref(&(0..sequence.symbols.len())), added, out)
    }

    /// Does once what all fragments of a sequence have in common.
    #[inline(always)]
    pub fn frame<'a>(&'a self, sequence: &Sequence<'a>, scratch: &'a mut Scratch) -> Result<Frame<'a>> {
        let format = self.layout.format();
        scratch.around.clear();
        let (id_end, head_length) = match format {
            Format::Jsonl => self.around_json(sequence, &mut scratch.around),
            _ => self.columns(sequence, scratch)?,
        };
        let tail_length = scratch.around.len() - head_length;
        scratch.around.extend_from_slice(&[0; SHORT_COPY]);
        let head = Piece { padded: &scratch.around, length: head_length };
        let tail = Piece { padded: &scratch.around[head_length..], length: tail_length };
        let symbols = EncodedSymbols::new(format, &sequence.symbols, &mut scratch.encode_buffer)?;
        Ok(Frame { writer: self, id_end, head, tail, symbols })
    }

    /// What precedes the id in every record.
    #[inline]
    pub(super) fn before_id(&self) -> &'static [u8] {
        if self.layout.format() == Format::Jsonl { BEFORE_ID } else { b"" }
    }

    /// Whether these are the columns that precede the added ones.
    pub(super) fn has_columns(&self, names: &[String]) -> bool {
        let places = names.iter().skip(1).map(|name| self.columns.get(name).copied());
        names.first().is_some_and(|name| name == "id") && places.eq((0..self.columns.len()).map(Some))
    }

    /// Whether a field of the input is left out.
    #[inline]
    pub(super) fn replaces(&self, name: &str) -> bool {
        is_replaced(name, &self.replaced)
    }

    /// The added fields as they stand in a record.
    #[inline]
    pub fn write_added(&self, values: &[Value], out: &mut Vec<u8>) -> Result<()> {
        for (name, value) in self.added.iter().zip(values) {
            match self.layout.format() {
                Format::Jsonl => write_key(name, out),
                _ => out.push(b'\t'),
            }
            value.write(self.layout.format(), out)?;
        }
        Ok(())
    }

    /// Writes what precedes the symbols and what follows them, and returns where the id and the former end.
    #[inline(always)]
    fn around_json(&self, sequence: &Sequence, out: &mut Vec<u8>) -> (usize, usize) {
        out.extend_from_slice(BEFORE_ID);
        sequence.id.write_json(out);
        out.extend_from_slice(AFTER_ID);
        let head_length = out.len();
        out.push(b']');
        for field in sequence.fields.0.iter().filter(|field| !self.replaces(&field.name)) {
            write_key(&field.name, out);
            field.value.write_json(out);
        }
        (head_length - AFTER_ID.len(), head_length)
    }

    /// Like [`SequenceWriter::around_json`], where nothing follows the symbols.
    #[inline(always)]
    fn columns(&self, sequence: &Sequence, scratch: &mut Scratch) -> Result<(usize, usize)> {
        let format = self.layout.format();
        if let Value::Count(position) = sequence.id {
            scratch.around.extend_from_slice(itoa::Buffer::new().format(position).as_bytes());
        } else {
            sequence.id.write(format, &mut scratch.around)?;
            if format == Format::Tsv && matches!(scratch.around.trim_ascii(), b"" | b"#id") {
                return Err(not_for_tsv("an empty id, or one that reads as the header"));
            }
        }
        let id_end = scratch.around.len();
        if !(self.columns.is_empty() && sequence.fields.0.is_empty()) {
            self.carried_columns(sequence, scratch)?;
        }
        if sequence.symbols.is_empty() && self.added.is_empty() && is_split_by_others(&scratch.around) {
            scratch.around.push(b'\t');
        }
        Ok((id_end, scratch.around.len()))
    }

    fn carried_columns(&self, sequence: &Sequence, scratch: &mut Scratch) -> Result<()> {
        let (format, fields) = (self.layout.format(), sequence.fields.0);
        let Scratch { around: out, field_of_column, .. } = scratch;
        field_of_column.clear();
        field_of_column.resize(self.columns.len(), None);
        for (index, field) in fields.iter().enumerate().filter(|(_, field)| !self.replaces(&field.name)) {
            match self.columns.get(&*field.name).map(|&column| &mut field_of_column[column]) {
                Some(slot @ None) => *slot = Some(index),
                column => {
                    let why = if column.is_some() { " twice" } else { ", which the first record lacks" };
                    return Err(Error::new(format_args!(
                        "--to {} cannot hold the field {}{why}; use --to jsonl",
                        format.name(),
                        excerpt(&field.name)
                    )));
                }
            }
        }
        for index in field_of_column.iter() {
            out.push(b'\t');
            match index.map_or(Value::Null, |index| fields[index].value) {
                Value::Text("") => {}
                value => value.write(format, out)?,
            }
        }
        Ok(())
    }
}

/// `seq` is carried only if `--field` named another, whose symbols now take its place.
#[inline]
fn is_replaced(name: &str, replaced: &[&str]) -> bool {
    name == "seq" || replaced.contains(&name)
}

#[inline]
fn write_key(name: &str, out: &mut Vec<u8>) {
    out.push(b',');
    write_string(name, out);
    out.push(b':');
}

/// A sequence that is ready to be written, whole or in fragments.
pub struct Frame<'a> {
    writer: &'a SequenceWriter,
    id_end: usize,
    head: Piece<'a>,
    tail: Piece<'a>,
    symbols: EncodedSymbols<'a>,
}

impl Frame<'_> {
    /// Writes the record that has these runs of the symbols, one after the other.
    #[inline(always)]
    pub fn write(&self, runs: &[Range<usize>], added: &[Value], out: &mut Outlet) -> Result<()> {
        self.write_around(runs, &mut out.bytes, |bytes| {
            if added.is_empty() { Ok(()) } else { self.writer.write_added(added, bytes) }
        })?;
        out.end_record()
    }

    /// Where the id stands in each record.
    #[inline]
    pub(super) fn id(&self) -> Range<usize> {
        self.writer.before_id().len()..self.id_end
    }

    /// Calls `add` at the place of the added fields.
    #[inline(always)]
    pub(super) fn write_around(
        &self,
        runs: &[Range<usize>],
        out: &mut Vec<u8>,
        add: impl FnOnce(&mut Vec<u8>) -> Result<()>,
    ) -> Result<()> {
        let format = self.writer.layout.format();
        self.head.append_to(out);
        if format == Format::Jsonl {
            self.write_runs(runs, None, out);
            self.tail.append_to(out);
            add(out)?;
            out.extend_from_slice(b"}\n");
        } else {
            add(out)?;
            self.write_runs(runs, Some(b'\t'), out);
            out.push(b'\n');
        }
        Ok(())
    }

    #[inline(always)]
    fn write_runs(&self, runs: &[Range<usize>], mut lead: Option<u8>, out: &mut Vec<u8>) {
        for run in runs.iter().filter(|run| !run.is_empty()) {
            if let Some(lead) = lead.replace(separator(self.writer.layout.format())) {
                out.push(lead);
            }
            self.symbols.run(run.clone()).append_to(out);
        }
    }
}

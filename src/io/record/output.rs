//! Writing records whose fields are fixed, and the stream that all records go to.

use super::spreadsheet::to_csv;
use super::table::Aligner;
use super::value::write_string;
use super::{Format, Value};
use crate::error::Result;
use crate::io::stream::lines::BYTE_ORDER_MARK;
use crate::io::stream::piece::{Piece, Pieces, SHORT_COPY};
use crate::io::stream::sink::{FileSink, Outlet, Sink};

/// The fields of a kind of record, in one format.
pub struct Layout {
    format: Format,
    /// The separator, and in JSON the key, before each value. Last, the end of the record.
    leads: Pieces,
    header: Vec<u8>,
}

impl Layout {
    pub fn new(format: Format, names: &[&str]) -> Result<Self> {
        let mut header = Vec::new();
        let leads =
            Pieces::try_new(names.iter().map(Some).chain([None]).enumerate(), |(index, name), lead| {
                let Some(&name) = name else {
                    lead.extend_from_slice(if format == Format::Jsonl { b"}\n" } else { b"\n" });
                    return Ok(());
                };
                if format == Format::Jsonl {
                    lead.push(if index == 0 { b'{' } else { b',' });
                    write_string(name, lead);
                    lead.push(b':');
                    return Ok(());
                }
                lead.extend((index > 0).then_some(b'\t'));
                header.extend(if index > 0 { Some(b'\t') } else { (format == Format::Tsv).then_some(b'#') });
                Value::Text(name).write(format, &mut header)
            })?;
        header.extend((format != Format::Jsonl).then_some(b'\n'));
        Ok(Self { format, leads, header })
    }

    #[inline]
    pub fn format(&self) -> Format {
        self.format
    }

    /// Appends a record with one value for each name.
    #[inline]
    pub fn write(&self, values: &[Value], out: &mut Vec<u8>) -> Result<()> {
        debug_assert_eq!(values.len() + 1, self.leads.count());
        for (index, value) in values.iter().enumerate() {
            self.leads.get(index).append_to(out);
            value.write(self.format, out)?;
        }
        self.leads.get(values.len()).append_to(out);
        Ok(())
    }

    /// For records with this many fields whose values are encoded already.
    pub(super) fn template<const FIELDS: usize>(&self) -> Template<'_, FIELDS> {
        Template { leads: std::array::from_fn(|index| self.leads.get(index)), end: self.leads.get(FIELDS) }
    }

    pub fn to_stdout<T>(&self, write: impl FnOnce(&mut Output) -> Result<T>) -> Result<T> {
        self.to_sink(&mut FileSink::stdout()?, write)
    }

    /// Runs `write` on a stream of these records, and finishes that even if it fails.
    pub fn to_sink<T>(&self, sink: &mut dyn Sink, write: impl FnOnce(&mut Output) -> Result<T>) -> Result<T> {
        let aligner = (self.format == Format::Table).then(Aligner::default);
        let mut output = Output { sink, format: self.format, header: self.header.clone(), aligner };
        let result = write(&mut output);
        let finished = output.align(&[], true);
        result.and_then(|value| finished.map(|()| value))
    }
}

pub(super) struct Template<'a, const FIELDS: usize> {
    leads: [Piece<'a>; FIELDS],
    end: Piece<'a>,
}

impl<const FIELDS: usize> Template<'_, FIELDS> {
    /// Makes room once, so that no piece has to ask for it.
    #[inline(always)]
    pub fn write(&self, values: [Piece; FIELDS], out: &mut Vec<u8>) {
        const USUAL: usize = 128;
        let length =
            self.leads.iter().chain(&values).map(|piece| piece.length).sum::<usize>() + self.end.length;
        let start = out.len();
        if length + SHORT_COPY <= USUAL {
            out.extend_from_slice(&[0; USUAL]);
        } else {
            out.resize(start + length + SHORT_COPY, 0);
        }
        let mut room = &mut out[start..];
        for (lead, value) in self.leads.iter().zip(&values) {
            room = value.write_to(lead.write_to(room));
        }
        self.end.write_to(room);
        out.truncate(start + length);
    }
}

/// A stream of records. The header comes with the first, so that no records give no output.
pub struct Output<'a> {
    sink: &'a mut dyn Sink,
    format: Format,
    header: Vec<u8>,
    aligner: Option<Aligner>,
}

impl Output<'_> {
    fn align(&mut self, rows: &[u8], show_all: bool) -> Result<()> {
        let Some(aligner) = &mut self.aligner else { return Ok(()) };
        let mut aligned = Vec::new();
        aligner.add(rows, &mut aligned);
        if show_all {
            aligner.flush(&mut aligned);
        }
        self.sink.write(&aligned)
    }
}

impl Sink for Output<'_> {
    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        let header = std::mem::take(&mut self.header);
        if self.format == Format::Csv {
            // Without the mark, Excel reads the file in a legacy encoding.
            let mark: &[u8] = if header.is_empty() { &[] } else { BYTE_ORDER_MARK };
            return self.sink.write(&[mark, &to_csv(&header), &to_csv(bytes)].concat());
        } else if self.aligner.is_none() {
            self.sink.write(&header)?;
            return self.sink.write(bytes);
        }
        self.align(&header, false)?;
        // Someone who watches a live stream would rather see each row than wait for a full batch.
        self.align(bytes, self.sink.is_terminal())
    }
}

pub struct RecordWriter<'a, 'b> {
    layout: &'a Layout,
    out: &'a mut Outlet<'b>,
}

impl RecordWriter<'_, '_> {
    #[inline]
    pub fn write(&mut self, values: &[Value]) -> Result<()> {
        self.layout.write(values, &mut self.out.bytes)?;
        self.out.end_record()
    }
}

/// The short way to write records from one thread.
pub fn write_records_to<T>(
    sink: &mut dyn Sink,
    format: Format,
    names: &[&str],
    write: impl FnOnce(&mut RecordWriter) -> Result<T>,
) -> Result<T> {
    let layout = Layout::new(format, names)?;
    layout
        .to_sink(sink, |output| Outlet::fill(output, |out| write(&mut RecordWriter { layout: &layout, out })))
}

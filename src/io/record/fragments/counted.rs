//! Each distinct fragment once, within each cluster and group.

use super::scopes::Scopes;
use super::{each_of, wrapped};
use crate::decompose::{Census, Counted, Counter, Counts, Decomposer, Selection};
use crate::error::Result;
use crate::io::record::encoded::separator;
use crate::io::record::json::{AFTER_ID, BEFORE_ID};
use crate::io::record::seconds::Seconds;
use crate::io::record::value::write_symbol;
use crate::io::record::{Format, Reader, SequenceWriter, SymbolBuffer, Value};
use crate::io::stream::parallel::write_batches;
use crate::io::stream::piece::Pieces;
use crate::io::stream::sink::{Discard, Outlet, Sink};

/// Writes each distinct fragment with its `count` and `support`, and its `seconds` if the input has times.
pub fn write_counted(
    reader: Reader,
    decomposer: &Decomposer,
    edges: bool,
    selection: Selection,
    format: Format,
    sink: &mut dyn Sink,
) -> Result<()> {
    let (counter, threads) = (Counter::new(decomposer, selection), reader.threads());
    let start = |_| (Census::new(&counter), Scopes::default(), SymbolBuffer::default());
    let workers = reader.map_sequences(&mut Discard, start, |(census, scopes, buffer), sequence, _| {
        let symbols = wrapped(edges, sequence.symbols, buffer)?;
        let times = each_of(edges, sequence).map_or(Ok(None), |each| each.times())?;
        census.add(scopes.intern(sequence.fields), symbols.iter(), times.as_deref(), sequence.copies());
        Ok(())
    })?;
    let (censuses, scopes): (Vec<_>, Vec<_>) =
        workers.into_iter().map(|(census, scopes, _)| (census, scopes)).unzip();
    let has_times = censuses.iter().any(Census::has_times);
    let (scopes, renumbered) = Scopes::union(&scopes);
    let counts = counter.finish(censuses.into_iter().zip(renumbered).collect())?;

    let added: Vec<_> =
        scopes.fields().chain(["count", "support"]).chain(has_times.then_some("seconds")).collect();
    let records = Records::new(&counts, &scopes, SequenceWriter::new(format, &[], &added)?);
    records.writer.layout().to_sink(sink, |output| {
        write_batches(counts.fragments(), threads, output, |before, batch, out| {
            records.write(before, batch, out)
        })
    })
}

/// Puts records together from symbols that are encoded only once.
struct Records<'a> {
    counts: &'a Counts,
    scopes: &'a Scopes,
    writer: SequenceWriter,
    /// The symbols, each followed by a separator. One that the format cannot hold is empty, and is an error only
    /// if it is written.
    encoded: Pieces,
}

impl<'a> Records<'a> {
    fn new(counts: &'a Counts, scopes: &'a Scopes, writer: SequenceWriter) -> Self {
        let format = writer.layout().format();
        let encoded = Pieces::new(counts.alphabet().iter(), |symbol, text| {
            let is_written = write_symbol(format, symbol, text).is_ok();
            text.extend(is_written.then_some(separator(format)));
        });
        Self { counts, scopes, writer, encoded }
    }

    /// `before` fragments precede the batch.
    fn write(&self, before: usize, batch: &[Counted], out: &mut Outlet) -> Result<()> {
        // Each step has a loop of its own, so that the cache misses overlap.
        let scopes: Vec<_> = batch.iter().map(|fragment| self.counts.scope(fragment)).collect();
        let mut symbols = Vec::new();
        batch.iter().for_each(|fragment| symbols.extend(self.counts.symbols(fragment)));
        let pieces: Vec<_> = symbols.iter().map(|&symbol| self.encoded.get(symbol as usize)).collect();

        let format = self.writer.layout().format();
        let (mut fields, mut last_values, mut written) = (Vec::new(), None, 0);
        for ((id, fragment), scope) in (before as u64 + 1..).zip(batch).zip(scopes) {
            // Neighbours mostly have the same fields.
            let values = (scope, fragment.count, fragment.support, self.counts.duration(fragment));
            if last_values.replace(values) != Some(values) {
                self.encode_fields(values, &mut fields)?;
            }
            let (bytes, length) = (&mut out.bytes, self.counts.symbols(fragment).len());
            if format == Format::Jsonl {
                bytes.extend_from_slice(BEFORE_ID);
                Value::Count(id).write_json(bytes);
                bytes.extend_from_slice(AFTER_ID);
            } else {
                Value::Count(id).write_json(bytes);
                bytes.extend_from_slice(&fields);
                bytes.extend((length > 0).then_some(b'\t'));
            }
            for (piece, &symbol) in pieces[written..written + length].iter().zip(&symbols[written..]) {
                if piece.length == 0 {
                    return write_symbol(format, self.counts.alphabet().get(symbol), bytes);
                }
                piece.append_to(bytes);
            }
            written += length;
            // The last symbol has no separator.
            bytes.truncate(bytes.len() - usize::from(length > 0));
            if format == Format::Jsonl {
                bytes.push(b']');
                bytes.extend_from_slice(&fields);
                bytes.push(b'}');
            }
            bytes.push(b'\n');
            out.end_record()?;
        }
        Ok(())
    }

    fn encode_fields(
        &self,
        (scope, count, support, duration): (u32, u64, u64, Option<i128>),
        out: &mut Vec<u8>,
    ) -> Result<()> {
        // In a column, an empty name stands as null does.
        let has_columns = matches!(self.writer.layout().format(), Format::Tsv | Format::Csv);
        let names = self
            .scopes
            .values(scope)
            .map(|name| name.filter(|name| !(has_columns && name.is_empty())).into());
        let seconds = duration.map(Seconds::from_nanos).transpose()?.map_or(Value::Null, Value::Seconds);
        let mut values = [Value::Null; 5];
        let all = names.chain([Value::Count(count), Value::Count(support), seconds]);
        values.iter_mut().zip(all).for_each(|(slot, value)| *slot = value);
        out.clear();
        self.writer.write_added(&values, out)
    }
}

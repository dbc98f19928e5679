//! Cells: one for each occurrence of a symbol, or summed into a matrix.

use super::encoded::{EncodeBuffer, EncodedSymbols};
use super::schema::CELL;
use super::{Format, Kind, Layout, Reader, Value};
use crate::cache::warm;
use crate::error::Result;
use crate::io::stream::parallel::write_batches;
use crate::io::stream::piece::{Pieces, SHORT_COPY};
use crate::io::stream::sink::{Discard, Sink};
use crate::matrix::{Counter, Matrix};
use crate::symbol::{EDGE, SymbolId};

/// Sums the cells or the sequences of the input.
pub fn read_matrix(reader: Reader) -> Result<Matrix> {
    let has_cells = reader.kind() == Some(Kind::Cell);
    let counters = reader.map_chunks(
        &mut Discard,
        |_| Counter::default(),
        |counter, chunk, _| {
            if !has_cells {
                return chunk.sequences(|sequence| {
                    counter.add_sequence(sequence.symbols.iter(), sequence.copies()).map(drop)
                });
            }
            chunk.records(Kind::Cell, |cell| {
                let (left, right) = (cell.symbol_or_null("left")?, cell.symbol_or_null("right")?);
                counter.add_cell(&cell.symbol("symbol")?, left.as_deref(), right.as_deref(), cell.count()?)
            })
        },
    )?;
    Ok(Counter::merge(counters)?.0)
}

pub fn write_matrix(matrix: &Matrix, format: Format, threads: usize, sink: &mut dyn Sink) -> Result<()> {
    let layout = Layout::new(format, CELL.fields)?;
    // Each name is encoded once. One that the format cannot hold is an error only if it is written.
    let names = [Value::Null].into_iter().chain(matrix.alphabet().iter().map(Value::Text));
    let names = Pieces::new(names, |name, text| drop(name.write(format, text)));
    let encoded = |id: SymbolId| names.get(id.wrapping_add(1) as usize);
    let template = layout.template();
    layout.to_sink(sink, |output| {
        write_batches(matrix.cells(), threads, output, |_, cells, out| {
            // Looked up in a loop of their own, the names' cache misses overlap.
            let names: Vec<_> = cells
                .iter()
                .map(|cell| [encoded(cell.symbol), encoded(cell.left), encoded(cell.right)])
                .collect();
            // A short copy may reach into a second cache line.
            warm(names.iter().flatten().map(|name| (name.padded[0] ^ name.padded[SHORT_COPY - 1]).into()));
            for (cell, [symbol, left, right]) in cells.iter().zip(names) {
                for (id, name) in [(cell.symbol, symbol), (cell.left, left), (cell.right, right)] {
                    if name.length == 0 && id != EDGE {
                        Value::from(matrix.neighbour(id)).write(format, &mut Vec::new())?;
                    }
                }
                let mut digits = itoa::Buffer::new();
                template.write([symbol, left, right, digits.format(cell.count).into()], &mut out.bytes);
                out.end_record()?;
            }
            Ok(())
        })
    })
}

/// Writes a cell for each symbol of each sequence.
pub fn write_contexts(reader: Reader, format: Format, sink: &mut dyn Sink) -> Result<()> {
    let (counted, uncounted) = (Layout::new(format, CELL.fields)?, Layout::new(format, CELL.required)?);
    let usual = Pieces::try_new([Value::Null, Value::Count(1)], |value, text| value.write(format, text))?;
    let (edge, one) = (usual.get(0), usual.get(1));
    let (with_count, without_count) = (counted.template(), uncounted.template());
    counted.to_sink(sink, |output| {
        reader.map_sequences(
            output,
            |_| EncodeBuffer::default(),
            |encode_buffer, sequence, out| {
                let (symbols, length) =
                    (EncodedSymbols::new(format, &sequence.symbols, encode_buffer)?, sequence.symbols.len());
                let at = |index: usize| if index < length { symbols.run(index..index + 1) } else { edge };
                let mut digits = itoa::Buffer::new();
                let count = sequence.count.map_or(one, |count| digits.format(count).into());
                let (mut left, mut symbol) = (edge, at(0));
                for right in (1..=length).map(at) {
                    if sequence.count.is_some() || format != Format::Jsonl {
                        with_count.write([symbol, left, right, count], &mut out.bytes);
                    } else {
                        without_count.write([symbol, left, right], &mut out.bytes);
                    }
                    out.end_record()?;
                    (left, symbol) = (symbol, right);
                }
                Ok(())
            },
        )
    })?;
    Ok(())
}

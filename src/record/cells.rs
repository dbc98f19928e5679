//! Cells: one for each occurrence of a symbol, or summed into a matrix.

use super::spelled::{Spelled, Spelling};
use super::{Format, Kind, Layout, Reader, Value};
use crate::error::Result;
use crate::matrix::{Counter, Matrix};
use crate::stream::parallel::write_each;
use crate::stream::sink::Discard;

const FIELDS: [&str; 4] = ["symbol", "left", "right", "count"];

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

pub fn write_matrix(matrix: &Matrix, format: Format, threads: usize) -> Result<()> {
    let layout = Layout::new(format, &FIELDS)?;
    layout.to_stdout(|output| {
        write_each(matrix.cells(), threads, output, |cell, out| {
            let name = |id| Value::from(matrix.neighbour(id));
            layout
                .write(&[name(cell.symbol), name(cell.left), name(cell.right), Value::Count(cell.count)], out)
        })
    })
}

/// Writes a cell for each symbol of each sequence.
pub fn write_contexts(reader: Reader, format: Format) -> Result<()> {
    let (counted, uncounted) = (Layout::new(format, &FIELDS)?, Layout::new(format, &FIELDS[..3])?);
    let mut edge = Vec::new();
    Value::Null.write(format, &mut edge)?;
    let copy = |bytes: &&[u8], out: &mut Vec<u8>| {
        out.extend_from_slice(bytes);
        Ok(())
    };
    counted.to_stdout(|output| {
        reader.map_sequences(
            output,
            |_| Spelling::default(),
            |spelling, sequence, out| {
                let (symbols, length) =
                    (Spelled::new(format, sequence.symbols, spelling)?, sequence.symbols.len());
                let at = |index: usize| if index < length { symbols.run(index..index + 1) } else { &edge };
                let mut digits = itoa::Buffer::new();
                let count = digits.format(sequence.copies()).as_bytes();
                let (mut left, mut symbol) = (&edge[..], at(0));
                for right in (1..=length).map(at) {
                    if sequence.count.is_some() || format != Format::Jsonl {
                        counted.write_with(&[symbol, left, right, count], &mut out.bytes, copy)?;
                    } else {
                        uncounted.write_with(&[symbol, left, right], &mut out.bytes, copy)?;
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

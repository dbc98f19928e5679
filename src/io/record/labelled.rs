//! Labelling sequences with the cluster of their first symbol.

use super::backlog::{Backlog, Labels};
use super::cells::read_matrix;
use super::{Format, Reader, SequenceWriter, Value};
use crate::error::Result;
use crate::io::stream::sink::{Outlet, Sink};
use crate::matrix::{Counter, Matrix, begins_a_sequence};
use crate::symbol::SymbolId;

/// The key and the label of an empty sequence. Others count from 1.
const NO_SYMBOL: u32 = 0;

/// The matrix whose rows are the symbols that begin a sequence, with their contexts from everywhere.
pub fn read_first_symbols(reader: Reader) -> Result<Matrix> {
    let mut matrix = read_matrix(reader)?;
    matrix.retain_rows(begins_a_sequence);
    Ok(matrix)
}

/// Writes the sequences in input order, each with its `cluster`. `cluster` is given the matrix of
/// [`read_first_symbols`], and returns each symbol that has a row with the symbol that names its cluster.
pub fn label_sequences(
    reader: Reader,
    format: Format,
    budget: usize,
    sink: &mut dyn Sink,
    cluster: impl FnOnce(&Matrix) -> Result<Vec<(SymbolId, SymbolId)>>,
) -> Result<()> {
    let writer = SequenceWriter::new(format, reader.field_names(), &["cluster"])?;
    let (backlog, counters) =
        Backlog::hold(reader, &writer, budget, false, |counter: &mut Counter, sequence| {
            let first = counter.add_sequence(sequence.symbols.iter(), sequence.copies())?;
            Ok(first.map_or(NO_SYMBOL, |first| first + 1))
        })?;
    let (mut matrix, numbers) = Counter::merge(counters)?;
    matrix.retain_rows(begins_a_sequence);
    let mut label_of = vec![NO_SYMBOL; matrix.alphabet().len()];
    for (symbol, name) in cluster(&matrix)? {
        label_of[symbol as usize] = name + 1;
    }
    let of_keys = |numbers: Vec<SymbolId>| {
        [NO_SYMBOL].into_iter().chain(numbers.iter().map(|&id| label_of[id as usize])).collect()
    };
    let names = [Value::Null].into_iter().chain(matrix.alphabet().iter().map(Value::Text));
    let labels = Labels::new(&writer, numbers.into_iter().map(of_keys).collect(), names)?;
    drop(matrix);
    writer
        .layout()
        .to_sink(sink, |output| Outlet::fill(output, |out| backlog.write_in_input_order(&labels, out)))
}

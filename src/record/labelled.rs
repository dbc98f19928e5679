//! Labelling sequences with the cluster of their first symbol.

use super::backlog::{Backlog, Labels};
use super::{Format, Reader, Sequence, SequenceWriter, Value};
use crate::error::Result;
use crate::matrix::{Counter, Matrix};
use crate::stream::sink::{Discard, Outlet};
use crate::symbol::{SymbolId, grown_to};

/// The key and the label of an empty sequence. Others count from 1.
const NO_SYMBOL: u32 = 0;

#[derive(Default)]
struct Tally {
    counter: Counter,
    /// By the counter's numbers.
    begins: Vec<bool>,
}

impl Tally {
    #[inline]
    fn add(&mut self, sequence: &Sequence) -> Result<u32> {
        let Some(first) = self.counter.add_sequence(sequence.symbols.iter(), sequence.copies())? else {
            return Ok(NO_SYMBOL);
        };
        *grown_to(&mut self.begins, first) = true;
        Ok(first + 1)
    }
}

/// The rows of the symbols that begin a sequence, and the matrix's number for each worker's symbols.
fn first_symbols(tallies: Vec<Tally>) -> Result<(Matrix, Vec<Vec<SymbolId>>)> {
    let (counters, begins): (_, Vec<_>) =
        tallies.into_iter().map(|tally| (tally.counter, tally.begins)).unzip();
    let (mut matrix, numbers) = Counter::merge(counters)?;
    let mut is_first = vec![false; matrix.alphabet().len()];
    for (&symbol, &begins) in
        numbers.iter().zip(&begins).flat_map(|(numbers, begins)| numbers.iter().zip(begins))
    {
        is_first[symbol as usize] |= begins;
    }
    matrix.retain_rows(|row| is_first[row[0].symbol as usize]);
    Ok((matrix, numbers))
}

/// The matrix whose rows are the symbols that begin a sequence, with their contexts from everywhere.
pub fn read_first_symbols(reader: Reader) -> Result<Matrix> {
    let tallies = reader.map_sequences(
        &mut Discard,
        |_| Tally::default(),
        |tally, sequence, _| tally.add(sequence).map(drop),
    )?;
    Ok(first_symbols(tallies)?.0)
}

/// Writes the sequences in input order, each with its `cluster`. `cluster` is given the matrix of
/// [`read_first_symbols`], and returns each symbol that has a row with the symbol that names its cluster.
pub fn label_sequences(
    reader: Reader,
    format: Format,
    budget: usize,
    cluster: impl FnOnce(&Matrix) -> Result<Vec<(SymbolId, SymbolId)>>,
) -> Result<()> {
    let writer = SequenceWriter::new(format, reader.field_names(), &["cluster"])?;
    let (backlog, tallies) = Backlog::hold(reader, &writer, budget, Tally::add)?;
    let (matrix, numbers) = first_symbols(tallies)?;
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
    writer.layout().to_stdout(|output| Outlet::fill(output, |out| backlog.write_in_input_order(&labels, out)))
}

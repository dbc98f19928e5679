//! Cutting the sequences of an input into fragments, and writing those.

mod counted;
mod cutter;
mod forest;
mod scopes;

use std::ops::Range;

pub use counted::write_counted;
pub use forest::write_forest;

use self::cutter::Cutter;
use super::each::Each;
use super::{Format, Reader, Scratch, Sequence, SequenceWriter, SymbolBuffer, Symbols, Value};
use crate::decompose::{Decomposer, EDGE_MARKS};
use crate::error::{Error, Result};
use crate::io::stream::sink::Sink;

/// Writes each fragment with the id and fields of its source. `edges` first wraps each sequence in
/// [`EDGE_MARKS`], and `annotate` adds each fragment's kind and start.
pub fn write_fragments(
    reader: Reader,
    decomposer: &Decomposer,
    edges: bool,
    annotate: bool,
    format: Format,
    sink: &mut dyn Sink,
) -> Result<()> {
    let added: &[&str] = if annotate { &["kind", "start"] } else { &[] };
    let writer = SequenceWriter::new(format, reader.field_names(), added)?;
    writer.layout().to_sink(sink, |output| {
        let start = |_| (SymbolBuffer::default(), Scratch::default());
        reader.map_sequences(output, start, |(buffer, scratch), sequence, out| {
            if !edges && Each::of(sequence).is_none() {
                // The usual case, without the copies that the general one makes of the sequence.
                let frame = writer.frame(sequence, scratch)?;
                return cut(decomposer, &sequence.symbols, annotate, |runs, added| {
                    frame.write(runs, added, out)
                });
            }
            let symbols = wrapped(edges, sequence.symbols, buffer)?;
            let mut cutter =
                Cutter::new(&writer, Sequence { symbols, ..*sequence }, each_of(edges, sequence), scratch)?;
            cut(decomposer, &symbols, annotate, |runs, added| cutter.write(runs, added, out))
        })
    })?;
    Ok(())
}

/// Gives `write` the runs of each fragment, and the values that are added to it.
#[inline(always)]
fn cut(
    decomposer: &Decomposer,
    symbols: &Symbols,
    annotate: bool,
    mut write: impl FnMut(&[Range<usize>], &[Value]) -> Result<()>,
) -> Result<()> {
    decomposer.cut(
        symbols.len(),
        |a, b| symbols.get(a) == symbols.get(b),
        |fragment| {
            if !annotate {
                return write(fragment.runs, &[]);
            }
            let start = Value::Count(fragment.runs[0].start as u64 + 1);
            write(fragment.runs, &[Value::Text(fragment.kind.name()), start])
        },
    )
}

/// The values that go with the [`wrapped`] symbols.
#[inline]
fn each_of<'a>(edges: bool, sequence: &Sequence<'a>) -> Option<Each<'a>> {
    Each::of(sequence).map(|each| if edges { each.with_edges() } else { each })
}

/// The symbols between the marks for the edges, if those are wanted.
#[inline]
fn wrapped<'a>(edges: bool, symbols: Symbols<'a>, buffer: &'a mut SymbolBuffer) -> Result<Symbols<'a>> {
    if !edges {
        return Ok(symbols);
    }
    if let Some(mark) = symbols.iter().find(|symbol| EDGE_MARKS.contains(symbol)) {
        return Err(Error::bad_record(format_args!("the sequence holds {mark} already; leave out --edges")));
    }
    let [open, close] = EDGE_MARKS;
    Ok(buffer.fill([open].into_iter().chain(symbols.iter()).chain([close])))
}

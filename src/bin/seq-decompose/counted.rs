//! Each distinct fragment once, within each cluster and group.

use seqgram::Result;
use seqgram::cli::Args;
use seqgram::decompose::{Census, Decomposer};
use seqgram::fraction::Fraction;
use seqgram::record::{Record, Scratch, Sequence, SequenceWriter, SymbolBuffer, Value};
use seqgram::stream::parallel::write_batches;

use crate::scopes::Scopes;
use crate::{EDGES, MIN_COVERAGE, TOP, max_length, wrapped};

pub fn write(args: &Args, decomposer: &Decomposer) -> Result<()> {
    let coverage = args.optional(&MIN_COVERAGE)?.unwrap_or(Fraction::ZERO);
    let (top, edges) = (args.positive(&TOP)?, args.has(&EDGES));
    let mut census = if top.is_some() { Census::with_chance(max_length(args)?) } else { Census::default() };
    let (mut scopes, mut buffer) = (Scopes::default(), SymbolBuffer::default());
    let reader = args.reader()?;
    let format = args.output_format(&reader)?;
    reader.each_sequence(|sequence| {
        let symbols = wrapped(edges, sequence.symbols, &mut buffer)?;
        census.add_source(scopes.intern(sequence.fields), symbols.iter(), sequence.copies())?;
        decomposer.cut(
            symbols.len(),
            |a, b| symbols.get(a) == symbols.get(b),
            |fragment| census.add_fragment(fragment.runs),
        )
    })?;

    let ranks = scopes.ranks();
    let covering = census.covering(coverage)?;
    let fragments = match top {
        Some(top) => census.most_telling(covering, top, &ranks),
        None => census.by_count(covering, &ranks),
    };
    let Some(first) = fragments.first() else { return Ok(()) };
    let carried: Vec<String> = scopes.fields(first.scope).map(|field| field.name.into_owned()).collect();
    let writer = SequenceWriter::new(format, &carried, &["count", "support"])?;
    writer.layout().to_stdout(|output| {
        write_batches(&fragments, args.threads()?, output, |before, batch, out| {
            let (mut fields, mut buffer, mut scratch) =
                (Vec::new(), SymbolBuffer::default(), Scratch::default());
            let symbols: Vec<_> = batch.iter().map(|fragment| census.symbols(fragment)).collect();
            (before as u64 + 1..).zip(batch).zip(symbols).try_for_each(|((id, fragment), symbols)| {
                fields.clear();
                fields.extend(scopes.fields(fragment.scope));
                let sequence = Sequence::new(Value::Count(id), buffer.fill(symbols), Record(&fields));
                writer.write(
                    &sequence,
                    &[fragment.count, fragment.support].map(Value::Count),
                    &mut scratch,
                    out,
                )
            })
        })
    })
}

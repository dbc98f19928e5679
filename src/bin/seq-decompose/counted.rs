//! Each distinct fragment once, within each cluster and group.

use seqgram::Result;
use seqgram::cli::Args;
use seqgram::decompose::{Census, Decomposer};
use seqgram::fraction::Fraction;
use seqgram::record::{Record, Scratch, Sequence, SequenceWriter, SymbolBuffer, Value};
use seqgram::stream::sink::Outlet;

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
    let mut fragments = census.by_count(coverage, &ranks);
    if let Some(top) = top {
        fragments = census.most_telling(&fragments, top, &ranks);
    }
    let Some(first) = fragments.first() else { return Ok(()) };
    let carried: Vec<String> = scopes.fields(first.scope).map(|field| field.name.into_owned()).collect();
    let writer = SequenceWriter::new(format, &carried, &["count", "support"])?;
    let (mut fields, mut scratch) = (Vec::new(), Scratch::default());
    writer.layout().to_stdout(|output| {
        Outlet::fill(output, |out| {
            (1..).zip(&fragments).try_for_each(|(id, fragment)| {
                fields.clear();
                fields.extend(scopes.fields(fragment.scope));
                let sequence =
                    Sequence::new(Value::Count(id), buffer.fill(census.symbols(fragment)), Record(&fields));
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

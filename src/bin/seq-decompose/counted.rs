//! Each distinct fragment once, within each cluster and group.

use seqgram::Result;
use seqgram::cli::Args;
use seqgram::decompose::{Census, Decomposer};
use seqgram::fraction::Fraction;
use seqgram::record::{Field, Record, Scratch, Sequence, SequenceWriter, SymbolBuffer, Value};
use seqgram::stream::sink::Outlet;
use seqgram::symbol::{Alphabet, EDGE, Runs};

use crate::{EDGES, MIN_COVERAGE, TOP, max_length, wrapped};

const SCOPE_FIELDS: [&str; 2] = ["cluster", "group"];

/// The distinct pairs of cluster and group.
#[derive(Default)]
struct Scopes {
    names: Alphabet,
    /// [`EDGE`] stands for null.
    pairs: Runs,
    /// Whether any record has the field.
    is_used: [bool; 2],
}

impl Scopes {
    fn intern(&mut self, fields: Record) -> u32 {
        let pair = [0, 1].map(|index| {
            let value = fields.get(SCOPE_FIELDS[index]);
            self.is_used[index] |= value.is_some();
            value.and_then(Value::text).map_or(EDGE, |name| self.names.intern(&name))
        });
        self.pairs.intern(&pair)
    }

    fn names(&self, scope: u32) -> [Option<&str>; 2] {
        [0, 1].map(|index| {
            Some(self.pairs.get(scope)[index]).filter(|&id| id != EDGE).map(|id| self.names.get(id))
        })
    }

    fn fields(&self, scope: u32) -> impl Iterator<Item = Field<'_>> {
        let names = self.names(scope);
        (0..2)
            .filter(|&index| self.is_used[index])
            .map(move |index| Field::new(SCOPE_FIELDS[index], names[index].into()))
    }

    /// Each scope's place by group, and then by cluster.
    fn ranks(&self) -> Vec<u32> {
        let mut order: Vec<u32> = (0..self.pairs.len() as u32).collect();
        order.sort_by_cached_key(|&scope| {
            let [cluster, group] = self.names(scope);
            (group, cluster)
        });
        let mut ranks = vec![0; order.len()];
        for (rank, scope) in (0..).zip(order) {
            ranks[scope as usize] = rank;
        }
        ranks
    }
}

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

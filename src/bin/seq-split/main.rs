//! Sequences to grouped sequences.

mod folder;
mod summary;

use std::borrow::Cow;

use seqgram::cli::{Args, Flag, Tool, shared};
use seqgram::record::backlog::{Backlog, Labels};
use seqgram::record::{Sequence, SequenceWriter, Value};
use seqgram::split::{self, Grouping, Key, Tally};
use seqgram::stream::sink::Outlet;
use seqgram::{Error, Result};

use folder::Folder;

const BY: Flag = Flag::value("by", "FIELD", "Take the key from this field, or from id.");
const BY_FIRST: Flag =
    Flag::switch("by-first", "Take the first symbol as the key, even where there is a cluster.");
const MIN_SIZE: Flag =
    Flag::value("min-size", "N", "Put the groups of fewer than N sequences together into __rest__.")
        .short('m')
        .default("2");
const DROP_SMALL: Flag = Flag::switch("drop-small", "Leave out the groups under --min-size.");
const SUMMARY: Flag = Flag::switch(
    "summary",
    "Write one record for each group instead: its size, its distinct ids and its first symbols.",
);
const OUTPUT: Flag =
    Flag::value("output", "FOLDER", "Write one file for each group, and an INDEX of them, into this folder.")
        .short('o')
        .path();
const FORCE: Flag = Flag::switch("force", "Replace the results of an earlier run in that folder.");

const TOOL: Tool = Tool {
    name: "seq-split",
    operands: "[FILE]...",
    about: "Sort sequences into groups by their cluster, or else by their first symbol, and write each with its group, \
            the largest group first. Holds the keys in memory, and the sequences up to --memory.",
    examples: "seq-decompose sessions.jsonl | seq-cluster | seq-split
        seq-split --summary --to table sessions.jsonl
        seq-split --by user -o groups sessions.jsonl",
    flags: &[&[BY, BY_FIRST, MIN_SIZE, DROP_SMALL, SUMMARY, OUTPUT, FORCE, shared::MEMORY], shared::FILTER],
    page: include_str!("../../../man/seq-split.1"),
};

seqgram::main!(TOOL, run);

fn run(args: &Args) -> Result<()> {
    args.at_most_one_of(&[BY, BY_FIRST])?;
    args.at_most_one_of(&[SUMMARY, OUTPUT])?;
    let rule = Rule::new(args)?;
    let budget = args.memory()?;
    let folder = args.path(&OUTPUT).map(|path| Folder::new(path, args.has(&FORCE))).transpose()?;
    let reader = args.reader()?;
    let format = args.output_format(&reader)?;
    if args.has(&SUMMARY) {
        return summary::write(reader, &rule, format);
    }

    let writer = SequenceWriter::new(format, reader.field_names(), &["group"])?;
    let (mut backlog, tallies) =
        Backlog::hold(reader, &writer, budget, |tally, sequence, _| rule.count(tally, sequence))?;
    let Grouping { groups, places } = rule.group(tallies)?;
    let labels = Labels::new(&writer, places, groups.iter().map(|group| Value::Text(&group.name)))?;
    let mut sorted = backlog.by_label(&labels)?;
    match folder {
        Some(folder) => folder.write(&groups, writer.layout(), |place, out| sorted.write(place, out)),
        None => writer.layout().to_stdout(|output| {
            Outlet::fill(output, |out| {
                (0..groups.len() as u32).try_for_each(|place| sorted.write(place, out))
            })
        }),
    }
}

enum By {
    ClusterOrFirst,
    First,
    Field(String),
}

/// How sequences come into groups.
struct Rule {
    by: By,
    min_size: u64,
    drop_small: bool,
}

impl Rule {
    fn new(args: &Args) -> Result<Self> {
        let by = match args.optional::<String>(&BY)? {
            Some(field) if field == args.get::<String>(&shared::FIELD)? => {
                return Err(Error::new(
                    "--by cannot name the symbols; use --by-first, or seq-decompose -s whole --count",
                ));
            }
            Some(field) => By::Field(field),
            None if args.has(&BY_FIRST) => By::First,
            None => By::ClusterOrFirst,
        };
        Ok(Self { by, min_size: args.whole(&MIN_SIZE)?, drop_small: args.has(&DROP_SMALL) })
    }

    /// Returns the tally's slot for the sequence.
    #[inline]
    fn count(&self, tally: &mut Tally, sequence: &Sequence) -> Result<u32> {
        let Some(first) = sequence.symbols.first() else { return tally.add(Key::Empty, sequence.copies()) };
        let fields = sequence.fields;
        let name: Option<Cow<str>> = match &self.by {
            By::ClusterOrFirst => fields.text("cluster").or(Some(first.into())),
            By::First => Some(first.into()),
            By::Field(name) if name == "id" => sequence.id.text(),
            By::Field(name) => {
                fields.get(name).ok_or_else(|| fields.lacks(name, "name another with --by"))?.text()
            }
        };
        tally.add(name.as_deref().map_or(Key::Unknown, Key::Named), sequence.copies())
    }

    fn group(&self, tallies: Vec<Tally>) -> Result<Grouping> {
        split::group(tallies, self.min_size, self.drop_small)
    }
}

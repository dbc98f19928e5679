//! Sequences to fragments.

mod forest;

use seqgram::Fraction;
use seqgram::app::cli::{Args, Flag, Tool, shared};
use seqgram::decompose::{Decomposer, Selection, Strategy};
use seqgram::io::record::fragments::{write_counted, write_fragments};
use seqgram::io::stream::sink::FileSink;
use seqgram::{Error, Result};

const MAX_LENGTH: Flag =
    Flag::value("max-length", "N", "The most symbols in a fragment, or in the unit of a repeat.")
        .short('n')
        .default("5");
const STRATEGY: Flag = Flag::value("strategy", "LIST", "How to cut, as a list with commas.")
    .short('s')
    .choices(Strategy::NAMES)
    .default("prefix,suffix,window");
const EDGES: Flag = Flag::switch("edges", "First wrap each sequence in <s> and </s>.");
const ANNOTATE: Flag = Flag::switch(
    "annotate",
    "Add each fragment's kind, and its start in the sequence, from 1. The forest also adds its moves.",
);
const COUNT: Flag = Flag::switch("count", "Write each distinct fragment once, with its count and support.");
const MIN_COVERAGE: Flag = Flag::value(
    "min-coverage",
    "F",
    "Keep the fragments that at least this share of the sequences gave. Implies --count.",
);
const TOP: Flag = Flag::value("top", "K", "Keep each group's K most informative fragments. Implies --count.");
const COUNTING: [Flag; 3] = Flag::group("Counting", [COUNT, MIN_COVERAGE, TOP]);

const TOOL: Tool = Tool {
    name: "seq-decompose",
    operands: "[FILE]...",
    about: "Cut sequences into short fragments, each with the id and fields of its source. Streams, in under 32 MB \
            beside the longest line; counting holds the distinct fragments or sequences, and the forest what its oracle said.",
    examples: "seq-decompose -n 5 sessions.jsonl | seq-cluster | seq-split
        seq-decompose -s whole --count --to table sessions.jsonl
        seq-decompose -s ngram --top 20 calls.jsonl
        seq-decompose -s forest --oracle 'bash -n' scripts.tsv",
    flags: &[&[MAX_LENGTH, STRATEGY, EDGES, ANNOTATE], &COUNTING, forest::FLAGS, shared::FILTER],
    page: include_str!("../../../man/seq-decompose.1"),
};

seqgram::main!(TOOL, run);

fn run(args: &Args) -> Result<()> {
    let strategies = strategies(args)?;
    if strategies.contains(&Strategy::Forest) {
        return forest::write(args, &strategies);
    }
    if let Some(flag) = forest::FLAGS.iter().find(|flag| args.has(flag)) {
        return Err(Error::new(format_args!("{flag} is for the forest; add -s forest")));
    }
    let decomposer = Decomposer::new(&strategies, args.positive(&MAX_LENGTH)?.expect("it has a default"));
    let (edges, stdout) = (args.has(&EDGES), &mut FileSink::stdout()?);
    if COUNTING.iter().any(|flag| args.has(flag)) {
        COUNTING.iter().try_for_each(|&flag| args.at_most_one_of(&[ANNOTATE, flag]))?;
        let min_coverage = args.optional(&MIN_COVERAGE)?.unwrap_or(Fraction::ZERO);
        let selection = Selection { min_coverage, top: args.positive(&TOP)? };
        let reader = args.reader()?;
        let format = args.output_format(&reader)?;
        return write_counted(reader, &decomposer, edges, selection, format, stdout);
    }
    let reader = args.reader()?;
    let format = args.output_format(&reader)?;
    write_fragments(reader, &decomposer, edges, args.has(&ANNOTATE), format, stdout)
}

fn strategies(args: &Args) -> Result<Vec<Strategy>> {
    let list =
        if args.has(&STRATEGY) { args.all::<String>(&STRATEGY)?.join(",") } else { args.get(&STRATEGY)? };
    list.split(',').map(|name| name.parse().map_err(Error::new)).collect()
}

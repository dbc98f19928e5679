//! Cells to members, or sequences to labelled sequences.

use seqgram::app::cli::{Args, Flag, Tool, shared};
use seqgram::cluster::{Contexts, Linkage, Measure, Method, Plan, Stop, Weight};
use seqgram::io::progress::StatusLine;
use seqgram::io::record::Kind;
use seqgram::io::record::cells::read_matrix;
use seqgram::io::record::clusters::{
    write_levels, write_members, write_merges, write_pairs, write_shared_contexts,
};
use seqgram::io::record::labelled::{label_sequences, read_first_symbols};
use seqgram::io::stream::sink::FileSink;
use seqgram::{Error, Result};

const THRESHOLD: Flag =
    Flag::value("threshold", "T", "Link symbols whose similarity is at least T, from 0 to 1.")
        .short('t')
        .default("0.5");
const CLUSTERS: Flag = Flag::value(
    "clusters",
    "N",
    "Make N clusters, instead of using a threshold. They are the classes that best predict which symbol \
     follows which, unless --linkage is given.",
)
.short('k');
const LINKAGE: Flag = Flag::value(
    "linkage",
    "NAME",
    "Judge two clusters by their most similar pair of members, by the mean of all pairs, or by the least similar.",
)
.choices(Linkage::NAMES)
.default("single");
const METHOD: Flag = Flag::value(
    "method",
    "NAME",
    "Compare the rows of counts by their angle, or the sets of contexts by their overlap.",
)
.choices(Method::NAMES)
.default("cosine");
const CONTEXTS: Flag = Flag::value(
    "contexts",
    "KIND",
    "Take the left and the right neighbour together as one context, or apart as two.",
)
.choices(Contexts::NAMES)
.default("pairs");
const WEIGHT: Flag = Flag::value(
    "weight",
    "NAME",
    "Weigh a context by its count, by the square root of that, or by positive pointwise mutual information.",
)
.choices(Weight::NAMES)
.default("count");
const MEMBERS: Flag = Flag::switch("members", "Write the members, also when given sequences.");
const TREE: Flag = Flag::switch("tree", "Write the merges instead, in order, with their similarities.");
const PAIRS: Flag = Flag::switch("pairs", "Write the linked pairs instead, with their similarities.");
const EXPLAIN: Flag =
    Flag::switch("explain", "Show why symbols are together: the contexts that a cluster's members share.");
const SWEEP: Flag = Flag::switch(
    "sweep",
    "Show how many clusters each threshold gives, and how large the largest is. \
     Goes from 1 down to 0.1, or to --threshold.",
);

const TOOL: Tool = Tool {
    name: "seq-cluster",
    operands: "[FILE]...",
    about: "Cluster the symbols that occur in similar contexts. Given cells, write each symbol with its cluster. \
            Given sequences, write each with the cluster of its first symbol. \
            Holds the matrix in memory, never a table of all pairs, and the sequences up to --memory.",
    examples: "seq-decompose sessions.jsonl | seq-cluster -t 0.5 | seq-split
        seq-matrix sessions.jsonl | seq-cluster --sweep --to table
        seq-matrix -m 5 sentences.jsonl | seq-cluster -k 50",
    flags: &[
        &[THRESHOLD, CLUSTERS, LINKAGE, METHOD, CONTEXTS, WEIGHT],
        &OUTPUTS,
        &Flag::group(shared::INPUT_AND_OUTPUT, [shared::MEMORY]),
        shared::FILTER,
    ],
    page: include_str!("../../man/seq-cluster.1"),
};

const OUTPUTS: [Flag; 5] = Flag::group("What to write", [MEMBERS, TREE, PAIRS, EXPLAIN, SWEEP]);

seqgram::main!(TOOL, run);

fn run(args: &Args) -> Result<()> {
    args.at_most_one_of(&OUTPUTS)?;
    let (plan, budget) = (plan(args)?, args.memory()?);
    let reader = args.reader()?;
    let (format, threads) = (args.output_format(&reader)?, reader.threads());
    let stdout = &mut FileSink::stdout()?;
    let matrix = if reader.kind() == Some(Kind::Cell) {
        read_matrix(reader)?
    } else if OUTPUTS.iter().any(|flag| args.has(flag)) {
        let matrix = read_first_symbols(reader)?;
        if matrix.rows().count() == 1 && matrix.alphabet().len() > 1 {
            TOOL.say("only one symbol begins a sequence; to cluster all symbols, put seq-matrix first");
        }
        matrix
    } else {
        return label_sequences(reader, format, budget, stdout, |matrix| {
            Ok(plan.members(matrix)?.iter().map(|member| (member.symbol, member.cluster)).collect())
        });
    };

    if args.has(&TREE) {
        write_merges(&matrix, &plan.tree(&matrix)?.merges(&matrix), format, stdout)
    } else if args.has(&PAIRS) {
        write_pairs(&matrix, &plan, format, stdout)
    } else if args.has(&EXPLAIN) {
        write_shared_contexts(&matrix, &plan.shared_contexts(&matrix)?, format, stdout)
    } else if args.has(&SWEEP) {
        write_levels(&plan.tree(&matrix)?.sweep(), format, stdout)
    } else {
        write_members(&matrix, &plan.members(&matrix)?, format, threads, stdout)
    }
}

fn plan(args: &Args) -> Result<Plan<'static>> {
    for flag in [THRESHOLD, PAIRS, SWEEP] {
        args.at_most_one_of(&[CLUSTERS, flag])?;
    }
    let clusters = args.positive(&CLUSTERS)?;
    let wants_classes = clusters.is_some() && !args.has(&LINKAGE);
    if let Some(flag) = [METHOD, CONTEXTS, WEIGHT, TREE].iter().find(|flag| wants_classes && args.has(flag)) {
        return Err(Error::new(format_args!(
            "{flag} needs similarities, which {CLUSTERS} alone does not use; leave it out, or add {LINKAGE} average"
        )));
    }

    let measure =
        Measure { method: args.get(&METHOD)?, contexts: args.get(&CONTEXTS)?, weight: args.get(&WEIGHT)? };
    if measure.method == Method::Jaccard && measure.weight == Weight::Sqrt {
        return Err(Error::new(format_args!(
            "{METHOD} jaccard ignores counts, so {WEIGHT} sqrt would change nothing; leave one out"
        )));
    }
    let linkage = args.get(&LINKAGE)?;
    if args.has(&PAIRS) && linkage != Linkage::Single {
        return Err(Error::new(format_args!("{PAIRS} lists symbols, not clusters; leave out {LINKAGE}")));
    }
    let stop = match clusters {
        Some(count) if wants_classes => Stop::Classes(count),
        Some(count) => Stop::Clusters(count),
        None if args.has(&SWEEP) && !args.has(&THRESHOLD) => {
            Stop::Threshold("0.1".parse().map_err(Error::new)?)
        }
        None => Stop::Threshold(args.get(&THRESHOLD)?),
    };
    Ok(Plan { measure, linkage, stop, observer: &StatusLine })
}

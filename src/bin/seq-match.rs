//! `grep` for sequences.

use std::path::PathBuf;

use seqgram::app::cli::shared::{is_stdin, reads_stdin};
use seqgram::app::cli::{Args, Flag, Outcome, Tool, shared};
use seqgram::app::matching::{Grammars, Job, Output};
use seqgram::io::stream::sink::FileSink;
use seqgram::{Error, Result};

const GRAMMAR: Flag = Flag::value(
    "grammar",
    "GRAMMAR",
    "Match against this grammar, instead of a file of records. Can be repeated; one must accept.",
)
.short('e');
const FILE: Flag =
    Flag::value("file", "FILE", "Like -e, with the grammar in a file, as seq-infer --to text writes it.")
        .short('f')
        .path();
const ANY: Flag = Flag::switch("any", "Let the grammar of any group accept a sequence.");
const NO_EXCEPTIONS: Flag =
    Flag::switch("no-exceptions", "Ignore the grammar's list of exceptions, and judge by its rules alone.");
const PREFIX: Flag =
    Flag::switch("prefix", "Accept what could still be completed, such as a session that is still running.");
const BY_ID: Flag =
    Flag::switch("by-id", "Judge all records with one id together. They pass only if each does.");
const INVERT: Flag = Flag::switch("invert-match", "Select the sequences that are rejected.").short('v');
const EXPLAIN: Flag = Flag::switch(
    "explain",
    "Add where each rejected sequence went wrong, and which rule it broke. Implies --invert-match.",
);
const ALIGN: Flag = Flag::switch(
    "align",
    "Write every sequence with the fewest symbols to drop or add to make it fit, as cost and edits.",
);
const SUMMARY: Flag =
    Flag::switch("summary", "Write only how many were accepted and rejected, and how many broke each rule.");
const BY: Flag =
    Flag::value("by", "FIELD", "Write a summary for each value of this field. Implies --summary.");

const TOOL: Tool = Tool {
    name: "seq-match",
    operands: "{GRAMMARS | -e GRAMMAR | -f FILE} [FILE]...",
    about: "Print the sequences that a grammar accepts whole, or say how the others deviate. Exits with 1 if it \
            selects none. Streams, and holds only the grammars and a bounded cache.",
    examples: "seq-match -e '.* declined .* receipt .*' sessions.jsonl
        seq-match grammars.jsonl --explain new.jsonl
        seq-match -f rules.txt --align -v new.jsonl
        seq-match grammars.jsonl --summary --by device new.jsonl",
    flags: &[
        &Flag::group("What is accepted", [GRAMMAR, FILE, ANY, NO_EXCEPTIONS, PREFIX, BY_ID]),
        &Flag::group("What is written", [INVERT, EXPLAIN, ALIGN, SUMMARY, BY]),
        shared::FILTER,
    ],
    page: include_str!("../../man/seq-match.1"),
};

seqgram::main!(TOOL, run);

fn run(args: &Args) -> Result<Outcome> {
    for pair in [[EXPLAIN, SUMMARY], [EXPLAIN, BY], [ALIGN, SUMMARY], [ALIGN, BY], [ALIGN, BY_ID]] {
        args.at_most_one_of(&pair)?;
    }
    let (grammars, inputs) = grammars_and_inputs(args)?;
    let inverts = args.has(&EXPLAIN) || args.has(&INVERT);
    let output = match args.optional(&BY)? {
        None if !args.has(&SUMMARY) => {
            Output::Sequences { explains: args.has(&EXPLAIN), aligns: args.has(&ALIGN) }
        }
        by => Output::Summary { by },
    };
    let job = Job {
        grammars,
        output,
        inverts,
        allows_exceptions: !args.has(&NO_EXCEPTIONS),
        allows_prefixes: args.has(&PREFIX),
        by_id: args.has(&BY_ID),
    };
    let reader = args.reader_of(inputs)?;
    let format = args.output_format(&reader)?;
    let totals = job.run(reader, format, &mut FileSink::stdout()?)?;
    job.hint(&totals).into_iter().for_each(|hint| TOOL.say(hint));
    Ok(if job.selects_any(&totals) { Outcome::Done } else { Outcome::NothingSelected })
}

fn grammars_and_inputs(args: &Args) -> Result<(Grammars, &[PathBuf])> {
    let (texts, files) = (args.all(&GRAMMAR)?, args.paths(&FILE));
    let is_typed = texts.len() + files.len() > 0;
    let (stored, inputs) = args.operands.split_at(usize::from(!is_typed).min(args.operands.len()));
    if stored.iter().chain(&files).any(|path| is_stdin(path)) && reads_stdin(inputs) {
        return Err(Error::new(
            "grammars and sequences cannot both come from standard input; put one in a file",
        ));
    }
    let grammars = match stored {
        _ if is_typed => Grammars::typed(&texts, &files),
        [] => Err(Error::new("no grammar; name a file that seq-infer wrote, or give one with -e or -f")),
        [path, ..] if !is_stdin(path) && matches!(path.try_exists(), Ok(false)) => {
            Err(Error::new("cannot open: no such file; to give a grammar itself, use -e")
                .in_file(path.display()))
        }
        [path, ..] => Grammars::stored(path, args.has(&ANY)),
    };
    Ok((grammars?, inputs))
}

//! Sequences to grammars.

use seqgram::app::cli::{Args, Flag, Tool, shared};
use seqgram::app::infer::{Groups, write_records, write_text};
use seqgram::grammar::{Algorithm, Options};
use seqgram::io::stream::sink::FileSink;
use seqgram::{Error, Result};

const ALGORITHM: Flag = Flag::value(
    "algorithm",
    "NAME",
    "Learn with this algorithm. For each group, auto weighs the mistakes of each against its length.",
)
.short('a')
.choices(Algorithm::NAMES)
.default("auto");
const BY: Flag = Flag::value(
    "by",
    "FIELD",
    "Learn one grammar for each value of this field. seq-match then picks by it too.",
);
const CORE: Flag = Flag::value(
    "core",
    "F",
    "Fit at least this share of each group, such as 0.8, and give up the rest for a shorter, tighter grammar.",
);
const MAX_SIZE: Flag =
    Flag::value("max-size", "N", "Give up detail until a grammar has at most N words (mentions of symbols).");
const TOP: Flag =
    Flag::value("top", "K", "Give the K most informative short rules, and leave everything else free.");
const SPREAD: Flag = Flag::value(
    "spread",
    "FIELD",
    "Rank a rule higher if it holds for many values of this field, such as many files.",
);
const TO: Flag = Flag::value(
    "to",
    "FORMAT",
    "Write this format, instead of that of the first input. Text is for people to read and edit, and for seq-match -f.",
)
.choices(&["jsonl", "tsv", "csv", "table", "text"]);

const TOOL: Tool = Tool {
    name: "seq-infer",
    operands: "[FILE]...",
    about: "Learn a short list of rules from sequences, or one such grammar for each of their groups. \
            Holds each distinct sequence once.",
    examples: "seq-infer --to text sessions.jsonl
        seq-infer --core 0.8 sessions.jsonl >usual.jsonl
        seq-infer --by device --to table sessions.jsonl
        seq-infer --top 20 --spread file --to text calls.jsonl >rules.txt",
    flags: &[
        &Flag::group("Learning", [ALGORITHM, BY, CORE, MAX_SIZE, TOP, SPREAD]),
        &Flag::group(
            shared::INPUT_AND_OUTPUT,
            [shared::FROM, TO, shared::FIELD, shared::SKIP_BAD, shared::THREADS],
        ),
    ],
    page: include_str!("../../man/seq-infer.1"),
};

seqgram::main!(TOOL, run);

fn run(args: &Args) -> Result<()> {
    let options = Options {
        algorithm: args.get(&ALGORITHM)?,
        core: args.optional(&CORE)?,
        max_size: args.positive(&MAX_SIZE)?,
        top: args.positive(&TOP)?,
        ..Options::default()
    };
    if options.top.is_some() && matches!(options.algorithm, Algorithm::Crx | Algorithm::Sore) {
        return Err(Error::new(format_args!(
            "{TOP} gives rules, which {} does not; leave out {ALGORITHM}",
            options.algorithm.name()
        )));
    }
    let reader = args.reader()?;
    let is_text = args.optional::<String>(&TO)?.is_some_and(|format| format == "text");
    let format = (!is_text).then(|| args.output_format(&reader)).transpose()?;
    let groups = Groups::read(reader, args.optional(&BY)?, args.optional::<String>(&SPREAD)?.as_deref())?;
    let mut stdout = FileSink::stdout()?;
    match format {
        Some(format) => write_records(&groups, options, format, &mut stdout),
        None => write_text(&groups, options, &mut stdout),
    }
}

//! Users' files to sequences.

use std::path::PathBuf;

use seqgram::Result;
use seqgram::app::cli::{Args, Flag, Tool, shared};
use seqgram::io::import::{Importer, Options, Shape, Wanted};
use seqgram::io::record::Format;

const FROM: Flag =
    Flag::value("from", "FORMAT", "Read this format, instead of detecting it from the start of each input.")
        .choices(Shape::NAMES);
const TO: Flag = Flag::value("to", "FORMAT", "Write this format. A table is aligned, for people.")
    .choices(Format::NAMES)
    .default("jsonl");
const CASE: Flag = Flag::value(
    "case",
    "COLUMN",
    "Take the id of the sequence from this column. If repeated, the parts are joined with +.",
);
const SYMBOL: Flag = Flag::value(
    "symbol",
    "COLUMN",
    "Take the symbol from this column. If repeated, the parts are joined with +.",
);
const TIME: Flag = Flag::value(
    "time",
    "COLUMN",
    "Order the events by this column. If repeated, as for a date and a time of day, the parts are joined with a space.",
);
const THEN: Flag = Flag::value(
    "then",
    "COLUMN",
    "Order the events that have the same time by the numbers or times in this column. Can be repeated.",
);
const LIFECYCLE: Flag =
    Flag::value("lifecycle", "TRANSITION", "Keep only the events with this lifecycle transition.")
        .choices(&["complete"]);
const SPLIT: Flag = Flag::value("split", "TEXT", "Cut each cell of a wide table into symbols at this text.");
const FILE_ORDER: Flag =
    Flag::switch("file-order", "Keep the events in file order, whatever times they have.");
const CARRY: Flag =
    Flag::value("carry", "COLUMN", "Keep this column as a field of that name. Can be repeated.");
const EACH: Flag = Flag::value(
    "each",
    "COLUMN",
    "Keep this column in the field each, with a value for each symbol. Can be repeated. \
     Every input also has the columns @file and @line, and events have @time.",
);
const PATTERN: Flag = Flag::value(
    "pattern",
    "REGEX",
    "Read lines of text. The named groups of this regular expression are the columns.",
);
const MASK: Flag =
    Flag::switch("mask", "Replace the numbers, ids, addresses and paths in each symbol by <*>.");
const TIME_FORMAT: Flag = Flag::value(
    "time-format",
    "FORMAT",
    "Read times this way. Give the order of dates (dmy, mdy, ymd), the unit of numbers (s, ms, us, ns, days), \
     or a pattern such as '%d/%m/%Y %H:%M'.",
);
const TIME_ZONE: Flag = Flag::value(
    "time-zone",
    "ZONE",
    "Take times without an offset to be in this zone, such as UTC or Europe/Paris.",
);
const IDLE: Flag = Flag::value(
    "idle",
    "DURATION",
    "End a case after this long without an event, and write it then. Give a duration such as 90s, 30m or 2d.",
);
const ENCODING: Flag = Flag::value(
    "encoding",
    "NAME",
    "Read text in this encoding, such as windows-1252 or shift_jis, instead of UTF-8.",
);
const SEPARATOR: Flag = Flag::value(
    "separator",
    "CHARACTER",
    "Split rows at this character, instead of detecting it from the header.",
);
const HEADER: Flag = Flag::switch("header", "Take the first row of a wide table for its header.");
const NO_HEADER: Flag =
    Flag::switch("no-header", "Take the first row for data. The columns are then named 1, 2 and so on.");
const FIELD: Flag = Flag::value(
    "field",
    "NAME",
    "Read the symbols, or the list of records, from this key of a JSON document.",
);

const TOOL: Tool = Tool {
    name: "seq-import",
    operands: "[FILE]...",
    about: "Turn event tables (CSV, TSV, JSON Lines), text logs, XES logs, wide tables, lines of words and JSON \
            documents into sequences. Columns with the usual names need no option. Holds about 30 bytes for each \
            event of a table, or with --idle only the open cases.",
    examples: "seq-import events.csv
        seq-import --case ticket --symbol status --time changed --carry team export.csv
        seq-import --pattern 'sshd.(?<case>[0-9]+).: (?<symbol>.*)' --mask --each @line auth.log
        seq-import --lifecycle complete log.xes.gz
        tail -n +1 -f events.jsonl | seq-import --case user --symbol page --idle 30m",
    flags: &[
        &Flag::group("Columns", [CASE, SYMBOL, LIFECYCLE, CARRY, EACH]),
        &Flag::group("Text logs", [PATTERN, MASK]),
        &Flag::group("Times", [TIME, THEN, FILE_ORDER, TIME_FORMAT, TIME_ZONE, IDLE]),
        &Flag::group(
            shared::INPUT_AND_OUTPUT,
            [
                FROM,
                TO,
                ENCODING,
                SEPARATOR,
                SPLIT,
                HEADER,
                NO_HEADER,
                FIELD,
                shared::SKIP_BAD,
                shared::THREADS,
            ],
        ),
    ],
    page: include_str!("../../man/seq-import.1"),
};

seqgram::main!(TOOL, run);

fn run(args: &Args) -> Result<()> {
    args.at_most_one_of(&[TIME, FILE_ORDER])?;
    args.at_most_one_of(&[THEN, FILE_ORDER])?;
    args.at_most_one_of(&[HEADER, NO_HEADER])?;
    for flag in [FROM, SEPARATOR, SPLIT, HEADER, NO_HEADER, FIELD] {
        args.at_most_one_of(&[PATTERN, flag])?;
    }
    let wanted = Wanted {
        cases: args.all(&CASE)?,
        symbols: args.all(&SYMBOL)?,
        times: (args.has(&TIME) || args.has(&FILE_ORDER)).then_some(args.all(&TIME)?),
        tie_breakers: args.all(&THEN)?,
        carried: args.all(&CARRY)?,
        each: args.all(&EACH)?,
        only_complete: args.has(&LIFECYCLE),
    };
    let options = Options {
        shape: args.optional(&FROM)?,
        pattern: args.optional(&PATTERN)?,
        wanted,
        masks: args.has(&MASK),
        field: args.optional(&FIELD)?,
        encoding: args.optional(&ENCODING)?,
        separator: args.optional(&SEPARATOR)?,
        split: args.optional(&SPLIT)?,
        header: (args.has(&HEADER) || args.has(&NO_HEADER)).then(|| args.has(&HEADER)),
        time_format: args.optional(&TIME_FORMAT)?.unwrap_or_default(),
        zone: args.optional(&TIME_ZONE)?,
        idle: args.optional(&IDLE)?,
        threads: args.threads()?,
        bad_records: args.bad_records().clone(),
    };
    let importer = Importer::new(options, args.get(&TO)?)?;
    let stdin = [PathBuf::from("-")];
    let paths = if args.operands.is_empty() { &stdin[..] } else { &args.operands };
    let inputs = paths.iter().map(|path| importer.open(path));
    if let Some(note) = importer.layout().to_stdout(|output| importer.run(inputs, output))? {
        TOOL.say(note);
    }
    Ok(())
}

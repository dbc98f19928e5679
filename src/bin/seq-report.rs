//! Any records as one page to look at.

use std::path::{Path, PathBuf};
use std::slice;

use seqgram::app::cli::{Args, Flag, Tool, shared};
use seqgram::app::report::text::counted;
use seqgram::app::report::{Export, Report};
use seqgram::io::stream::sink::{FileSink, Sink};
use seqgram::{Error, Result};

seqgram::named_enum! {
    enum Picture { Html = "html", Svg = "svg", Dot = "dot", Pnml = "pnml" }
}

const TITLE: Flag =
    Flag::value("title", "TEXT", "Put this at the top of the page.").default("Sequence report");
const LIMIT: Flag = Flag::value(
    "limit",
    "N",
    "Show this many variants, groups, grammars, deviations and arrows of a map. Other lists scale with it.",
)
.default("20");
const TO: Flag = Flag::value(
    "to",
    "FORMAT",
    "Write this format. SVG and DOT hold a process map or one grammar, and PNML a Petri net.",
)
.choices(Picture::NAMES)
.default("html");
const GROUP: Flag =
    Flag::value("group", "NAME", "As SVG, DOT or PNML, take the grammar or the sequences of this group.");

const TOOL: Tool = Tool {
    name: "seq-report",
    operands: "[FILE]...",
    about: "Show sequences, cells, members, merges, grammars, deviations, scores or any other records as one \
            self-contained HTML page, with a section for each file. Or write a process map or a grammar as a \
            file of its own. Holds the distinct records of one file at a time, and the last sequences.",
    examples: "seq-report sessions.jsonl >report.html
        seq-infer sessions.jsonl | seq-report sessions.jsonl - >report.html
        seq-report --to svg sessions.jsonl >map.svg
        seq-infer sessions.jsonl | seq-report --to pnml >net.pnml",
    flags: &[&[TITLE, LIMIT, TO, GROUP, shared::FROM, shared::FIELD, shared::SKIP_BAD, shared::THREADS]],
    page: include_str!("../../man/seq-report.1"),
};

seqgram::main!(TOOL, run);

fn run(args: &Args) -> Result<()> {
    let inputs = if args.operands.is_empty() { &[PathBuf::from("-")] } else { &args.operands[..] };
    let limit = args.positive(&LIMIT)?.expect("it has a default");
    let text = match args.get(&TO)? {
        Picture::Html => page(args, inputs, limit)?,
        Picture::Svg => export(args, inputs)?.svg(limit)?,
        Picture::Dot => export(args, inputs)?.dot(limit)?,
        Picture::Pnml => net(&export(args, inputs)?)?,
    };
    FileSink::stdout()?.write(text.as_bytes())
}

fn export(args: &Args, inputs: &[PathBuf]) -> Result<Export> {
    let mut export = Export::new(args.optional(&GROUP)?);
    inputs.iter().try_for_each(|path| export.add(args.reader_of(slice::from_ref(path))?))?;
    Ok(export)
}

/// Other tools will reject what `seq-match` lets pass, which must not come as a surprise.
fn net(export: &Export) -> Result<String> {
    let net = export.pnml()?;
    if export.exceptions() > 0 {
        let exceptions = counted(export.exceptions(), "exception");
        TOOL.say(format_args!(
            "the net leaves out the grammar's {exceptions}, as seq-match --no-exceptions does"
        ));
    }
    Ok(net)
}

fn page(args: &Args, inputs: &[PathBuf], limit: usize) -> Result<String> {
    if args.has(&GROUP) {
        return Err(Error::new(format_args!(
            "{GROUP} chooses what {TO} svg, dot or pnml writes; add one of those"
        )));
    }
    let title: String = args.get(&TITLE)?;
    let mut report = Report::new(limit);
    for path in inputs {
        report.add(&source(path, inputs), args.reader_of(slice::from_ref(path))?)?;
    }
    Ok(report.html(&title))
}

/// Pages get passed on, so they name no more of a file's folders than tells it from the other files.
fn source(path: &Path, inputs: &[PathBuf]) -> String {
    if shared::is_stdin(path) || path.starts_with("/dev") || path.starts_with("/proc") {
        return String::new();
    }
    let shared_end =
        |other: &PathBuf| path.iter().rev().zip(other.iter().rev()).take_while(|(a, b)| a == b).count();
    let needed = 1 + inputs.iter().filter(|other| *other != path).map(shared_end).max().unwrap_or(0);
    path.iter().skip(path.iter().count().saturating_sub(needed)).collect::<PathBuf>().display().to_string()
}

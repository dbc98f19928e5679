//! `tr` for sequences.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use regex::Regex;
use seqgram::app::cli::{Args, Flag, Tool, shared};
use seqgram::error::excerpt;
use seqgram::io::record::each::{EACH, Each};
use seqgram::io::record::members::Members;
use seqgram::io::record::{ReadOptions, Reader, Scratch, Sequence, SequenceWriter, SymbolBuffer, Value};
use seqgram::symbol::Alphabet;
use seqgram::{Error, Result};

const CLUSTERS: Flag =
    Flag::value("clusters", "MEMBERS", "Add the cluster of the first symbol, from this file of members.")
        .path();
const REWRITE: Flag = Flag::value(
    "rewrite",
    "MEMBERS",
    "Replace each symbol by the name of its cluster in this file of members.",
)
.path();
const KEEP: Flag =
    Flag::value("keep", "SYMBOL", "Keep this symbol, and drop all that are not kept. Can be repeated.");
const DROP: Flag = Flag::value("drop", "SYMBOL", "Drop this symbol. Can be repeated.");
const KEEP_MATCHING: Flag = Flag::value(
    "keep-matching",
    "REGEX",
    "Keep the symbols in which this regular expression finds a match. Can be repeated.",
);
const DROP_MATCHING: Flag = Flag::value(
    "drop-matching",
    "REGEX",
    "Drop the symbols in which this regular expression finds a match. Can be repeated.",
);

const TOOL: Tool = Tool {
    name: "seq-map",
    operands: "[FILE]...",
    about: "Drop symbols from sequences, rewrite them to their clusters, or label sequences from saved members. \
            With no options it converts between formats. Streams, and holds only the members.",
    examples: "seq-map --drop heartbeat sessions.jsonl
        seq-map --keep-matching '^(login|logout)' sessions.jsonl
        seq-map --rewrite members.jsonl sessions.jsonl | seq-infer
        seq-map --to tsv sessions.jsonl",
    flags: &[&[CLUSTERS, REWRITE, KEEP, DROP, KEEP_MATCHING, DROP_MATCHING], shared::FILTER],
    page: include_str!("../../man/seq-map.1"),
};

seqgram::main!(TOOL, run);

fn run(args: &Args) -> Result<()> {
    let (keep, drop) = (Listed::new(args, KEEP, KEEP_MATCHING)?, Listed::new(args, DROP, DROP_MATCHING)?);
    let (clusters, rewrite) = (members(args, &CLUSTERS)?, members(args, &REWRITE)?);
    let is_kept = |symbol: &&str| {
        let is_dropped = drop.see(symbol);
        (keep.is_empty() || keep.see(symbol)) && !is_dropped
    };
    let changes_symbols = !keep.is_empty() || !drop.is_empty() || rewrite.is_some();

    let reader = args.reader()?;
    let has_input = reader.kind().is_some();
    let added: &[&str] = if clusters.is_some() { &["cluster"] } else { &[] };
    let writer = SequenceWriter::new(args.output_format(&reader)?, reader.field_names(), added)?;
    writer.layout().to_stdout(|output| {
        let start = |_| (Vec::new(), SymbolBuffer::default(), Scratch::default());
        reader.map_sequences(output, start, |(places, buffer, scratch), sequence, out| {
            let length = sequence.symbols.len();
            places.clear();
            let looked_at = if changes_symbols { length } else { length.min(1) };
            places.extend((0..looked_at).filter(|&place| is_kept(&sequence.symbols.get(place))));
            let kept = places.iter().map(|&place| sequence.symbols.get(place));
            let cluster = clusters
                .as_ref()
                .map(|members| Value::from(kept.clone().next().map(|first| members.cluster(first))));
            let symbols = match &rewrite {
                _ if !changes_symbols => sequence.symbols,
                Some(members) => buffer.fill(kept.map(|symbol| members.cluster(symbol))),
                None => buffer.fill(kept),
            };
            let each = (symbols.len() < length).then(|| Each::of(sequence)).flatten();
            let each = each.map(|each| each.select(places.iter().copied()));
            Sequence { symbols, ..*sequence }
                .with_json(EACH, each, |sequence| writer.write(sequence, cluster.as_slice(), scratch, out))
        })
    })?;
    for (listed, is_needed) in [(&drop, false), (&keep, true)] {
        match listed.unseen().filter(|_| has_input) {
            Some(problem) if is_needed && !listed.seen.iter().any(|seen| seen.load(Relaxed)) => {
                return Err(Error::new(problem));
            }
            Some(problem) => TOOL.say(problem),
            None => {}
        }
    }
    Ok(())
}

/// The symbols that one flag names and the patterns of another, and whether the input has had each.
struct Listed {
    flags: [Flag; 2],
    symbols: Alphabet,
    patterns: Vec<Regex>,
    /// For the symbols, and then for the patterns.
    seen: Vec<AtomicBool>,
}

impl Listed {
    fn new(args: &Args, whole: Flag, matching: Flag) -> Result<Self> {
        let (mut symbols, patterns) = (Alphabet::default(), args.all(&matching)?);
        for symbol in args.all::<String>(&whole)? {
            symbols.intern(&symbol);
        }
        let seen = (0..symbols.len() + patterns.len()).map(|_| AtomicBool::default()).collect();
        Ok(Self { flags: [whole, matching], symbols, patterns, seen })
    }

    fn is_empty(&self) -> bool {
        self.seen.is_empty()
    }

    /// Whether a symbol of the input is listed.
    #[inline]
    fn see(&self, symbol: &str) -> bool {
        let id = if self.symbols.is_empty() { None } else { self.symbols.id(symbol) };
        let matching =
            (self.symbols.len()..).zip(&self.patterns).filter(|(_, pattern)| pattern.is_match(symbol));
        let mut is_listed = false;
        let mut mark = |index: usize| {
            is_listed = true;
            // Storing each time would make the threads contend for the cache line.
            if !self.seen[index].load(Relaxed) {
                self.seen[index].store(true, Relaxed);
            }
        };
        id.into_iter().for_each(|id| mark(id as usize));
        matching.for_each(|(index, _)| mark(index));
        is_listed
    }

    /// Says what the input never had, if anything.
    fn unseen(&self) -> Option<String> {
        let list = |texts: Vec<&str>, seen: &[AtomicBool]| {
            let unseen = texts.into_iter().zip(seen).filter(|(_, seen)| !seen.load(Relaxed));
            unseen.map(|(text, _)| excerpt(text)).reduce(|all, next| format!("{all} or {next}"))
        };
        let [whole, matching] = self.flags;
        let symbols = list(self.symbols.iter().collect(), &self.seen)
            .map(|list| format!("{whole}: no sequence has {list}; give whole symbols, or use {matching}"));
        let patterns =
            list(self.patterns.iter().map(Regex::as_str).collect(), &self.seen[self.symbols.len()..])
                .map(|list| format!("{matching}: no symbol matches {list}; check the expression"));
        symbols.into_iter().chain(patterns).reduce(|one, other| format!("{one}. {other}"))
    }
}

fn members(args: &Args, flag: &Flag) -> Result<Option<Members>> {
    let paths = args.paths(flag);
    if paths.is_empty() {
        return Ok(None);
    }
    if shared::reads_stdin(&paths) && shared::reads_stdin(&args.operands) {
        return Err(Error::new(
            "members and sequences cannot both come from standard input; put one in a file",
        ));
    }
    // Counts play no part here, so they are not checked.
    Members::read(Reader::open(&paths, ReadOptions::default())?, |_| Ok(1)).map(Some)
}

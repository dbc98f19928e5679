//! The flags of the forest and its oracle.

use std::str::FromStr;
use std::time::Duration;

use seqgram::app::cli::{Args, Flag, shared};
use seqgram::app::oracle::{Protocol, ShellOracle};
use seqgram::decompose::Strategy;
use seqgram::forest::Forest;
use seqgram::io::record::fragments::write_forest;
use seqgram::io::stream::sink::FileSink;
use seqgram::{Error, Result};

use crate::{ANNOTATE, COUNTING, EDGES, MAX_LENGTH, TOOL};

const ORACLE: Flag = Flag::value(
    "oracle",
    "CMD",
    "Run this shell command for each candidate of the forest. The symbols are on its standard input, and in \
     a file whose name replaces {}. Exit status 0 accepts.",
);
const ORACLE_SERVER: Flag = Flag::value(
    "oracle-server",
    "CMD",
    "Start this shell command once, as the oracle. It reads a JSON array a line, and answers 1 or 0.",
);
const JOIN: Flag = Flag::value("join", "TEXT", "Put this between the symbols for --oracle.").default(" ");
const TIMEOUT: Flag =
    Flag::value("timeout", "SECONDS", "End an oracle that takes longer, and count that as a rejection.")
        .default("10");
const MAX_CALLS: Flag = Flag::value(
    "max-calls",
    "N",
    "Stop shortening after this many calls of the oracle, not counting one to check each distinct sequence.",
);
const RUN_LENGTH: Flag =
    Flag::value("run-length", "N", "Keep every run of this many symbols in the forest.").default("2");
pub const FLAGS: &[Flag] =
    &Flag::group("With -s forest", [ORACLE, ORACLE_SERVER, JOIN, TIMEOUT, MAX_CALLS, RUN_LENGTH]);

pub fn write(args: &Args, strategies: &[Strategy]) -> Result<()> {
    refuse_misfits(args, strategies)?;
    let mut oracle = oracle(args)?;
    let max_calls = args.has(&MAX_CALLS).then(|| args.whole(&MAX_CALLS)).transpose()?;
    let mut forest = Forest::new(args.positive(&RUN_LENGTH)?.expect("it has a default"), max_calls);
    let reader = args.reader()?;
    let (format, stdout) = (args.output_format(&reader)?, &mut FileSink::stdout()?);
    let written = write_forest(reader, &mut forest, &mut oracle, args.has(&ANNOTATE), format, stdout);
    for (calls, what) in
        [(oracle.timeouts(), format!("ran past {TIMEOUT}")), (oracle.crashes(), "crashed".to_owned())]
    {
        match calls {
            0 => {}
            1 => TOOL.say(format_args!("1 call of the oracle {what}, and counted as a rejection")),
            _ => TOOL.say(format_args!("{calls} calls of the oracle {what}, and counted as rejections")),
        }
    }
    if forest.ran_out_of_calls() {
        TOOL.say(format_args!(
            "{MAX_CALLS} ended the search early; nothing is lost, but fragments are longer"
        ));
    }
    written.and_then(|()| oracle.finish())
}

fn refuse_misfits(args: &Args, strategies: &[Strategy]) -> Result<()> {
    let misfit = |what: &dyn std::fmt::Display, why| {
        Err(Error::new(format_args!("-s forest does not go with {what}: {why}")))
    };
    if let Some(other) = strategies.iter().find(|&&strategy| strategy != Strategy::Forest) {
        misfit(&other.name(), "its fragments stand for all the input together; make a run for each")
    } else if let Some(flag) = COUNTING.iter().find(|flag| args.has(flag)) {
        misfit(flag, "it writes each fragment once, however common; count with -s ngram")
    } else if args.has(&EDGES) {
        misfit(&EDGES, "each fragment is a whole valid sequence; leave that out")
    } else if args.has(&MAX_LENGTH) {
        misfit(&MAX_LENGTH, "the oracle decides how short fragments get; --run-length says what they keep")
    } else {
        Ok(())
    }
}

fn oracle(args: &Args) -> Result<ShellOracle> {
    args.at_most_one_of(&[ORACLE, ORACLE_SERVER])?;
    args.at_most_one_of(&[JOIN, ORACLE_SERVER])?;
    let (command, protocol, width) = match args.optional::<String>(&ORACLE_SERVER)? {
        // A server may be large, or hold a port, so copies of it have to be asked for.
        Some(command) => {
            (command, Protocol::Server, if args.has(&shared::THREADS) { args.threads()? } else { 1 })
        }
        None => {
            let command = args.optional(&ORACLE)?.unwrap_or_default();
            (command, Protocol::PerCandidate { join: args.get(&JOIN)? }, args.threads()?)
        }
    };
    if command.trim().is_empty() {
        return Err(Error::new(format_args!(
            "-s forest needs a command that says what is valid; give it as {ORACLE} or {ORACLE_SERVER}"
        )));
    }
    Ok(ShellOracle::new(&command, &protocol, args.get::<Seconds>(&TIMEOUT)?.0, width))
}

struct Seconds(Duration);

impl FromStr for Seconds {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        /// Longer than any run, and short enough to add to a clock.
        const FOREVER: f64 = 1e9;
        let seconds =
            text.strip_suffix('s').unwrap_or(text).parse::<f64>().ok().filter(|&seconds| seconds > 0.0);
        let duration = seconds.map(|seconds| Duration::from_secs_f64(seconds.min(FOREVER)));
        duration.map(Self).ok_or("give a number of seconds above 0, such as 0.5 or 60")
    }
}

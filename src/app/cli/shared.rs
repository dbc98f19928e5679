//! Flags that mean the same in every tool, and what they set up.

use std::path::PathBuf;
use std::str::FromStr;

use super::{Args, Flag};
use crate::error::Result;
use crate::io::record::{Format, ReadOptions, Reader};
pub use crate::io::stream::source::is_stdin;

pub const FROM: Flag =
    Flag::value("from", "FORMAT", "Read this format, instead of detecting it from the start of each input.")
        .choices(InputFormat::NAMES);
pub const TO: Flag = Flag::value(
    "to",
    "FORMAT",
    "Write this format, instead of that of the first input. A table is aligned, for people.",
)
.choices(Format::NAMES);
pub const FIELD: Flag = Flag::value("field", "NAME", "Read the symbols from this field.").default("seq");
pub const SKIP_BAD: Flag =
    Flag::switch("skip-bad", "Go on past bad records, and count them on standard error at the end.");
pub const THREADS: Flag = Flag::value(
    "threads",
    "N",
    "Work on this many threads, instead of one for each core. The output is the same.",
)
.short('j');
pub const MEMORY: Flag = Flag::value(
    "memory",
    "SIZE",
    "Keep up to this much of the input in memory, and the rest in a temporary file. K, M and G are powers of 1024.",
)
.default("128M");

pub const INPUT_AND_OUTPUT: &str = "Input and output";

/// The flags of every tool that reads records and writes records.
pub const FILTER: &[Flag] = &Flag::group(INPUT_AND_OUTPUT, [FROM, TO, FIELD, SKIP_BAD, THREADS]);

crate::named_enum! {
    enum InputFormat { Jsonl = "jsonl", Tsv = "tsv" }
}

/// Whether a tool reads standard input when it is given these inputs.
pub fn reads_stdin(inputs: &[PathBuf]) -> bool {
    inputs.is_empty() || inputs.iter().any(|path| is_stdin(path))
}

impl Args {
    /// The records of the operands, or of standard input if there are none.
    pub fn reader(&self) -> Result<Reader> {
        self.reader_of(&self.operands)
    }

    pub fn reader_of(&self, paths: &[PathBuf]) -> Result<Reader> {
        let format = self.optional(&FROM)?.map(|format| match format {
            InputFormat::Jsonl => Format::Jsonl,
            InputFormat::Tsv => Format::Tsv,
        });
        let (field, threads, bad_records) = (self.get(&FIELD)?, self.threads()?, self.bad_records().clone());
        Reader::open(paths, ReadOptions { format, field, threads, bad_records })
    }

    pub fn output_format(&self, reader: &Reader) -> Result<Format> {
        Ok(self.optional(&TO)?.unwrap_or(reader.format()))
    }

    /// The budget in bytes for records that are held back.
    pub fn memory(&self) -> Result<usize> {
        Ok(self.get::<Size>(&MEMORY)?.0)
    }
}

struct Size(usize);

impl FromStr for Size {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (digits, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
        let shift = match unit.to_ascii_lowercase().as_str() {
            "" | "b" => Some(0),
            "k" | "kb" | "kib" => Some(10),
            "m" | "mb" | "mib" => Some(20),
            "g" | "gb" | "gib" => Some(30),
            _ => None,
        };
        let size = shift.and_then(|shift| digits.parse::<usize>().ok()?.checked_mul(1 << shift));
        size.map(Self).ok_or("give a size such as 64M or 2G")
    }
}

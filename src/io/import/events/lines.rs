//! Events that are lines of text.

use std::sync::LazyLock;
use std::time::Duration;

use regex::bytes::Regex;

use super::Batch;
use crate::error::{Error, Result};
use crate::io::import::Target;
use crate::io::import::origin::Origin;
use crate::io::import::rows::each_line;
use crate::io::stream::blocks::{Block, BlockReader};

/// Programs that think they write to a terminal leave these in their logs.
static COLOUR_CODE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\x1b\[[0-9;]*[mK]").expect("it is valid"));

/// How the lines of all inputs have fared.
#[derive(Default)]
pub struct Coverage {
    has_match: bool,
    unmatched: u64,
    /// The place and the start of the first line that did not match.
    first: Option<(String, String)>,
}

impl Coverage {
    #[inline]
    fn pass_over(&mut self, text: &str, origin: &Origin, line: u64) {
        const MAX_SHOWN: usize = 300;
        self.unmatched += 1;
        self.first.get_or_insert_with(|| {
            (format!("{}:{line}", origin.name), text.chars().take(MAX_SHOWN).collect())
        });
    }

    fn append(&mut self, later: Self) {
        self.has_match |= later.has_match;
        self.unmatched += later.unmatched;
        self.first = self.first.take().or(later.first);
    }

    /// What to tell the user. Fails if there were lines, and none matched.
    pub fn report(self) -> Result<Option<String>> {
        let Some((place, text)) = self.first else { return Ok(None) };
        if !self.has_match {
            return Err(Error::new(format_args!("--pattern matches no line. The first is {text:?}"))
                .with_advice("begin with a short pattern, and lengthen it while it matches")
                .in_file(place));
        }
        Ok(Some(match self.unmatched {
            1 => format!("passed over 1 line that does not match --pattern, at {place}"),
            count => format!("passed over {count} lines that do not match --pattern, the first at {place}"),
        }))
    }
}

pub fn read_lines(input: BlockReader, origin: &Origin, target: &mut Target) -> Result<()> {
    let (options, newline, is_live) = (target.options, input.newline, input.is_live);
    let pattern = options.pattern.as_ref().expect("only a pattern selects this reader");
    let columns = pattern.columns(options)?;
    target.begin_table(origin, is_live, &columns)?;
    target.emitter.confirm_kept();
    let parse = |(matcher, masker): &mut (Option<_>, _), block: Block| {
        let (matcher, mut coverage) = (matcher.get_or_insert_with(|| pattern.matcher()), Coverage::default());
        let bytes = COLOUR_CODE.replace_all(block.bytes(), b"");
        let batch = Batch::of_block(&block, masker, |batch| {
            each_line(&bytes, newline, block.line, |line, text, _| {
                let added = text.and_then(|text| {
                    let Some(row) = matcher.captures(text) else {
                        coverage.pass_over(text, origin, line);
                        return Ok(());
                    };
                    coverage.has_match = true;
                    batch.add(&row, &columns, options, origin.place(line))
                });
                added.or_else(|error| origin.reject(error, line))
            })
        });
        (batch, coverage)
    };
    target.parse_blocks(input, BlockReader::next_lines, parse, |target, (batch, coverage)| {
        // Lines that do not match move no clock, so in a busy log they would keep cases open for ever.
        if is_live && !coverage.has_match {
            target.after_silence(Duration::ZERO)?;
        }
        target.coverage.append(coverage);
        target.add(batch, origin)
    })
}

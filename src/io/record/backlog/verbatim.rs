//! Telling whether a line is written just as it was read, apart from its label, so that it can be copied.

use std::ops::Range;

use crate::io::record::detect::Syntax;
use crate::io::record::json::{AFTER_ID, BEFORE_ID};
use crate::io::record::sequence::Text;
use crate::io::record::{Format, Sequence, SequenceWriter, Value, scan};

#[derive(Clone, Copy)]
pub struct Verbatim<'a> {
    writer: &'a SequenceWriter,
    is_json: bool,
}

impl<'a> Verbatim<'a> {
    /// `None` if the input has another format than the output, or other columns.
    pub fn new(input: &Syntax, writer: &'a SequenceWriter) -> Option<Self> {
        let is_alike = match (input, writer.layout().format()) {
            (Syntax::Jsonl, Format::Jsonl) => true,
            (Syntax::Tsv(Some(header)), Format::Tsv) => writer.has_columns(header.names()),
            _ => false,
        };
        is_alike.then_some(Self { writer, is_json: matches!(input, Syntax::Jsonl) })
    }

    /// Where the id stands, if the line begins with one that is sound whatever follows.
    #[inline(always)]
    pub fn id(self, text: Text) -> Option<Range<usize>> {
        let line = text.line.as_bytes();
        if !self.is_json {
            let end = scan::find(text.padded, 0, scan::control);
            return (line.get(end) == Some(&b'\t') && line[0] > b'#').then_some(0..end);
        }
        let start = BEFORE_ID.len();
        let end = match line.strip_prefix(BEFORE_ID)? {
            [b'"', ..] => Some(scan::find(text.padded, start + 1, scan::escaped_in_json) + 1)
                .filter(|&end| line.get(end - 1) == Some(&b'"'))?,
            [b'0', ..] => start + 1,
            digits @ [b'1'..=b'9', ..] => start + digits.iter().position(|byte| !byte.is_ascii_digit())?,
            _ => return None,
        };
        line[end..].starts_with(AFTER_ID).then_some(start..end)
    }

    /// The place of the label in `suffix`, the rest of the sequence's line after its id.
    ///
    /// Spaces, escapes and leading zeros all make a line longer than it is written, so its length tells.
    #[inline(always)]
    pub fn gap(self, sequence: &Sequence, suffix: &[u8]) -> Option<usize> {
        let (format, quotes) = if self.is_json { (Format::Jsonl, 2) } else { (Format::Tsv, 0) };
        let symbols = sequence.symbols;
        let (first, last) = (symbols.spans.first()?, symbols.spans.last()?);
        if symbols.verbatim != Some(format) {
            return None;
        }
        let mut fields = 0;
        for field in sequence.fields.0 {
            let value = match field.value {
                _ if self.writer.replaces(&field.name) => return None,
                Value::Text(text) => text.len() + quotes,
                Value::Json(json) => json.len(),
                Value::Null if self.is_json => "null".len(),
                _ => 0,
            };
            fields += value + if self.is_json { ",\"\":".len() + field.name.len() } else { "\t".len() };
        }
        let around = if self.is_json { AFTER_ID.len() + "]}".len() } else { "\t".len() };
        let gap = if self.is_json { suffix.len() - "}".len() } else { fields };
        (suffix.len() == around + fields + (last.end - first.start) as usize + quotes).then_some(gap)
    }
}

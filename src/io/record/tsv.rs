//! A line of TSV as a record. There is no quoting: every byte between tabs is data.

use super::each::EACH;
use super::schema::{CELL, GRAMMAR, MEMBER, MERGE};
use super::sequence::{Parsed, Span, Text};
use super::{Field, Format, Kind, Value, scan, schema};
use crate::error::{Error, Result, excerpt};
use crate::io::stream::marks::{Class, Marks};

/// The columns that hold numbers. All others but `each` are text.
const COUNTS: [&str; 2] = ["count", "support"];
/// How the headers that the tools write begin.
pub const FIRST_COLUMNS: [&str; 4] = ["id", CELL.fields[0], GRAMMAR.fields[0], MERGE.fields[0]];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Header {
    pub kind: Kind,
    /// Without the last column of a sequence, which stands for all the symbols.
    names: Vec<String>,
}

impl Header {
    /// `field` names the last column of a sequence.
    pub fn parse(line: &[u8], field: &str) -> Option<Self> {
        let line = str::from_utf8(line.strip_prefix(b"#")?).ok()?;
        // Spreadsheets pad a header to the width of the longest row, and people retype it.
        let mut names: Vec<String> =
            line.trim_end().split('\t').map(|name| usual_case(name.trim(), field)).collect();
        let kind = match names.last() {
            Some(last) if last == field => names.pop().map(|_| Kind::Sequence),
            _ => schema::kind_of(|wanted| names.iter().any(|name| name == wanted)),
        }?;
        names.iter().all(|name| !name.is_empty()).then_some(Self { kind, names })
    }

    /// A header in the middle of an input, where `#` can just as well begin a symbol or an id.
    pub fn parse_later(line: &[u8], field: &str, first: Option<&Self>) -> Option<Self> {
        Self::parse(line, field).filter(|header| {
            Some(header) == first
                || header.names.first().is_some_and(|name| FIRST_COLUMNS.contains(&name.as_str()))
        })
    }

    pub fn names(&self) -> &[String] {
        &self.names
    }

    pub fn check(&self) -> Result<()> {
        let mut names: Vec<&String> = self.names.iter().collect();
        names.sort_unstable();
        match names.windows(2).find(|pair| pair[0] == pair[1]) {
            Some(pair) => {
                Err(Error::new(format_args!("the header has two columns {}; rename one", excerpt(pair[0]))))
            }
            None => Ok(()),
        }
    }
}

fn usual_case(name: &str, field: &str) -> String {
    let fields = [CELL.fields, MEMBER.fields, GRAMMAR.required].into_iter().flatten().copied();
    let mut known = [field, "id", "group"].into_iter().chain(fields);
    known.find(|known| known.eq_ignore_ascii_case(name)).unwrap_or(name).to_owned()
}

#[inline(always)]
pub fn parse<'a>(text: Text<'a>, header: Option<&'a Header>, parsed: &mut Parsed<'a>) -> Result<()> {
    let mut columns = TabSplitter {
        line: text.line.as_bytes(),
        controls: Marks::new(text.padded, 0, scan::control),
        at: 0,
        has_controls: false,
    };
    let is_sequence = header.is_none_or(|header| header.kind == Kind::Sequence);
    if header.is_some() && is_split_by_others(text.line.as_bytes()) {
        return Err(Error::bad_record(
            "the line has no tabs; separate its columns by tabs, as the header does",
        ));
    }
    for name in header.iter().flat_map(|header| &header.names) {
        let column = match columns.next() {
            Some((start, end)) => &text.line[start..end],
            // Editors trim the tabs before empty last columns.
            None if is_sequence => "",
            None => {
                return Err(Error::bad_record(format_args!(
                    "the line ends before the column {name}; mend it"
                )));
            }
        };
        let value = match column {
            "" => Value::Null,
            _ if COUNTS.contains(&name.as_str()) && column.bytes().all(|byte| byte.is_ascii_digit()) => {
                Value::Json(
                    Some(column.trim_start_matches('0')).filter(|digits| !digits.is_empty()).unwrap_or("0"),
                )
            }
            // Reading a sequence checks that this is JSON.
            _ if is_sequence && name == EACH => Value::Json(column),
            _ => Value::Text(column),
        };
        if is_sequence && name == "id" {
            parsed.id = (!column.is_empty()).then_some(value);
        } else {
            parsed.fields.push(Field::new(name, value));
        }
    }

    let spans = &mut parsed.symbols.spans;
    let (mut after_gap, mut has_gaps) = (false, false);
    for (start, end) in columns.by_ref() {
        if start == end {
            after_gap = true;
        } else {
            has_gaps |= after_gap;
            spans.push(Span::new(start, end));
        }
    }
    if !is_sequence && !spans.is_empty() {
        return Err(Error::bad_record("the line has more columns than the header; remove the extra tab"));
    }
    parsed.has_symbols = is_sequence;
    parsed.verbatim = (!has_gaps && !columns.has_controls).then_some(Format::Tsv);
    Ok(())
}

/// Such a line would pass for the id of an empty sequence.
#[inline]
pub fn is_split_by_others(line: &[u8]) -> bool {
    line.iter().all(|&byte| byte != b'\t') && line.iter().any(|byte| b" ,;".contains(byte))
}

struct TabSplitter<'a, C> {
    line: &'a [u8],
    controls: Marks<'a, C>,
    at: usize,
    has_controls: bool,
}

impl<C: Class> Iterator for TabSplitter<'_, C> {
    type Item = (usize, usize);

    #[inline(always)]
    fn next(&mut self) -> Option<(usize, usize)> {
        let (start, line) = (self.at, self.line);
        if start > line.len() {
            return None;
        }
        let mut end = self.controls.next_place();
        while line.get(end).is_some_and(|&byte| byte != b'\t') {
            self.has_controls = true;
            end = self.controls.next_place();
        }
        self.at = end + 1;
        Some((start, end))
    }
}

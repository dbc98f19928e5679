//! Splitting a block into rows and cells.

use std::borrow::Cow;
use std::ops::Range;

use super::Dialect;
use super::quotes::Quote;
use crate::error::{Error, Result};
use crate::io::import::encoding::NOT_UTF_8;
use crate::io::stream::lines::{bom_length, lines};
use crate::io::stream::marks::{Marks, any_of};

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u32)]
enum CellForm {
    Bare,
    Quoted,
    QuotedWithQuotes,
}

/// Counted from the start of the row.
#[derive(Clone, Copy)]
struct CellSpan {
    start: u32,
    end: u32,
    form: CellForm,
}

pub struct Row<'a> {
    text: &'a str,
    cells: &'a [CellSpan],
}

impl<'a> Row<'a> {
    /// Without its quotes, or else without the white space around it. Empty past the end of the row.
    #[inline(always)]
    pub fn cell(&self, column: usize) -> Cow<'a, str> {
        let Some(cell) = self.cells.get(column) else { return Cow::Borrowed("") };
        let text = &self.text[cell.start as usize..cell.end as usize];
        match cell.form {
            CellForm::Bare => Cow::Borrowed(text.trim_ascii()),
            CellForm::Quoted => Cow::Borrowed(text),
            CellForm::QuotedWithQuotes => Cow::Owned(text.replace("\"\"", "\"")),
        }
    }

    pub fn cells(&self) -> impl Iterator<Item = Cow<'a, str>> {
        (0..self.cells.len()).map(|column| self.cell(column))
    }

    pub fn names(&self) -> Vec<String> {
        self.cells().map(|name| name.trim().to_owned()).collect()
    }

    /// Whether a cell from this column on has text.
    #[inline(always)]
    pub fn has_text_from(&self, column: usize) -> bool {
        self.cells.iter().skip(column).any(|cell| {
            let bytes = &self.text.as_bytes()[cell.start as usize..cell.end as usize];
            bytes.iter().any(|byte| cell.form != CellForm::Bare || !byte.is_ascii_whitespace())
        })
    }
}

/// Where a row stands in its block.
#[derive(Clone, Copy)]
pub struct RowPosition {
    /// How many lines precede it.
    pub lines: u64,
    /// Where the next row starts.
    pub end: usize,
}

/// Calls `each` for every row that has any text, until it fails.
#[inline]
pub fn each_row<E>(
    dialect: Dialect,
    bytes: &[u8],
    mut each: impl FnMut(RowPosition, Result<Row>) -> Result<(), E>,
) -> Result<(), E> {
    let whole = simdutf8::basic::from_utf8(bytes).ok();
    let mut marks = Marks::new(bytes, 0, any_of([dialect.separator, dialect.newline, b'"']));
    let (mut cells, mut start, mut lines) = (Vec::new(), 0, 0);
    while start < bytes.len() {
        start += bom_length(&bytes[start..]);
        cells.clear();
        let (mut cell_start, mut is_quoted, mut inner_lines, mut is_broken) = (start, false, 0, false);
        let cell = |from: usize, to: usize, form| CellSpan {
            start: (from - start) as u32,
            end: (to - start) as u32,
            form,
        };
        let end = loop {
            let at = marks.next_place();
            let byte = bytes.get(at).copied().unwrap_or(dialect.newline);
            if byte != b'"' {
                if !std::mem::take(&mut is_quoted) {
                    cells.push(cell(cell_start, at, CellForm::Bare));
                }
                cell_start = at + 1;
                if byte == dialect.newline {
                    break at;
                }
                continue;
            }
            match dialect.quote(bytes, at, true) {
                Quote::Closed { at: close, has_doubled } => {
                    cells.truncate(cells.len() - usize::from(std::mem::replace(&mut is_quoted, true)));
                    cells.push(cell(
                        at + 1,
                        close,
                        if has_doubled { CellForm::QuotedWithQuotes } else { CellForm::Quoted },
                    ));
                    while let inside = marks.next_place()
                        && inside < close
                    {
                        inner_lines += u64::from(bytes[inside] == dialect.newline);
                    }
                }
                Quote::Data => {}
                Quote::Broken | Quote::Unfinished => is_broken = true,
            }
        };
        let row = match text_of(whole, bytes, start, end) {
            _ if is_broken => Err(Error::bad_record(
                "a quote opens a field, but none closes it before a separator; close it, and double the quotes inside",
            )),
            text => text.map(|text| Row { text, cells: &cells }),
        };
        start = bytes.len().min(end + 1);
        if !row.as_ref().is_ok_and(|row| !row.has_text_from(0)) {
            each(RowPosition { lines, end: start }, row)?;
        }
        lines += 1 + inner_lines;
    }
    Ok(())
}

/// Like [`each_row`], for lines that are not split. `each` gets the line's number, its text, and the bytes
/// from its start to the end of the block.
#[inline]
pub fn each_line<'a>(
    bytes: &'a [u8],
    newline: u8,
    first: u64,
    mut each: impl FnMut(u64, Result<&'a str>, &'a [u8]) -> Result<()>,
) -> Result<()> {
    let whole = simdutf8::basic::from_utf8(bytes).ok();
    lines(bytes, newline, first).try_for_each(|line| {
        let Range { start, end } = line.range();
        match text_of(whole, bytes, start, end).map(str::trim_ascii_end) {
            Ok("") => Ok(()),
            text => each(line.number, text, &bytes[start..]),
        }
    })
}

/// `whole` is the block, if it is known to be UTF-8 throughout.
#[inline(always)]
fn text_of<'a>(whole: Option<&'a str>, bytes: &'a [u8], start: usize, end: usize) -> Result<&'a str> {
    match whole {
        Some(whole) => Ok(&whole[start..end]),
        None => str::from_utf8(&bytes[start..end]).map_err(|_| Error::bad_record(NOT_UTF_8)),
    }
}

//! Splitting a block into rows and cells, a vector at a time.

use std::borrow::Cow;

use memchr::memchr_iter;
use wide::u8x16;

use super::Dialect;
use super::quotes::{BYTE_ORDER_MARK, Quote};
use crate::error::{Error, Result};
use crate::import::input::NOT_UTF_8;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Bare,
    Quoted,
    QuotedWithQuotes,
}

/// Counted from the start of the row.
#[derive(Clone, Copy)]
struct Cell {
    start: u32,
    end: u32,
    form: Form,
}

pub struct Row<'a> {
    text: &'a str,
    cells: &'a [Cell],
}

impl<'a> Row<'a> {
    /// Without its quotes, or else without the white space around it. Empty past the end of the row.
    #[inline(always)]
    pub fn cell(&self, column: usize) -> Cow<'a, str> {
        let Some(cell) = self.cells.get(column) else { return Cow::Borrowed("") };
        let text = &self.text[cell.start as usize..cell.end as usize];
        match cell.form {
            Form::Bare => Cow::Borrowed(text.trim_ascii()),
            Form::Quoted => Cow::Borrowed(text),
            Form::QuotedWithQuotes => Cow::Owned(text.replace("\"\"", "\"")),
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
            bytes.iter().any(|byte| cell.form != Form::Bare || !byte.is_ascii_whitespace())
        })
    }
}

/// Where a row stands in its block.
#[derive(Clone, Copy)]
pub struct Place {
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
    mut each: impl FnMut(Place, Result<Row>) -> Result<(), E>,
) -> Result<(), E> {
    let whole = simdutf8::basic::from_utf8(bytes).ok();
    let mut marks = Marks::new(bytes, [dialect.separator, dialect.newline, b'"']);
    let (mut cells, mut start, mut lines) = (Vec::new(), 0, 0);
    while start < bytes.len() {
        start += mark_length(&bytes[start..]);
        cells.clear();
        let (mut cell_start, mut quoted, mut inner_lines, mut is_broken) = (start, None, 0, false);
        let cell = |from: usize, to: usize, form| Cell {
            start: (from - start) as u32,
            end: (to - start) as u32,
            form,
        };
        let end = loop {
            let at = marks.next();
            let byte = bytes.get(at).copied().unwrap_or(dialect.newline);
            if byte != b'"' {
                cells.push(quoted.take().unwrap_or_else(|| cell(cell_start, at, Form::Bare)));
                cell_start = at + 1;
                if byte == dialect.newline {
                    break at;
                }
                continue;
            }
            match dialect.quote(bytes, at, true) {
                Quote::Closed { at: close, has_doubled } => {
                    quoted = Some(cell(
                        at + 1,
                        close,
                        if has_doubled { Form::QuotedWithQuotes } else { Form::Quoted },
                    ));
                    while let inside = marks.next()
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
            each(Place { lines, end: start }, row)?;
        }
        lines += 1 + inner_lines;
    }
    Ok(())
}

/// Like [`each_row`], for lines that are not split. `each` gets the number of lines before, the line,
/// and the bytes from its start to the end of the block.
#[inline]
pub fn each_line<'a>(
    newline: u8,
    bytes: &'a [u8],
    mut each: impl FnMut(u64, Result<&'a str>, &'a [u8]) -> Result<()>,
) -> Result<()> {
    let whole = simdutf8::basic::from_utf8(bytes).ok();
    let mut start = 0;
    for (lines, end) in (0..).zip(memchr_iter(newline, bytes).chain([bytes.len()])) {
        start += mark_length(&bytes[start..end]);
        let line = text_of(whole, bytes, start, end).map(str::trim_ascii_end);
        if !matches!(line, Ok("")) {
            each(lines, line, &bytes[start..])?;
        }
        start = end + 1;
    }
    Ok(())
}

/// Files joined by `cat` bring their marks along.
#[inline]
fn mark_length(row: &[u8]) -> usize {
    if row.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 }
}

/// `whole` is the block, if it is known to be UTF-8 throughout.
#[inline(always)]
fn text_of<'a>(whole: Option<&'a str>, bytes: &'a [u8], start: usize, end: usize) -> Result<&'a str> {
    match whole {
        Some(whole) => Ok(&whole[start..end]),
        None => str::from_utf8(&bytes[start..end]).map_err(|_| Error::bad_record(NOT_UTF_8)),
    }
}

/// The places of three bytes in a block, in order.
struct Marks<'a> {
    bytes: &'a [u8],
    wanted: [u8; 3],
    /// The places not yet given, among the 64 bytes before `next_start`.
    found: u64,
    next_start: usize,
}

impl<'a> Marks<'a> {
    const WIDTH: usize = 64;

    fn new(bytes: &'a [u8], wanted: [u8; 3]) -> Self {
        Self { bytes, wanted, found: 0, next_start: 0 }
    }

    /// The length of the block once there are no more.
    #[inline(always)]
    fn next(&mut self) -> usize {
        while self.found == 0 {
            let Some(rest) = self.bytes.get(self.next_start..) else { return self.bytes.len() };
            self.found = match rest.first_chunk::<64>() {
                Some(lanes) => places(lanes, self.wanted),
                None => rest
                    .iter()
                    .rev()
                    .fold(0, |found, byte| found << 1 | u64::from(self.wanted.contains(byte))),
            };
            self.next_start += Self::WIDTH;
        }
        let at = self.next_start - Self::WIDTH + self.found.trailing_zeros() as usize;
        self.found &= self.found - 1;
        at
    }
}

/// A bit for each of up to 64 bytes that is one of those `wanted`.
#[inline(always)]
pub(super) fn places<const WIDTH: usize, const N: usize>(bytes: &[u8; WIDTH], wanted: [u8; N]) -> u64 {
    bytes.as_chunks::<16>().0.iter().rev().fold(0, |found, &lanes| {
        let lanes = u8x16::from_array(lanes);
        let equal =
            wanted.iter().fold(u8x16::splat(0), |equal, &byte| equal | lanes.simd_eq(u8x16::splat(byte)));
        found << 16 | u64::from(equal.to_bitmask())
    })
}

//! The value of a field, and how each format encodes it.

use std::borrow::Cow;
use std::io::Write;

use super::seconds::Seconds;
use super::{Format, scan, spreadsheet};
use crate::error::{Error, Result, excerpt};
use crate::symbol::is_invisible;

#[derive(Clone, Copy, Debug)]
pub enum Value<'a> {
    Null,
    Text(&'a str),
    Count(u64),
    /// A finite number, written with at most this many decimals.
    Decimal(f64, usize),
    Seconds(Seconds),
    /// JSON as it was read: a number, a boolean, a string with escapes or a nested value.
    Json(&'a str),
    /// Symbols. TSV holds them as a JSON array in one column.
    List(&'a [&'a str]),
}

impl<'a> From<Option<&'a str>> for Value<'a> {
    fn from(text: Option<&'a str>) -> Self {
        text.map_or(Self::Null, Self::Text)
    }
}

impl<'a> Value<'a> {
    /// The text by which ids and keys compare, or `None` for null.
    #[inline(always)]
    pub fn text(&self) -> Option<Cow<'a, str>> {
        match *self {
            Self::Text(text) => Some(text.into()),
            _ => self.other_text(),
        }
    }

    fn other_text(&self) -> Option<Cow<'a, str>> {
        match *self {
            Self::Null => None,
            Self::Json(json) if json.starts_with('"') => {
                Some(serde_json::from_str(json).map_or(json.into(), Cow::Owned))
            }
            Self::Json(json) => Some(json.into()),
            _ => {
                let mut json = Vec::new();
                self.write_json(&mut json);
                Some(String::from_utf8_lossy(&json).into_owned().into())
            }
        }
    }

    /// A `count`: a whole number of at least 1, or `None` for null.
    #[inline]
    fn count(&self) -> Result<Option<u64>> {
        let count = match *self {
            Self::Null => return Ok(None),
            Self::Json(digits) => digits.parse().ok().filter(|&count| count > 0),
            _ => None,
        };
        count.map(Some).ok_or_else(|| {
            let what = if matches!(self, Self::Text(_)) { "the text " } else { "" };
            let found = excerpt(&self.text().unwrap_or_default());
            Error::bad_record(format_args!(
                "count is {what}{found}; make it a whole number from 1 to {}, or rename the field",
                u64::MAX
            ))
        })
    }

    #[inline]
    pub fn write(self, format: Format, out: &mut Vec<u8>) -> Result<()> {
        match (format, self) {
            (Format::Jsonl, _) | (_, Self::Count(_) | Self::Decimal(..) | Self::Seconds(_)) => {
                self.write_json(out)
            }
            (Format::Table, Self::Null) => out.push(b'-'),
            (Format::Table, Self::List(symbols)) => {
                for (index, symbol) in symbols.iter().enumerate() {
                    out.extend((index > 0).then_some(b' '));
                    write_symbol(format, symbol, out)?;
                }
            }
            (_, Self::Null) => {}
            (Format::Table, _) => write_visibly(&self.text().unwrap_or_default(), out),
            (Format::Tsv | Format::Csv, _) => write_symbol(format, &self.text().unwrap_or_default(), out)?,
        }
        Ok(())
    }

    #[inline]
    pub(super) fn write_json(self, out: &mut Vec<u8>) {
        match self {
            Self::Null => out.extend_from_slice(b"null"),
            Self::Text(text) => write_string(text, out),
            Self::Count(count) => out.extend_from_slice(itoa::Buffer::new().format(count).as_bytes()),
            Self::Json(json) => out.extend_from_slice(json.as_bytes()),
            Self::Seconds(seconds) => seconds.write(out),
            Self::Decimal(number, places) => {
                let scale = 10f64.powi(places as i32);
                // Adding zero turns -0 into 0.
                write!(out, "{}", (number * scale).round() / scale + 0.0).expect("writing to memory");
            }
            Self::List(symbols) => serde_json::to_writer(out, symbols).expect("writing to memory"),
        }
    }
}

/// One symbol of a sequence.
#[inline]
pub(super) fn write_symbol(format: Format, symbol: &str, out: &mut Vec<u8>) -> Result<()> {
    match format {
        Format::Jsonl => write_string(symbol, out),
        Format::Tsv => write_column(symbol, out)?,
        Format::Csv if symbol.is_empty() => {
            return Err(Error::new("CSV cannot hold an empty symbol or name; use --to jsonl"));
        }
        Format::Csv => spreadsheet::write_cell(symbol, out),
        Format::Table
            if symbol.is_empty() || symbol.starts_with('"') || symbol.contains(char::is_whitespace) =>
        {
            write_visibly(&serde_json::Value::from(symbol).to_string(), out);
        }
        Format::Table => write_visibly(symbol, out),
    }
    Ok(())
}

#[inline]
pub(super) fn write_string(text: &str, out: &mut Vec<u8>) {
    if text.bytes().fold(false, |any, byte| any | (byte < 0x20) | (byte == b'"') | (byte == b'\\')) {
        serde_json::to_writer(out, text).expect("writing to memory");
    } else {
        out.push(b'"');
        out.extend_from_slice(text.as_bytes());
        out.push(b'"');
    }
}

#[inline]
pub(super) fn write_column(text: &str, out: &mut Vec<u8>) -> Result<()> {
    let is_plain = !text.is_empty() && scan::find(text.as_bytes(), 0, scan::control) == text.len();
    if !is_plain {
        // A carriage return is data, except where it could be taken for part of the line's ending.
        if text.contains(['\t', '\n']) || text.ends_with('\r') {
            return Err(not_for_tsv(format_args!("the tab or line break in {}", excerpt(text))));
        } else if text.is_empty() {
            return Err(not_for_tsv("an empty symbol or name"));
        }
    }
    out.extend_from_slice(text.as_bytes());
    Ok(())
}

pub(super) fn not_for_tsv(what: impl std::fmt::Display) -> Error {
    Error::new(format_args!("TSV cannot hold {what}; use --to jsonl"))
}

/// Control characters and direction marks would break the alignment, or act on the terminal.
fn write_visibly(text: &str, out: &mut Vec<u8>) {
    const ARABIC_LETTER_MARK: char = '\u{61c}';
    let is_hidden = |c| is_invisible(c) || c == ARABIC_LETTER_MARK;
    for piece in text.split_inclusive(is_hidden) {
        match piece.chars().next_back().filter(|&last| is_hidden(last)) {
            Some(last) => write!(out, "{}{}", &piece[..piece.len() - last.len_utf8()], last.escape_default()),
            None => out.write_all(piece.as_bytes()),
        }
        .expect("writing to memory");
    }
}

#[derive(Clone, Debug)]
pub struct Field<'a> {
    pub name: Cow<'a, str>,
    pub value: Value<'a>,
}

impl<'a> Field<'a> {
    pub fn new(name: &'a str, value: Value<'a>) -> Self {
        Self { name: name.into(), value }
    }
}

/// The fields of a record.
#[derive(Clone, Copy, Default)]
pub struct Record<'a>(pub &'a [Field<'a>]);

impl<'a> Record<'a> {
    #[inline(always)]
    pub fn get(self, name: &str) -> Option<Value<'a>> {
        self.find(name).copied()
    }

    /// Copying a value that has just been written stalls the processor, so the hot paths look at it in place.
    #[inline(always)]
    fn find(self, name: &str) -> Option<&'a Value<'a>> {
        self.0.iter().find(|field| field.name == name).map(|field| &field.value)
    }

    /// The text of a field, or `None` if it is null or absent.
    #[inline(always)]
    pub fn text(self, name: &str) -> Option<Cow<'a, str>> {
        self.find(name)?.text()
    }

    /// A field that must be there, and hold a symbol or null.
    #[inline(always)]
    pub fn symbol_or_null(self, name: &str) -> Result<Option<Cow<'a, str>>> {
        match self.find(name).ok_or_else(|| self.lacks(name, "add it"))? {
            Value::Json(json) if json.starts_with(['[', '{']) => {
                Err(Error::bad_record(format_args!("{name} is a nested value; make it a string")))
            }
            value => Ok(value.text()),
        }
    }

    #[inline(always)]
    pub fn symbol(self, name: &str) -> Result<Cow<'a, str>> {
        self.symbol_or_null(name)?
            .ok_or_else(|| Error::bad_record(format_args!("{name} is empty; give it a value")))
    }

    /// How many copies the record stands for.
    #[inline]
    pub fn count(self) -> Result<u64> {
        Ok(self.given_count()?.unwrap_or(1))
    }

    #[inline(always)]
    pub(super) fn given_count(self) -> Result<Option<u64>> {
        let Some(count) = self.find("count") else { return Ok(None) };
        count.count()
    }

    /// The error for a missing field, which lists those that are there.
    #[cold]
    pub fn lacks(self, name: &str, advice: &str) -> Error {
        const MAX_LISTED: usize = 20;
        let mut names: Vec<String> =
            self.0.iter().take(MAX_LISTED).map(|field| excerpt(&field.name)).collect();
        names.extend((self.0.len() > MAX_LISTED).then(|| "...".to_owned()));
        let others = if names.is_empty() { String::new() } else { format!(", only {}", names.join(", ")) };
        Error::bad_record(format_args!("the record has no field {}{others}; {advice}", excerpt(name)))
    }
}

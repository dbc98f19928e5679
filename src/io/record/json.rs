//! A line of JSON as a record.
//!
//! Punctuation, integers and strings without escapes are scanned here, which keeps symbols as slices
//! of the line. Everything else is left to `serde_json`, and so is the wording of syntax errors.

use std::borrow::Cow;

use serde::de::IgnoredAny;

use super::sequence::{Parsed, Span, Text};
use super::{Field, Format, Value, scan};
use crate::error::{Error, Result, excerpt};
use crate::io::stream::marks::{Class, Marks};

/// How the tools begin a sequence.
pub const BEFORE_ID: &[u8] = b"{\"id\":";
pub const AFTER_ID: &[u8] = b",\"seq\":[";

/// `field` is the key of the symbols, if a sequence is looked for.
#[inline(always)]
pub fn parse<'a>(text: Text<'a>, field: Option<&str>, parsed: &mut Parsed<'a>) -> Result<()> {
    let mut scanner =
        Scanner { line: text.line, at: 0, marks: Marks::new(text.padded, 0, scan::escaped_in_json) };
    if field == Some("seq") && scanner.passes(BEFORE_ID) {
        parsed.id = Some(scanner.value()?);
        if scanner.passes(AFTER_ID) {
            scanner.symbols(parsed)?;
        }
        if scanner.continues(b'}')? {
            scanner.members(field, parsed)?;
        }
    } else {
        match scanner.next() {
            b'[' => scanner.symbols(parsed)?,
            b'{' if scanner.peek() == b'}' => scanner.at += 1,
            b'{' => scanner.members(field, parsed)?,
            _ => return Err(scanner.malformed()),
        }
    }
    scanner.peek();
    if scanner.at < text.line.len() { Err(scanner.malformed()) } else { Ok(()) }
}

pub fn is_record(line: &str) -> bool {
    line.trim_start().starts_with(['[', '{']) && serde_json::from_str::<IgnoredAny>(line).is_ok()
}

/// Reads JSON objects of any kind, each on one line, in memory that it reuses.
#[derive(Default)]
pub struct Objects<'a>(Parsed<'a>);

impl<'a> Objects<'a> {
    /// `padded` starts with the line, and goes on to the end of its block.
    #[inline]
    pub fn fields(&mut self, line: &'a str, padded: &'a [u8]) -> Result<&[Field<'a>]> {
        if !line.trim_ascii_start().starts_with('{') {
            return Err(Error::bad_record(format_args!(
                "{} is not a JSON object; mend it, or pass over it with --skip-bad",
                excerpt(line)
            )));
        }
        self.0.clear();
        parse(Text { line, padded }, None, &mut self.0)?;
        Ok(&self.0.fields)
    }
}

struct Scanner<'a, C> {
    line: &'a str,
    at: usize,
    /// The bytes that end a string without escapes.
    marks: Marks<'a, C>,
}

impl<'a, C: Class> Scanner<'a, C> {
    /// Zero past the end.
    #[inline(always)]
    fn byte(&self, at: usize) -> u8 {
        self.line.as_bytes().get(at).copied().unwrap_or(0)
    }

    #[inline(always)]
    fn peek(&mut self) -> u8 {
        loop {
            match self.byte(self.at) {
                byte @ b'!'.. => return byte,
                b' ' | b'\t' | b'\r' => self.at += 1,
                byte => return byte,
            }
        }
    }

    #[inline(always)]
    fn next(&mut self) -> u8 {
        let byte = self.peek();
        self.at += 1;
        byte
    }

    #[inline(always)]
    fn passes(&mut self, expected: &[u8]) -> bool {
        let is_here = self.line.as_bytes().get(self.at..).is_some_and(|rest| rest.starts_with(expected));
        self.at += if is_here { expected.len() } else { 0 };
        is_here
    }

    /// Passes the comma or `close` after an item, and says whether another item follows.
    #[inline(always)]
    fn continues(&mut self, close: u8) -> Result<bool> {
        match self.next() {
            b',' => Ok(true),
            byte if byte == close => Ok(false),
            _ => Err(self.malformed()),
        }
    }

    /// Passes a string that has no escapes, if one starts here, and returns where its content lies.
    #[inline(always)]
    fn plain_string(&mut self) -> Option<(usize, usize)> {
        if self.byte(self.at) != b'"' {
            return None;
        }
        let start = self.at + 1;
        while self.marks.next_place() < self.at {}
        let end = self.marks.next_place();
        (self.byte(end) == b'"').then(|| {
            self.at = end + 1;
            (start, end)
        })
    }

    #[inline(always)]
    fn value(&mut self) -> Result<Value<'a>> {
        let (first, line) = (self.peek(), self.line);
        if let Some((start, end)) = self.plain_string() {
            return Ok(Value::Text(&line[start..end]));
        }
        let start = self.at;
        while self.byte(self.at).is_ascii_digit() {
            self.at += 1;
        }
        let is_integer = self.at == start + 1 || (self.at > start && first != b'0');
        if is_integer && !matches!(self.byte(self.at), b'.' | b'e' | b'E') {
            return Ok(Value::Json(&line[start..self.at]));
        }
        if line[start..].starts_with("null") {
            self.at += "null".len();
            return Ok(Value::Null);
        }
        self.other_value(start).map(Value::Json)
    }

    #[inline(never)]
    fn other_value(&mut self, start: usize) -> Result<&'a str> {
        let rest = &self.line[start..];
        let mut values = serde_json::Deserializer::from_str(rest).into_iter::<IgnoredAny>();
        if !matches!(values.next(), Some(Ok(_))) {
            return Err(self.malformed());
        }
        self.at = start + values.byte_offset();
        Ok(&rest[..values.byte_offset()])
    }

    /// The rest of an array.
    #[inline(always)]
    fn symbols(&mut self, parsed: &mut Parsed<'a>) -> Result<()> {
        (parsed.has_symbols, parsed.verbatim) = (true, Some(Format::Jsonl));
        if self.peek() == b']' {
            self.at += 1;
            return Ok(());
        }
        loop {
            if self.byte(self.at) == b' ' {
                (self.at, parsed.verbatim) = (self.at + 1, None);
            }
            let is_at_string = self.byte(self.at) == b'"';
            match self.plain_string() {
                Some((start, end)) => parsed.symbols.spans.push(Span::new(start, end)),
                None => self.other_symbol(is_at_string, parsed)?,
            }
            match self.byte(self.at) {
                b',' => self.at += 1,
                b']' => break self.at += 1,
                _ if self.continues(b']')? => parsed.verbatim = None,
                _ => break,
            }
        }
        Ok(())
    }

    /// A symbol that is not written the way that the tools write it.
    #[inline(never)]
    fn other_symbol(&mut self, has_escapes: bool, parsed: &mut Parsed<'a>) -> Result<()> {
        parsed.verbatim = None;
        let symbols = &mut parsed.symbols;
        let number = symbols.spans.len() + 1;
        match if has_escapes { self.other_value(self.at).map(Value::Json) } else { self.value() }? {
            Value::Text(text) => symbols.spans.push(Span::new(self.at - 1 - text.len(), self.at - 1)),
            Value::Json(json) if json.starts_with('"') => {
                if symbols.text.is_empty() {
                    symbols.text.push_str(self.line);
                }
                symbols.push(&unescape(json)?);
            }
            Value::Json(json) if json.starts_with(['[', '{']) => {
                return Err(Error::bad_record(format_args!(
                    "symbol {number} is a nested value; make it a string, or if this is one JSON document, \
                     read it with seq-import --from json"
                )));
            }
            Value::Json(json) => symbols.spans.push(Span::new(self.at - json.len(), self.at)),
            _ => {
                return Err(Error::bad_record(format_args!(
                    "symbol {number} is null; make it a string or remove it"
                )));
            }
        }
        Ok(())
    }

    /// The rest of an object, from a key on.
    #[inline(always)]
    fn members(&mut self, field: Option<&str>, parsed: &mut Parsed<'a>) -> Result<()> {
        loop {
            let name = self.key()?;
            let (is_symbols, is_id) = (field == Some(&name), field.is_some() && name == "id");
            if (is_symbols && parsed.has_symbols) || (is_id && parsed.id.is_some()) {
                return Err(Error::bad_record(format_args!(
                    "the key {} occurs twice; keep one",
                    excerpt(&name)
                )));
            } else if is_symbols && self.peek() == b'[' {
                self.at += 1;
                self.symbols(parsed)?;
            } else if is_id {
                parsed.id = Some(self.value()?);
            } else {
                let value = self.value()?;
                // Unlike `push`, this builds the field in place, where copying it would stall the processor.
                parsed.fields.extend(std::iter::once_with(|| Field { name, value }));
            }
            if !self.continues(b'}')? {
                return Ok(());
            }
        }
    }

    #[inline(always)]
    fn key(&mut self) -> Result<Cow<'a, str>> {
        let name = match self.value()? {
            Value::Text(name) => name.into(),
            Value::Json(json) if json.starts_with('"') => unescape(json)?.into(),
            _ => return Err(self.malformed()),
        };
        if self.next() == b':' { Ok(name) } else { Err(self.malformed()) }
    }

    #[cold]
    fn malformed(&self) -> Error {
        let advice = "write one JSON array or object a line, or pass over it with --skip-bad";
        match serde_json::from_str::<IgnoredAny>(self.line) {
            Ok(_) => {
                Error::bad_record(format_args!("{} is not a record", excerpt(self.line))).with_advice(advice)
            }
            Err(error) if error.is_eof() => Error::bad_record("the line ends in the middle of a JSON value")
                .with_advice(format_args!(
                    "{advice}. One document over many lines is read by seq-import --from json"
                )),
            Err(error) => {
                let rest = self.line.get(error.column().saturating_sub(1)..).unwrap_or_default();
                Error::bad_record(format_args!("bad JSON at byte {}, {}", error.column(), excerpt(rest)))
                    .with_advice(advice)
            }
        }
    }
}

fn unescape(json: &str) -> Result<String> {
    serde_json::from_str(json)
        .map_err(|_| Error::bad_record(format_args!("{} is not text; mend its escapes", excerpt(json))))
}

//! A sequence as it was read: views of its line, with no allocation for each symbol.

use std::borrow::Cow;
use std::ops::Range;

use super::{Field, Format, Record, Value};
use crate::error::Result;

/// Lets the last symbol of a buffer be read a vector at a time.
const PADDING: &str = "                                ";

#[derive(Clone, Copy)]
pub struct Sequence<'a> {
    /// As given, or else the position.
    pub id: Value<'a>,
    pub symbols: Symbols<'a>,
    /// All the other fields, `count` among them.
    pub fields: Record<'a>,
    pub count: Option<u64>,
}

impl<'a> Sequence<'a> {
    pub fn new(id: Value<'a>, symbols: Symbols<'a>, fields: Record<'a>) -> Self {
        Self { id, symbols, fields, count: None }
    }

    /// Its `group`, or else its `cluster`.
    #[inline]
    pub fn group(&self) -> Option<Cow<'a, str>> {
        self.fields.text("group").or_else(|| self.fields.text("cluster"))
    }

    /// The value of a field that every sequence must have, or `None` for null. `id` will do too.
    #[inline]
    pub fn key(&self, field: &str, advice: &str) -> Result<Option<Cow<'a, str>>> {
        let value = if field == "id" { Some(self.id) } else { self.fields.get(field) };
        Ok(value.ok_or_else(|| self.fields.lacks(field, advice))?.text())
    }

    /// Calls `then` on the sequence with the field `name` set to `json`, or as it is for `None`.
    #[inline]
    pub fn with_json<T>(&self, name: &str, json: Option<String>, then: impl FnOnce(&Sequence) -> T) -> T {
        let Some(json) = json else { return then(self) };
        let (mut fields, new) = (self.fields.0.to_vec(), Field::new(name, Value::Json(&json)));
        match fields.iter_mut().find(|field| field.name == name) {
            Some(field) => *field = new,
            None => fields.push(new),
        }
        then(&Sequence { fields: Record(&fields), ..*self })
    }

    /// How many copies the record stands for.
    pub fn copies(&self) -> u64 {
        self.count.unwrap_or(1)
    }
}

/// Where a symbol lies in a text.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    #[inline]
    pub fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32 }
    }

    #[inline]
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

#[derive(Clone, Copy)]
pub struct Symbols<'a> {
    pub(super) text: &'a str,
    /// Begins with `text`. Short symbols are scanned and copied a vector at a time, which reads past them.
    pub(super) padded: &'a [u8],
    pub(super) spans: &'a [Span],
    /// The format that would write the symbols, and all between them, just as they stand in `text`.
    pub(super) verbatim: Option<Format>,
}

impl<'a> Symbols<'a> {
    #[inline]
    pub fn len(self) -> usize {
        self.spans.len()
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.spans.is_empty()
    }

    #[inline]
    pub fn get(self, index: usize) -> &'a str {
        &self.text[self.spans[index].range()]
    }

    #[inline]
    pub fn first(self) -> Option<&'a str> {
        self.iter().next()
    }

    #[inline]
    pub fn iter(self) -> impl ExactSizeIterator<Item = &'a str> + Clone {
        self.spans.iter().map(move |span| &self.text[span.range()])
    }
}

/// Symbols that a tool puts together, in memory that it can reuse.
#[derive(Default)]
pub struct SymbolBuffer {
    pub(super) text: String,
    pub(super) spans: Vec<Span>,
}

impl SymbolBuffer {
    /// Replaces the content.
    pub fn fill<'s>(&mut self, symbols: impl IntoIterator<Item = &'s str>) -> Symbols<'_> {
        self.clear();
        for symbol in symbols {
            self.push(symbol);
        }
        self.text.push_str(PADDING);
        Symbols { text: &self.text, padded: self.text.as_bytes(), spans: &self.spans, verbatim: None }
    }

    #[inline]
    pub(super) fn clear(&mut self) {
        self.text.clear();
        self.spans.clear();
    }

    #[inline]
    pub(super) fn push(&mut self, symbol: &str) {
        let start = self.text.len();
        self.text.push_str(symbol);
        assert!(self.text.len() <= u32::MAX as usize, "a sequence of more than 4 GiB");
        self.spans.push(Span::new(start, self.text.len()));
    }
}

/// The parts of the line that was parsed last.
#[derive(Default)]
pub(super) struct Parsed<'a> {
    pub id: Option<Value<'a>>,
    pub fields: Vec<Field<'a>>,
    /// The spans point into the line, unless the text is not empty. Then it is a copy of the line,
    /// followed by the symbols that had to be unescaped.
    pub symbols: SymbolBuffer,
    pub has_symbols: bool,
    pub verbatim: Option<Format>,
}

impl Parsed<'_> {
    #[inline]
    pub fn clear(&mut self) {
        (self.id, self.has_symbols) = (None, false);
        self.fields.clear();
        self.symbols.clear();
    }

    #[inline]
    pub fn symbols<'s>(&'s self, text: Text<'s>) -> Symbols<'s> {
        let text = if self.symbols.text.is_empty() { text } else { Text::from(&*self.symbols.text) };
        Symbols { text: text.line, padded: text.padded, spans: &self.symbols.spans, verbatim: self.verbatim }
    }
}

/// A line, and the bytes from its start to the end of its block, which let vectors read past its end.
#[derive(Clone, Copy)]
pub(super) struct Text<'a> {
    pub line: &'a str,
    pub padded: &'a [u8],
}

impl<'a> From<&'a str> for Text<'a> {
    fn from(line: &'a str) -> Self {
        Self { line, padded: line.as_bytes() }
    }
}

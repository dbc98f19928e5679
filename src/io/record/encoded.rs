//! The symbols of a sequence as a format writes them, so that any run of them is one copy.

use std::ops::Range;

use super::sequence::Span;
use super::value::write_symbol;
use super::{Format, Symbols, scan};
use crate::error::Result;
use crate::io::stream::piece::{Piece, SHORT_COPY};

/// Room for symbols that cannot be copied from the input.
#[derive(Default)]
pub struct EncodeBuffer {
    text: Vec<u8>,
    spans: Vec<Span>,
}

#[derive(Clone, Copy)]
pub struct EncodedSymbols<'a> {
    bytes: &'a [u8],
    spans: &'a [Span],
    /// The length of the quote on each side of a span.
    quote: usize,
}

impl<'a> EncodedSymbols<'a> {
    #[inline(always)]
    pub fn new(format: Format, symbols: &Symbols<'a>, buffer: &'a mut EncodeBuffer) -> Result<Self> {
        if symbols.verbatim == Some(format) {
            let quote = usize::from(format == Format::Jsonl);
            return Ok(Self { bytes: symbols.padded, spans: symbols.spans, quote });
        }
        Self::encode(format, symbols, buffer)?;
        Ok(Self { bytes: &buffer.text, spans: &buffer.spans, quote: 0 })
    }

    fn encode(
        format: Format,
        symbols: &Symbols,
        EncodeBuffer { text, spans }: &mut EncodeBuffer,
    ) -> Result<()> {
        text.clear();
        spans.clear();
        for span in symbols.spans {
            let (start, Range { start: from, end }) = (text.len(), span.range());
            let is_plain =
                from < end && scan::find_before(symbols.padded, from, end, scan::escaped_in_json) >= end;
            let symbol = Piece { padded: &symbols.padded[from..], length: end - from };
            match format {
                Format::Jsonl if is_plain => {
                    text.push(b'"');
                    symbol.append_to(text);
                    text.push(b'"');
                }
                Format::Tsv if is_plain => symbol.append_to(text),
                _ => write_symbol(format, &symbols.text[from..end], text)?,
            }
            spans.push(Span::new(start, text.len()));
            text.push(separator(format));
        }
        assert!(text.len() <= u32::MAX as usize, "a sequence of more than 4 GiB");
        text.extend_from_slice(&[0; SHORT_COPY]);
        Ok(())
    }

    /// A run of at least one symbol, with the separators between them.
    #[inline(always)]
    pub fn run(self, run: Range<usize>) -> Piece<'a> {
        let start = self.spans[run.start].start as usize - self.quote;
        Piece {
            padded: &self.bytes[start..],
            length: self.spans[run.end - 1].end as usize + self.quote - start,
        }
    }
}

#[inline]
pub fn separator(format: Format) -> u8 {
    match format {
        Format::Jsonl => b',',
        Format::Tsv | Format::Csv => b'\t',
        Format::Table => b' ',
    }
}

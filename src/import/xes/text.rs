//! The text of an XML file, unpacked on another thread, and where in it the parser stands.

use std::io::{self, BufRead, Read};

use encoding_rs::Encoding;
use memchr::{memchr, memchr_iter};
use quick_xml::Reader;
use quick_xml::events::Event;

use crate::error::{Error, Result, excerpt};
use crate::import::Input;
use crate::import::ahead::Ahead;
use crate::import::input::Block;
use crate::stream::lines::LONGEST_LINE;

pub struct Text {
    blocks: Ahead<Block>,
    bytes: Vec<u8>,
    at: usize,
    /// The line at `counted`, which trails `at` so that lines are counted only when one is asked for.
    line: u64,
    counted: usize,
    /// How many bytes have been fetched since the parser last finished a piece of markup.
    pub fetched: usize,
    /// Why reading failed, which the parser can only pass on as an I/O error.
    pub failure: Option<Error>,
}

impl Text {
    pub fn new(mut input: Input) -> Result<Self> {
        input.fill_until(|input| memchr(b'>', &input.pending))?;
        if let Some(encoding) = declared_encoding(&input)? {
            input = input.declare(encoding);
        }
        let read = move || {
            let has_bytes = !input.pending.is_empty() || input.fill()?;
            Ok(has_bytes.then(|| input.take(input.pending.len())))
        };
        let blocks = Ahead::start(1, read, |block| block);
        Ok(Self { blocks, bytes: Vec::new(), at: 0, line: 1, counted: 0, fetched: 0, failure: None })
    }

    pub fn line(&mut self) -> u64 {
        self.line += memchr_iter(b'\n', &self.bytes[self.counted..self.at]).count() as u64;
        self.counted = self.at;
        self.line
    }

    /// Whether the parser would have to wait for anything but white space.
    #[inline]
    pub fn is_drained(&self) -> bool {
        self.bytes.len() - self.at < 64 && memchr(b'>', &self.bytes[self.at..]).is_none()
    }

    #[cold]
    fn fetch(&mut self) -> Result<()> {
        if self.fetched > LONGEST_LINE {
            let limit = LONGEST_LINE >> 20;
            return Err(Error::new(format_args!(
                "a tag or a text is longer than the limit of {limit} MiB; mend the file"
            )));
        }
        if let Some(block) = self.blocks.next().transpose()? {
            self.fetched += block.bytes.len();
            (self.bytes, self.line, self.at, self.counted) = (block.bytes, block.line, 0, 0);
        }
        Ok(())
    }
}

fn declared_encoding(input: &Input) -> Result<Option<&'static Encoding>> {
    let mut buffer = Vec::new();
    let event = Reader::from_reader(input.pending.trim_ascii_start()).read_event_into(&mut buffer);
    let Ok(Event::Decl(declaration)) = event else { return Ok(None) };
    let Some(Ok(label)) = declaration.encoding() else { return Ok(None) };
    match label.parse::<crate::import::TextEncoding>() {
        Ok(encoding) => Ok(Some(encoding.0)),
        Err(_) if input.is_encoding_given => Ok(None),
        Err(_) => Err(input
            .refusal(format_args!("the encoding {} is unknown; name it with --encoding", excerpt(&label)))),
    }
}

impl BufRead for Text {
    #[inline]
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.at == self.bytes.len()
            && let Err(error) = self.fetch()
        {
            self.failure = Some(error);
            return Err(io::ErrorKind::Other.into());
        }
        Ok(&self.bytes[self.at..])
    }

    #[inline]
    fn consume(&mut self, amount: usize) {
        self.at += amount;
    }
}

impl Read for Text {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let amount = self.fill_buf()?.read(buffer)?;
        self.consume(amount);
        Ok(amount)
    }
}

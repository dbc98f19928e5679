//! One input, whose start can be looked at before it is read.

use std::io::{Cursor, ErrorKind, Read};
use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use memchr::memchr_iter;

use crate::error::{Error, Result};
use crate::progress;
use crate::record::BadRecords;
use crate::stream::lines::LONGEST_LINE;
use crate::stream::source::{Source, read_error};

/// Small enough to stay in a core's cache, together with what is made of it.
const READ_SIZE: usize = 256 << 10;

#[derive(Clone, Copy)]
pub struct TextEncoding(pub(super) &'static Encoding);

impl FromStr for TextEncoding {
    type Err = &'static str;

    fn from_str(label: &str) -> Result<Self, Self::Err> {
        // Python and iconv spell some names in ways that the web's list lacks.
        let label = match label.to_ascii_lowercase().as_str() {
            "cp932" => "shift_jis".to_owned(),
            "cp936" => "gbk".to_owned(),
            "cp949" => "euc-kr".to_owned(),
            "cp950" => "big5".to_owned(),
            "macroman" | "mac-roman" | "mac_roman" => "macintosh".to_owned(),
            label => label.replace("latin-", "latin").replace("utf-16-", "utf-16"),
        };
        [label.replace('_', "-"), label]
            .iter()
            .find_map(|label| Encoding::for_label_no_replacement(label.as_bytes()))
            .map(Self)
            .ok_or("give a name such as windows-1252, latin2, shift_jis or utf-16le")
    }
}

/// What messages need to know of an input.
#[derive(Clone)]
pub(super) struct Origin {
    pub name: Arc<str>,
    /// The place among the inputs.
    number: u64,
    bad_records: Arc<BadRecords>,
}

impl Origin {
    /// Gives the error back, with its place, unless its record is to be skipped.
    #[cold]
    pub fn reject(&self, error: Error, line: u64) -> Result<()> {
        self.bad_records.handle(error.at(&self.name, line), (self.number << 40) + line)
    }
}

/// Bytes from an input, and the line on which they begin.
pub(super) struct Block {
    pub bytes: Vec<u8>,
    pub line: u64,
}

pub struct Input {
    pub(super) origin: Origin,
    pub(super) is_live: bool,
    /// Read, and not yet taken.
    pub(super) pending: Vec<u8>,
    /// The line on which `pending` begins.
    pub(super) line: u64,
    pub(super) ended: bool,
    /// A carriage return in files from old Macs.
    pub(super) newline: u8,
    pub(super) is_encoding_given: bool,
    bytes: Box<dyn Read + Send>,
}

impl Input {
    /// Opens a file, or standard input for `-`.
    pub fn open(path: &Path, encoding: Option<TextEncoding>) -> Result<Self> {
        // Decoding UTF-8 would hide the bytes that are not.
        let source = Source::open(path, encoding.map(|given| given.0).filter(|&given| given != UTF_8))?;
        let (name, is_live) = (source.name.clone(), source.is_live);
        Ok(Self { is_live, is_encoding_given: encoding.is_some(), ..Self::new(&name, source) })
    }

    /// Text in UTF-8. Messages call it `name`.
    pub fn new(name: &str, bytes: impl Read + Send + 'static) -> Self {
        Self {
            origin: Origin { name: name.into(), number: 0, bad_records: Arc::default() },
            is_live: false,
            pending: Vec::new(),
            line: 1,
            ended: false,
            newline: b'\n',
            is_encoding_given: false,
            bytes: Box::new(bytes),
        }
    }

    pub(super) fn numbered(self, number: u64, bad_records: Arc<BadRecords>) -> Self {
        Self { origin: Origin { number, bad_records, ..self.origin }, ..self }
    }

    /// Follows the encoding that the text itself declares, unless the user has named one.
    pub(super) fn declare(mut self, encoding: &'static Encoding) -> Self {
        // A declaration that could be read as ASCII is not in UTF-16, or not any more.
        if !self.is_encoding_given && encoding.output_encoding() != UTF_8 {
            let bytes = Cursor::new(std::mem::take(&mut self.pending)).chain(self.bytes);
            self.bytes = Box::new(DecodeReaderBytesBuilder::new().encoding(Some(encoding)).build(bytes));
            self.ended = false;
        }
        self
    }

    /// Adds to `pending` what has arrived, or returns false at the end.
    pub(super) fn fill(&mut self) -> Result<bool> {
        let known = self.pending.len();
        while !self.ended && self.pending.len() == known {
            self.pending.resize(known + READ_SIZE, 0);
            let result = self.bytes.read(&mut self.pending[known..]);
            self.pending.truncate(known + result.as_ref().map_or(0, |&count| count));
            match result {
                Ok(count) => self.ended = count == 0,
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(read_error(&error).in_file(&self.origin.name)),
            }
        }
        Ok(!self.ended)
    }

    /// Reads until `find` finds something in `pending`, which must not outgrow the longest row first.
    pub(super) fn fill_until<T>(&mut self, mut find: impl FnMut(&Self) -> Option<T>) -> Result<Option<T>> {
        let mut searched = 0;
        loop {
            let length = self.pending.len();
            // Searching a long row again after each read would take quadratic time.
            if length < 4 * READ_SIZE || length >= 2 * searched || length > LONGEST_LINE || self.ended {
                if let Some(found) = find(self) {
                    return Ok(Some(found));
                }
                searched = length;
            }
            if length > LONGEST_LINE {
                return Err(self.refusal(format_args!(
                    "the row or event is longer than the limit of {} MiB; look for a quote that is not closed",
                    LONGEST_LINE >> 20
                )));
            } else if self.ended {
                return Ok(None);
            }
            self.fill()?;
        }
    }

    /// The first `length` bytes of `pending`.
    pub(super) fn take(&mut self, length: usize) -> Block {
        let mut rest = Vec::with_capacity(self.pending.len() - length + READ_SIZE);
        rest.extend_from_slice(&self.pending[length..]);
        let mut bytes = std::mem::replace(&mut self.pending, rest);
        bytes.truncate(length);
        let (line, lines) = (self.line, memchr_iter(self.newline, &bytes).count() as u64);
        self.line += lines;
        progress::advance(lines);
        Block { bytes, line }
    }

    /// An error at the start of `pending`.
    pub(super) fn refusal(&self, message: impl std::fmt::Display) -> Error {
        Error::new(message).at(&self.origin.name, self.line)
    }
}

pub(super) const NOT_UTF_8: &str =
    "the text is not UTF-8; name its encoding with --encoding, such as --encoding windows-1252";

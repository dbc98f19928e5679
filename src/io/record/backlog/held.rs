//! How one sequence is stored while its label is unknown: as its output line, with a gap for the label.
//!
//! In `{"id":7,"seq":["a","b"]}` the *suffix* is all that follows the id. Logs repeat themselves, so each worker
//! interns suffixes, and stores for such a record only its id and the suffix's number. A line that ends in
//! a suffix which has been read before is not even parsed.

use std::ops::Range;

use super::verbatim::Verbatim;
use crate::error::Result;
use crate::io::record::chunk::{InputInfo, LineReader};
use crate::io::record::sequence::{Parsed, Text};
use crate::io::record::{Scratch, Sequence, SequenceWriter};
use crate::io::stream::piece::Piece;
use crate::io::stream::sink::Outlet;
use crate::symbol::{Interner, grown_to};

/// A worker interns the first suffixes that it meets, up to what stays in a core's cache. Past that,
/// looking one up is slower than parsing it.
const MAX_SUFFIX_BYTES: usize = 384 << 10;
const MAX_SUFFIXES: usize = UNSHARED as usize;
pub const UNSHARED: u16 = u16::MAX;

/// Stands before each record.
#[derive(Clone, Copy)]
pub struct RecordHeader {
    pub worker: u16,
    /// The number of the suffix that follows the stored bytes, or [`UNSHARED`].
    pub suffix: u16,
    pub key: u32,
    /// The place of the label in the suffix, or in the record if that is stored whole.
    pub gap: u32,
    pub length: u32,
}

impl RecordHeader {
    pub const SIZE: usize = 16;

    #[inline]
    pub fn read(bytes: &[u8]) -> Self {
        let (words, _) = bytes[..Self::SIZE].as_chunks();
        let word = |index: usize| u32::from_ne_bytes(words[index]);
        Self {
            worker: (word(0) >> 16) as u16,
            suffix: word(0) as u16,
            key: word(1),
            gap: word(2),
            length: word(3),
        }
    }

    #[inline]
    fn bytes(self) -> [u8; Self::SIZE] {
        let words = [u32::from(self.worker) << 16 | u32::from(self.suffix), self.key, self.gap, self.length];
        words.map(u32::to_ne_bytes).as_flattened().try_into().expect("the header has four words")
    }

    /// The size of the header and its record together.
    #[inline]
    pub fn extent(self) -> usize {
        Self::SIZE + self.length as usize
    }
}

#[derive(Default)]
pub struct Suffixes {
    texts: Interner<Vec<u8>>,
    bytes: usize,
    /// Rises with each lookup that succeeds. Below zero, only a sample of the records is looked up.
    credit: i32,
    passed: u32,
}

impl Suffixes {
    #[inline]
    pub fn get(&self, suffix: u16) -> &[u8] {
        self.texts.get(suffix.into())
    }

    /// The number of a suffix, which is interned if there is room, or else [`UNSHARED`].
    #[inline]
    fn share(&mut self, suffix: &[u8]) -> u16 {
        const MAX_CREDIT: i32 = 256;
        /// A success saves about as much time as this many lookups take.
        const REWARD: i32 = 3;
        const SAMPLE: u32 = 32;
        let known = self.texts.len();
        if known < MAX_SUFFIXES && self.bytes + suffix.len() <= MAX_SUFFIX_BYTES {
            let id = self.texts.intern(suffix);
            self.bytes += if self.texts.len() > known { suffix.len() } else { 0 };
            return id as u16;
        }
        self.passed = (self.passed + 1) % SAMPLE;
        if self.credit < 0 && self.passed > 0 {
            return UNSHARED;
        }
        let id = self.texts.id(suffix);
        self.credit = (self.credit + if id.is_some() { REWARD } else { -1 }).clamp(-MAX_CREDIT, MAX_CREDIT);
        id.map_or(UNSHARED, |id| id as u16)
    }
}

/// What the first line with a suffix has shown, and how many later ones went unparsed.
#[derive(Clone, Copy)]
struct Known {
    key: u32,
    gap: u32,
    repeats: u64,
}

/// One worker's share of a backlog.
#[derive(Default)]
pub struct Holder<S> {
    worker: u16,
    pub state: S,
    pub suffixes: Suffixes,
    known: Vec<Option<Known>>,
    scratch: Scratch,
    line: Vec<u8>,
}

impl<S: Default> Holder<S> {
    pub fn new(worker: usize) -> Self {
        Self { worker: worker as u16, ..Self::default() }
    }

    /// Gives `key` one counted sequence for all the unparsed lines with a suffix. `input` had such lines.
    pub fn add_repeats(
        &mut self,
        input: &InputInfo,
        writer: &SequenceWriter,
        key: impl Fn(&mut S, &Sequence) -> Result<u32>,
    ) -> Result<()> {
        for (suffix, known) in self.suffixes.texts.iter().zip(&self.known) {
            if let Some(Known { repeats: count @ 1.., .. }) = *known {
                let line = [writer.before_id(), b"0", suffix].concat();
                let line = str::from_utf8(&line).expect("the suffix was read as text");
                let parsed = &mut Parsed::default();
                key(
                    &mut self.state,
                    &Sequence { count: Some(count), ..input.sequence(line.into(), 0, parsed)? },
                )?;
            }
        }
        Ok(())
    }
}

/// A holder at work on one chunk.
pub struct Holding<'a, 'o, S, K> {
    pub holder: &'a mut Holder<S>,
    pub writer: &'a SequenceWriter,
    /// `None` if the lines of this chunk cannot be copied.
    pub verbatim: Option<Verbatim<'a>>,
    pub key: &'a K,
    pub out: &'a mut Outlet<'o>,
}

/// A line that begins with its id as that is written.
pub struct Split {
    id: Range<usize>,
    suffix: u16,
}

impl<S, K: Fn(&mut S, &Sequence) -> Result<u32>> LineReader for Holding<'_, '_, S, K> {
    type Note = Option<Split>;

    #[inline(always)]
    fn glance(&mut self, text: Text) -> Result<Option<Self::Note>> {
        let Some(id) = self.verbatim.and_then(|verbatim| verbatim.id(text)) else { return Ok(Some(None)) };
        let Holder { worker, suffixes, known, .. } = self.holder;
        let suffix = suffixes.share(&text.line.as_bytes()[id.end..]);
        let Some(Some(Known { key, gap, repeats })) = known.get_mut(usize::from(suffix)) else {
            return Ok(Some(Some(Split { id, suffix })));
        };
        *repeats += 1;
        let header = RecordHeader { worker: *worker, suffix, key: *key, gap: *gap, length: id.len() as u32 };
        store(header, &text.padded[id.start..], self.out).map(|()| None)
    }

    #[inline(always)]
    fn read(&mut self, text: Text, split: Self::Note, sequence: &Sequence) -> Result<()> {
        let copied = split.zip(self.verbatim).and_then(|(Split { id, suffix }, verbatim)| {
            Some((verbatim.gap(sequence, &text.line.as_bytes()[id.end..])?, id, suffix))
        });
        let Some((gap, id, suffix)) = copied else { return self.encode(sequence) };
        let key = (self.key)(&mut self.holder.state, sequence)?;
        if suffix != UNSHARED && sequence.count.is_none() {
            *grown_to(&mut self.holder.known, suffix.into()) =
                Some(Known { key, gap: gap as u32, repeats: 0 });
        }
        let header = header(self.holder.worker, key, suffix, id.len(), gap, text.line.len() - id.end);
        store(header, &text.padded[id.start..], self.out)
    }
}

impl<S, K: Fn(&mut S, &Sequence) -> Result<u32>> Holding<'_, '_, S, K> {
    #[inline(never)]
    fn encode(&mut self, sequence: &Sequence) -> Result<()> {
        let Holder { worker, state, suffixes, scratch, line, .. } = self.holder;
        let (frame, mut gap) = (self.writer.frame(sequence, scratch)?, 0);
        line.clear();
        frame.write_around(std::slice::from_ref(&(0..sequence.symbols.len())), line, |line| {
            gap = line.len();
            Ok(())
        })?;
        line.pop();
        let id = frame.id();
        let (key, suffix) = ((self.key)(state, sequence)?, suffixes.share(&line[id.end..]));
        store(
            header(*worker, key, suffix, id.len(), gap - id.end, line.len() - id.end),
            &line[id.start..],
            self.out,
        )
    }
}

/// `gap` is counted from the start of the suffix.
#[inline(always)]
fn header(
    worker: u16,
    key: u32,
    suffix: u16,
    id_length: usize,
    gap: usize,
    suffix_length: usize,
) -> RecordHeader {
    let (gap, length) =
        if suffix == UNSHARED { (id_length + gap, id_length + suffix_length) } else { (gap, id_length) };
    let length = u32::try_from(length).expect("the limit on lines keeps a record under 4 GiB");
    RecordHeader { worker, suffix, key, gap: gap as u32, length }
}

/// `line` begins with the id.
#[inline(always)]
fn store(header: RecordHeader, line: &[u8], out: &mut Outlet) -> Result<()> {
    out.bytes.extend_from_slice(&header.bytes());
    Piece { padded: line, length: header.length as usize }.append_to(&mut out.bytes);
    out.end_record()
}

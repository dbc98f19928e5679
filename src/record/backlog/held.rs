//! One sequence as it is held back: the line that will be written, with a gap for the label.
//!
//! Logs repeat themselves, so what follows the id is stored once for all the records that share it.

use crate::error::Result;
use crate::record::{Scratch, Sequence, SequenceWriter};
use crate::symbol::Interner;

/// What each worker keeps of shared endings: the first that it meets, until they fill the cache.
const ENDINGS_BYTES: usize = 2 << 20;
const MOST_ENDINGS: usize = 1 << 15;
pub const UNSHARED: u16 = u16::MAX;

pub type Endings = Interner<Vec<u8>>;

/// Stands before each record.
#[derive(Clone, Copy)]
pub struct Tag {
    pub worker: u16,
    /// One of the worker's endings, which follows the bytes that are stored here.
    pub ending: u16,
    pub key: u32,
    /// The place of the label in the ending, or in the record if that is stored whole.
    pub gap: u32,
    length: u32,
}

impl Tag {
    pub const SIZE: usize = 16;

    #[inline]
    pub fn read(bytes: &[u8]) -> Self {
        let (words, _) = bytes[..Self::SIZE].as_chunks();
        let word = |index: usize| u32::from_ne_bytes(words[index]);
        Self {
            worker: (word(0) >> 16) as u16,
            ending: word(0) as u16,
            key: word(1),
            gap: word(2),
            length: word(3),
        }
    }

    #[inline]
    fn write(self, bytes: &mut [u8]) {
        let first = u32::from(self.worker) << 16 | u32::from(self.ending);
        for (place, word) in
            bytes[..Self::SIZE].chunks_exact_mut(4).zip([first, self.key, self.gap, self.length])
        {
            place.copy_from_slice(&word.to_ne_bytes());
        }
    }

    /// Of the tag and its record together.
    #[inline]
    pub fn extent(self) -> usize {
        Self::SIZE + self.length as usize
    }
}

/// One worker's part in holding sequences back.
#[derive(Default)]
pub struct Holder {
    worker: u16,
    scratch: Scratch,
    pub endings: Endings,
    endings_bytes: usize,
}

impl Holder {
    pub fn new(worker: usize) -> Self {
        Self { worker: worker as u16, ..Self::default() }
    }

    #[inline]
    pub fn hold(
        &mut self,
        writer: &SequenceWriter,
        sequence: &Sequence,
        key: impl FnOnce(Option<u32>) -> Result<u32>,
        out: &mut Vec<u8>,
    ) -> Result<()> {
        out.extend_from_slice(&[0; Tag::SIZE]);
        let start = out.len();
        let parts = writer.verbatim_json(sequence);
        let (ending, gap) = match parts.and_then(|(head, rest)| Some((head, rest, self.endings.id(rest)?))) {
            // What reads like an ending that was written before is that ending.
            Some((head, rest, ending)) => {
                out.extend_from_slice(head);
                (ending as u16, rest.len() - "}".len())
            }
            None => self.write_anew(writer, sequence, parts.is_none(), out)?,
        };
        let key = key((ending != UNSHARED).then_some(ending.into()))?;
        let length = u32::try_from(out.len() - start).expect("the limit on lines keeps a record under 4 GiB");
        Tag { worker: self.worker, ending, key, gap: gap as u32, length }
            .write(&mut out[start - Tag::SIZE..]);
        Ok(())
    }

    /// Returns the ending and the gap.
    #[inline]
    fn write_anew(
        &mut self,
        writer: &SequenceWriter,
        sequence: &Sequence,
        may_be_known: bool,
        out: &mut Vec<u8>,
    ) -> Result<(u16, usize)> {
        let frame = writer.frame(sequence, &mut self.scratch)?;
        let (start, head, mut gap) = (out.len(), frame.head_length(), 0);
        frame.write_around(std::slice::from_ref(&(0..sequence.symbols.len())), out, |out| {
            gap = out.len() - start;
            Ok(())
        })?;
        out.pop();
        let ending = self.share(&out[start + head..], may_be_known);
        if ending == UNSHARED {
            return Ok((ending, gap));
        }
        out.truncate(start + head);
        Ok((ending, gap - head))
    }

    #[inline]
    fn share(&mut self, ending: &[u8], may_be_known: bool) -> u16 {
        let known = self.endings.len();
        if known == MOST_ENDINGS || self.endings_bytes + ending.len() > ENDINGS_BYTES {
            return may_be_known.then(|| self.endings.id(ending)).flatten().map_or(UNSHARED, |id| id as u16);
        }
        let id = self.endings.intern(ending);
        self.endings_bytes += if self.endings.len() > known { ending.len() } else { 0 };
        id as u16
    }
}

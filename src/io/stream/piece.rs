//! Short pieces of output. Copying too many bytes and taking some back is quicker than a call to `memcpy`.

use std::convert::Infallible;

/// The bytes that one short copy moves.
pub const SHORT_COPY: usize = 32;

/// The first `length` bytes of `padded`.
#[derive(Clone, Copy)]
pub struct Piece<'a> {
    pub padded: &'a [u8],
    pub length: usize,
}

impl Piece<'_> {
    #[inline(always)]
    pub fn append_to(self, out: &mut Vec<u8>) {
        match self.padded.first_chunk::<SHORT_COPY>() {
            Some(start) if self.length <= SHORT_COPY => {
                let end = out.len() + self.length;
                out.extend_from_slice(start);
                out.truncate(end);
            }
            _ => out.extend_from_slice(&self.padded[..self.length]),
        }
    }

    /// Returns the room that is left. There must be [`SHORT_COPY`] bytes to spare.
    #[inline(always)]
    pub fn write_to(self, room: &mut [u8]) -> &mut [u8] {
        match self.padded.first_chunk::<SHORT_COPY>() {
            Some(start) if self.length <= SHORT_COPY => room[..SHORT_COPY].copy_from_slice(start),
            _ => room[..self.length].copy_from_slice(&self.padded[..self.length]),
        }
        &mut room[self.length..]
    }
}

/// Pieces that are encoded once and written often.
pub struct Pieces {
    /// Ends in padding.
    bytes: Vec<u8>,
    bounds: Vec<usize>,
}

impl Pieces {
    /// `write` appends the bytes of one item.
    pub fn new<T>(items: impl IntoIterator<Item = T>, mut write: impl FnMut(T, &mut Vec<u8>)) -> Self {
        let Ok(pieces) = Self::try_new(items, |item, bytes| {
            write(item, bytes);
            Ok::<_, Infallible>(())
        });
        pieces
    }

    pub fn try_new<T, E>(
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(T, &mut Vec<u8>) -> Result<(), E>,
    ) -> Result<Self, E> {
        let (mut bytes, mut bounds) = (Vec::new(), vec![0]);
        for item in items {
            write(item, &mut bytes)?;
            bounds.push(bytes.len());
        }
        bytes.extend_from_slice(&[0; SHORT_COPY]);
        Ok(Self { bytes, bounds })
    }

    #[inline]
    pub fn count(&self) -> usize {
        self.bounds.len() - 1
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> Piece<'_> {
        let start = self.bounds[index];
        Piece { padded: &self.bytes[start..], length: self.bounds[index + 1] - start }
    }
}

impl<'a, T: AsRef<[u8]> + ?Sized> From<&'a T> for Piece<'a> {
    #[inline(always)]
    fn from(bytes: &'a T) -> Self {
        Self { padded: bytes.as_ref(), length: bytes.as_ref().len() }
    }
}

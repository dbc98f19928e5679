//! Which quotes enclose a field, and which are data.

use memchr::{memchr, memchr2, memchr2_iter, memrchr};

use super::{Dialect, Quoting};
use crate::io::stream::lines::BYTE_ORDER_MARK;
use crate::io::stream::marks::{any_of, places};

pub enum Quote {
    Data,
    /// It opens a field, and this is the place of the quote that closes it.
    Closed {
        at: usize,
        has_doubled: bool,
    },
    /// It opens a field, but the quote that would close it stands in the middle of something.
    Broken,
    /// Only more bytes can tell.
    Unfinished,
}

impl Dialect {
    /// What the quote at `open` is, given that it is not inside a quoted field.
    #[inline]
    pub(super) fn quote(self, bytes: &[u8], open: usize, is_whole: bool) -> Quote {
        if self.quoting == Quoting::Never || !self.starts_field(&bytes[..open]) {
            return Quote::Data;
        }
        let is_strict = self.quoting == Quoting::Always;
        let unclosed = || if is_strict { Quote::Broken } else { Quote::Data };
        let (mut from, mut has_doubled, mut has_separator) = (open + 1, false, false);
        loop {
            // Stopping at a tab keeps two stray quotes from joining their rows.
            let stop = match (is_strict, has_separator) {
                (true, _) => b'"',
                (false, true) => self.newline,
                (false, false) => self.separator,
            };
            let Some(at) = find(b'"', stop, bytes, from) else {
                return if is_whole { unclosed() } else { Quote::Unfinished };
            };
            if bytes[at] == self.separator {
                match self.is_too_wide(bytes, open, is_whole) {
                    None => return Quote::Unfinished,
                    Some(false) => return Quote::Data,
                    Some(true) => (from, has_separator) = (at + 1, true),
                }
                continue;
            } else if bytes[at] != b'"' {
                return Quote::Data;
            } else if bytes.get(at + 1) == Some(&b'"') {
                (from, has_doubled) = (at + 2, true);
                continue;
            }
            let is_needed =
                || has_doubled || has_separator || bytes[open..at].iter().any(|byte| b",\n\r".contains(byte));
            return match bytes[at + 1..].iter().find(|&&byte| !self.is_padding(byte)) {
                None if !is_whole => Quote::Unfinished,
                Some(&next) if !self.ends_field(next) => unclosed(),
                _ if is_strict || is_needed() => Quote::Closed { at, has_doubled },
                _ => Quote::Data,
            };
        }
    }

    /// Whether the line around a place has more separators than the header. `None` if only more bytes can tell.
    #[cold]
    fn is_too_wide(self, bytes: &[u8], at: usize, is_whole: bool) -> Option<bool> {
        let Quoting::WhereNeeded { separators } = self.quoting else { return Some(false) };
        let (before, after) = bytes.split_at(at);
        let marks = |bytes| memchr2_iter(self.separator, self.newline, bytes);
        let backwards = marks(before).rev().take_while(|&at| before[at] == self.separator);
        let forwards = marks(after).take_while(|&at| after[at] == self.separator);
        let is_too_wide = backwards.chain(forwards).nth(separators).is_some();
        (is_too_wide || is_whole || after.contains(&self.newline)).then_some(is_too_wide)
    }

    /// Where the last row ends that more bytes cannot change.
    pub fn last_row_end(self, bytes: &[u8]) -> usize {
        // Most rows end outside quotes, so ends are looked for once, backwards, between the quoted fields.
        let (mut fields, mut from, mut end) = (Vec::new(), 0, bytes.len());
        while let Some(open) = find(b'"', b'"', bytes, from).filter(|_| self.quoting != Quoting::Never) {
            from = match self.quote(bytes, open, false) {
                Quote::Closed { at, .. } => {
                    fields.push((open as u32, at as u32));
                    at + 1
                }
                Quote::Data | Quote::Broken => open + 1,
                Quote::Unfinished => {
                    end = open;
                    break;
                }
            };
        }
        for (open, close) in fields.into_iter().rev().chain([(0, 0)]) {
            if let Some(last) = memrchr(self.newline, &bytes[close as usize..end]) {
                return close as usize + last + 1;
            }
            end = open as usize;
        }
        0
    }

    #[inline]
    fn starts_field(self, before: &[u8]) -> bool {
        let Some(last) = before.iter().rposition(|&byte| !self.is_padding(byte)) else { return true };
        self.ends_field(before[last])
            || (before[..=last].strip_suffix(BYTE_ORDER_MARK))
                .is_some_and(|before| before.last().is_none_or(|&byte| byte == self.newline))
    }

    #[inline]
    fn ends_field(self, byte: u8) -> bool {
        byte == self.separator || byte == self.newline
    }

    #[inline]
    fn is_padding(self, byte: u8) -> bool {
        byte.is_ascii_whitespace() && !self.ends_field(byte)
    }
}

/// Where every field is quoted the next quote is near, and a call to `memchr` costs more than the search.
#[inline]
fn find(one: u8, other: u8, bytes: &[u8], from: usize) -> Option<usize> {
    let rest = &bytes[from..];
    let near = rest.first_chunk::<32>().map_or(0, |lanes| places(lanes, any_of([one, other])));
    let found = match near {
        0 if one == other => memchr(one, rest)?,
        0 => memchr2(one, other, rest)?,
        _ => near.trailing_zeros() as usize,
    };
    Some(from + found)
}

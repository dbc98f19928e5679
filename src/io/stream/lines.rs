//! Splitting a block into lines.

use std::ops::Range;

use super::marks::{Marks, any_of};

pub const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// Where a line lies in its block, without its ending.
#[derive(Clone, Copy)]
pub struct Line {
    pub number: u64,
    start: u32,
    end: u32,
}

impl Line {
    #[inline]
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// The lines that are not blank. `first` is the number of the line on which `bytes` begin.
#[inline]
pub fn lines(bytes: &[u8], newline: u8, first: u64) -> impl Iterator<Item = Line> {
    let (mut ends, mut next_start, mut number) = (Marks::new(bytes, 0, any_of([newline])), 0, first);
    std::iter::from_fn(
        #[inline(always)]
        move || {
            while next_start < bytes.len() {
                let mut end = ends.next_place();
                let mut start = std::mem::replace(&mut next_start, end + 1);
                number += 1;
                while end > start && bytes[end - 1] == b'\r' {
                    end -= 1;
                }
                start += bom_length(&bytes[start..end]);
                if bytes[start..end].iter().any(|&byte| byte != b' ' && byte != b'\t') {
                    return Some(Line { number: number - 1, start: start as u32, end: end as u32 });
                }
            }
            None
        },
    )
}

/// Any line may begin with a byte-order mark, since `cat` keeps those of the files that it joins.
#[inline]
pub fn bom_length(line: &[u8]) -> usize {
    if line.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 }
}

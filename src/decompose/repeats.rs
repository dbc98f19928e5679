//! Back-to-back repeats of a few symbols.

use std::ops::Range;

use crate::error::Result;

struct Repeat {
    start: usize,
    unit: usize,
    copies: usize,
}

impl Repeat {
    fn first_copy(&self) -> Range<usize> {
        self.start..self.start + self.unit
    }

    fn end(&self) -> usize {
        self.start + self.unit * self.copies
    }
}

/// Covers the sequence from left to right. At each place it takes the repeat that reaches furthest,
/// with the shortest unit on a tie, or else one copy of one symbol.
fn repeats(
    length: usize,
    longest_unit: usize,
    same: &impl Fn(usize, usize) -> bool,
) -> impl Iterator<Item = Repeat> {
    let repeat_at = move |start: usize| {
        let mut best = Repeat { start, unit: 1, copies: 1 };
        for unit in 1..=longest_unit.min((length - start) / 2) {
            let matching = (start + unit..length).take_while(|&place| same(place, place - unit)).count();
            if matching >= unit {
                let repeat = Repeat { start, unit, copies: 1 + matching / unit };
                if repeat.end() > best.end() {
                    best = repeat;
                }
            }
        }
        best
    };
    let from = move |start| (start < length).then(|| repeat_at(start));
    std::iter::successors(from(0), move |repeat| from(repeat.end()))
}

/// Each copy of each repeat, and what lies between repeats in pieces of at most `most` symbols.
pub fn patterns(
    length: usize,
    most: usize,
    same: &impl Fn(usize, usize) -> bool,
    mut emit: impl FnMut(Range<usize>) -> Result<()>,
) -> Result<()> {
    let mut pending = 0;
    for repeat in repeats(length, most, same) {
        if pending < repeat.start && (repeat.copies > 1 || repeat.start - pending == most) {
            emit(pending..repeat.start)?;
            pending = repeat.start;
        }
        if repeat.copies > 1 {
            (repeat.start..repeat.end())
                .step_by(repeat.unit)
                .try_for_each(|start| emit(start..start + repeat.unit))?;
            pending = repeat.end();
        }
    }
    if pending < length { emit(pending..length) } else { Ok(()) }
}

/// The runs that are left when each repeat keeps its first copy.
pub fn collapse(
    length: usize,
    longest_unit: usize,
    same: &impl Fn(usize, usize) -> bool,
) -> Vec<Range<usize>> {
    let mut kept: Vec<Range<usize>> = Vec::new();
    for copy in repeats(length, longest_unit, same).map(|repeat| repeat.first_copy()) {
        match kept.last_mut() {
            Some(last) if last.end == copy.start => last.end = copy.end,
            _ => kept.push(copy),
        }
    }
    kept
}

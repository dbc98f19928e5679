//! Near misses: sequences one edit away from those of the sample, which stand in for bad ones.

use fastrand::Rng;
use hashbrown::HashSet;

use crate::grammar::learn::sample::Sample;
use crate::symbol::{Runs, SymbolId};

/// A small sample has few near misses, so drawing more would only repeat them. A sequence that is
/// seen often, up to a point, deserves a closer look.
const DRAWS_PER_SYMBOL: usize = 30;
const MOST_COPIES: u64 = 8;
/// Fewer are drawn if the sequences are longer than this.
const SYMBOLS_PER_DRAW: usize = 24;
/// An edit may give a sequence of the sample. Another is then tried.
const ATTEMPTS: usize = 8;

/// Draws up to `most` sequences by their counts, and adds, drops, replaces or moves one symbol in each.
/// Now and then it cuts one short instead, drops or repeats a stretch, or gives it the ending of another.
pub fn near_misses(sample: &Sample, most: usize) -> Sample {
    let mut sum = 0;
    let ends: Vec<u64> = sample.counts.iter().map(|count| (sum += count, sum).1).collect();
    let draw = |random: &mut Rng| {
        let ticket = random.u64(..sum);
        &sample.sequences[ends.partition_point(|&end| end <= ticket) as u32]
    };
    let known: HashSet<&[SymbolId]> = sample.sequences.iter().collect();
    let (mut random, mut miss) = (Rng::with_seed(1), Vec::new());
    let (mut distinct, mut misses) =
        (Runs::default(), Sample { symbols: sample.symbols, ..Sample::default() });
    let mut allowance = most * SYMBOLS_PER_DRAW;
    let length: usize = sample.iter().map(|(one, count)| one.len() * count.min(MOST_COPIES) as usize).sum();
    for _ in 0..most.min(DRAWS_PER_SYMBOL * length) {
        let source = draw(&mut random);
        let is_found = (0..ATTEMPTS).any(|_| {
            source.clone_into(&mut miss);
            edit(&mut miss, draw(&mut random), &mut random).is_some() && !known.contains(&miss[..])
        });
        if is_found {
            match misses.counts.get_mut(distinct.intern(&miss) as usize) {
                Some(count) => *count += 1,
                None => misses.push(miss.iter().copied(), 1),
            }
        }
        let Some(left) = allowance.checked_sub(source.len()) else { break };
        allowance = left;
    }
    misses
}

/// `None` if the edit that was drawn does not fit the place that was drawn.
fn edit(sequence: &mut Vec<SymbolId>, donor: &[SymbolId], random: &mut Rng) -> Option<()> {
    let length = sequence.len();
    let place = random.u32(..=length as u32) as usize;
    let stretch = place..place + usize::from(random.u8(2..=3));
    let gift = &donor[random.u32(..donor.len().max(1) as u32) as usize..];
    // Without the longer edits, little would speak against `a (a a)*` in place of `a a a`,
    // or against `(a|b) c (x|y)` in place of `a c x | b c y`.
    match random.u8(..24) {
        0..5 => sequence.insert(place, *gift.first()?),
        5..10 if place < length => drop(sequence.remove(place)),
        10..15 if place < length => sequence[place] = *gift.first()?,
        15..20 if place + 1 < length => sequence.swap(place, place + 1),
        20 => sequence.truncate(place),
        21 if stretch.end <= length => drop(sequence.drain(stretch)),
        22 if stretch.end <= length => drop(sequence.splice(place..place, sequence[stretch].to_vec())),
        23 if place < length => {
            let alike = gift.iter().position(|&symbol| symbol == sequence[place])?;
            sequence.splice(place.., gift[alike..].iter().copied());
        }
        _ => return None,
    }
    Some(())
}

//! Near misses: sequences one edit away from those of the sample, which stand in for bad ones.

use fastrand::Rng;
use hashbrown::HashSet;

use crate::grammar::learn::sample::Sample;
use crate::symbol::{Runs, SymbolId};

/// A small sample has few near misses, so drawing more would only repeat them.
const DRAWS_PER_SYMBOL: usize = 30;
const SYMBOLS_PER_DRAW: usize = 24;
/// An edit may give a sequence of the sample. Another is then tried.
const ATTEMPTS: usize = 8;

/// Draws up to `most` sequences by their counts, and adds, drops, replaces or moves one symbol in each.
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
    for _ in 0..most.min(DRAWS_PER_SYMBOL * sample.sequences.items().len()) {
        let source = draw(&mut random);
        let is_found = (0..ATTEMPTS).any(|_| {
            source.clone_into(&mut miss);
            let donor = draw(&mut random);
            let symbol = donor.get(random.u32(..donor.len().max(1) as u32) as usize);
            symbol.is_some_and(|&symbol| edit(&mut miss, symbol, &mut random)) && !known.contains(&miss[..])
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

fn edit(sequence: &mut Vec<SymbolId>, symbol: SymbolId, random: &mut Rng) -> bool {
    let place = random.u32(..=sequence.len() as u32) as usize;
    match random.u8(..4) {
        0 => sequence.insert(place, symbol),
        1 if place < sequence.len() => drop(sequence.remove(place)),
        2 if place < sequence.len() => sequence[place] = symbol,
        3 if place + 1 < sequence.len() => sequence.swap(place, place + 1),
        _ => return false,
    }
    true
}

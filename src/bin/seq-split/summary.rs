//! One record for each group.

use std::cmp::Reverse;

use hashbrown::HashMap;
use seqgram::Result;
use seqgram::record::{Format, Reader, Value, write_records};
use seqgram::split::Tally;
use seqgram::stream::sink::Discard;
use seqgram::symbol::Alphabet;

use crate::Rule;

/// How often each text occurs with each slot of a tally.
#[derive(Default)]
struct Texts {
    alphabet: Alphabet,
    counts: HashMap<(u32, u32), u64>,
}

impl Texts {
    /// No sum is larger than the slot's size, which the tally has checked.
    fn add(&mut self, slot: u32, text: &str, copies: u64) {
        *self.counts.entry((slot, self.alphabet.intern(text))).or_default() += copies;
    }

    /// The distinct texts of each group, with their counts, in bytewise order.
    fn by_group(parts: Vec<Self>, places: &[Vec<u32>], groups: usize) -> (Alphabet, Vec<Vec<(u32, u64)>>) {
        let (alphabets, counts): (_, Vec<_>) =
            parts.into_iter().map(|part| (part.alphabet, part.counts)).unzip();
        let (alphabet, numbers) = Alphabet::union(alphabets);
        let mut texts = vec![Vec::new(); groups];
        for ((counts, numbers), places) in counts.into_iter().zip(numbers).zip(places) {
            for ((slot, text), count) in counts {
                if let Some(texts) = texts.get_mut(places[slot as usize] as usize) {
                    texts.push((numbers[text as usize], count));
                }
            }
        }
        for texts in &mut texts {
            texts.sort_unstable();
            let sum = |same: &[(u32, u64)]| (same[0].0, same.iter().map(|(_, count)| count).sum());
            *texts = texts.chunk_by(|a, b| a.0 == b.0).map(sum).collect();
        }
        (alphabet, texts)
    }
}

pub fn write(reader: Reader, rule: &Rule, format: Format) -> Result<()> {
    let start = |_| (Tally::default(), Texts::default(), Texts::default());
    let parts = reader.map_sequences(&mut Discard, start, |(tally, ids, firsts), sequence, _| {
        let slot = rule.count(tally, sequence)?;
        ids.add(slot, &sequence.id.text().unwrap_or_default(), sequence.copies());
        if let Some(first) = sequence.symbols.first() {
            firsts.add(slot, first, sequence.copies());
        }
        Ok(())
    })?;
    let (tallies, ids, firsts): (Vec<_>, Vec<_>, Vec<_>) = parts.into_iter().collect();
    let grouping = rule.group(tallies)?;
    let (_, ids) = Texts::by_group(ids, &grouping.places, grouping.groups.len());
    let (symbols, firsts) = Texts::by_group(firsts, &grouping.places, grouping.groups.len());
    write_records(format, &["group", "size", "ids", "first"], |out| {
        for ((group, ids), mut firsts) in grouping.groups.iter().zip(ids).zip(firsts) {
            firsts.sort_by_key(|&(_, count)| Reverse(count));
            let firsts: Vec<&str> = firsts.iter().map(|&(symbol, _)| symbols.get(symbol)).collect();
            let (size, ids) = (Value::Count(group.size), Value::Count(ids.len() as u64));
            out.write(&[Value::Text(&group.name), size, ids, Value::List(&firsts)])?;
        }
        Ok(())
    })
}

//! Any text as a grammar.

#![no_main]

use seqgram::grammar::{Grammar, Matcher};
use seqgram::symbol::Alphabet;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut alphabet = Alphabet::default();
    let Ok(grammar) = Grammar::parse(text, &mut alphabet) else { return };
    let printed = grammar.text(&alphabet);
    let again = Grammar::parse(&printed, &mut alphabet).expect("what is printed parses");
    assert_eq!(again.size(), grammar.size());

    let (Ok(one), Ok(other)) = (Matcher::new(&[grammar]), Matcher::new(&[again])) else { return };
    let (mut one, mut other) = (one.scanner(), other.scanner());
    let symbols: Vec<u32> = text.bytes().map(|byte| u32::from(byte) % (alphabet.len() as u32 + 1)).collect();
    for length in 0..symbols.len().min(8) {
        assert_eq!(one.cost(&symbols[..length]).is_ok(), other.cost(&symbols[..length]).is_ok());
    }
});

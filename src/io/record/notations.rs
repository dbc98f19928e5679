//! Lines of words in which some words are not symbols, and the commands that read them.

/// What a line shows its file to be, and what to do. `previous` is the line before it.
pub fn marked_words(previous: &str, line: &str) -> Option<(&'static str, &'static str)> {
    let [previous, words] = [previous, line].map(|line| line.split_whitespace().collect::<Vec<_>>());
    let is_number = |word: &&str| word.parse::<u64>().is_ok();
    let has_length =
        matches!(&words[..], ["0" | "1" | "-1", length, symbols @ ..] if length.parse() == Ok(symbols.len()));
    if words.ends_with(&["-1", "-2"]) || words == ["@CONVERTED_FROM_TEXT"] {
        Some((
            "this looks like SPMF, where -1 and -2 end itemsets and sequences",
            "read its items with grep '^[0-9]' FILE | seq-import --from words | seq-map --drop -1 --drop -2",
        ))
    } else if has_length && previous.len() == 2 && previous.iter().all(is_number) {
        Some((
            "this looks like Abbadingo, where each line starts with a label and a length",
            "read its symbols with tail -n +2 FILE | cut -d ' ' -f 3- | seq-import --from words",
        ))
    } else if matches!(words[..], ["#", _, "sequence," | "sequences,", "of", "which", ..]) {
        Some((
            "these are rules as text",
            "only seq-match -f reads those. Give other tools what seq-infer writes without --to text",
        ))
    } else {
        None
    }
}

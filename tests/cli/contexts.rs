use crate::shell::{fields, jsonl, ok, random_sequences};

/// Each occurrence as symbol, left and right.
pub fn occurrences(sequence: &[String]) -> impl Iterator<Item = [Option<&String>; 3]> {
    (0..sequence.len()).map(|at| [at, at.wrapping_sub(1), at + 1].map(|place| sequence.get(place)))
}

pub fn spelled(context: [Option<&String>; 3]) -> String {
    context.map(|name| name.map_or("null", String::as_str)).join(" ")
}

#[test]
fn one_cell_for_each_occurrence() {
    let sequences = random_sequences(3, 300, 6, 5);
    let wanted: Vec<String> =
        sequences.iter().flat_map(|sequence| occurrences(sequence)).map(spelled).collect();
    assert_eq!(fields(&ok("seq-contexts", jsonl(&sequences)), "symbol left right"), wanted);
}

#[test]
fn a_count_is_carried_and_always_there_in_tsv() {
    let input = "[\"null\"]\n{\"seq\":[\"a\"],\"count\":3}\n";
    assert_eq!(
        ok("seq-contexts", input),
        "{\"symbol\":\"null\",\"left\":null,\"right\":null}\n{\"symbol\":\"a\",\"left\":null,\"right\":null,\"count\":3}\n"
    );
    assert_eq!(ok("seq-contexts --to tsv", input), "#symbol\tleft\tright\tcount\nnull\t\t\t1\na\t\t\t3\n");
}

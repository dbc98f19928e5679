use std::collections::BTreeMap;

use crate::contexts::{occurrences, spelled};
use crate::shell::{Shell, fields, jsonl, ok, random_sequences, refused, seqs};

fn naive(sequences: &[Vec<String>], least: usize) -> Vec<String> {
    let (mut cells, mut totals) = (BTreeMap::new(), BTreeMap::new());
    for context in sequences.iter().flat_map(|sequence| occurrences(sequence)) {
        *cells.entry(context).or_insert(0) += 1;
        *totals.entry(context[0]).or_insert(0) += 1;
    }
    cells.retain(|context, _| totals[&context[0]] >= least);
    cells.into_iter().map(|(context, count)| format!("{} {count}", spelled(context))).collect()
}

#[test]
fn every_route_gives_the_naive_matrix() {
    for (count, alphabet) in [(20, 50), (12_000, 12), (12_000, 3000)] {
        let sequences = random_sequences(4, count, alphabet, 8);
        let (shell, wanted) = (Shell::new(), naive(&sequences, 2));
        shell.ok("cat >in", jsonl(&sequences));
        for command in [
            "seq-matrix -j 3 in",
            "sort in | seq-contexts --to tsv | seq-matrix --to jsonl",
            "seq-decompose -s whole --count in | seq-matrix",
            "seq-matrix <(head -n 9 in | seq-matrix -m 1) <(tail -n +10 in | seq-matrix -m 1 --to tsv)",
        ] {
            assert_eq!(fields(&shell.ok(command, ""), "symbol left right count"), wanted, "{command}");
        }
    }
}

#[test]
fn counts_stay_right_when_evicted_cells_are_summed_on_the_way() {
    let command = "seq 1000000 | paste -s - >line; cat line{,,,,,} | seq-matrix -j 1 | cut -f 4 | uniq -c";
    assert_eq!(ok(command, "").split_whitespace().collect::<Vec<_>>(), ["1", "count", "1000000", "6"]);
}

#[test]
fn escapes_name_one_symbol() {
    assert_eq!(fields(&ok("seq-matrix", "[\"a\"]\n[\"\\u0061\"]\n"), "symbol count"), ["a 2"]);
}

#[test]
fn counts_past_32_bits_are_summed() {
    let counts = [u64::from(u32::MAX), 1, 1 << 40, 3 << 30, 3 << 30, 1 << 32];
    let input: String =
        counts.iter().map(|count| format!("{{\"seq\":[\"b\",\"a\"],\"count\":{count}}}\n")).collect();
    let sum = counts.iter().sum::<u64>().to_string();
    for command in ["seq-matrix", "seq-contexts | seq-matrix", "seq-contexts | sort | seq-matrix"] {
        assert_eq!(fields(&ok(command, &input), "count"), [&*sum; 2], "{command}");
    }
}

#[test]
fn counts_too_large_to_add_are_an_error() {
    let huge = format!("{{\"seq\":[\"a\"],\"count\":{}}}\n", u64::MAX);
    assert_eq!(fields(&ok("seq-matrix", &huge), "count"), [u64::MAX.to_string()]);
    for command in ["seq-matrix", "seq-contexts | seq-matrix", "seq-split", "seq-decompose --count"] {
        refused(command, huge.repeat(2), &["add up to more than"]);
    }
}

#[test]
fn a_stream_has_one_kind_of_record() {
    let cell = "{\"symbol\":\"a\",\"left\":null,\"right\":null}\n";
    refused("seq-matrix", format!("{cell}[\"a\"]\n"), &[":2: got sequences"]);
    refused("seq-matrix", format!("{cell}{{\"seq\":[]}}\n"), &[":2: got sequences"]);
    refused("seq-matrix", format!("[]\n{cell}"), &[":2: got cells"]);
    refused(
        "seq-matrix",
        format!("{cell}{{\"symbol\":null,\"left\":1,\"right\":2}}"),
        &[":2: symbol is empty"],
    );
}

#[test]
fn the_grid_accounts_for_every_count() {
    let table = ok("seq-matrix --to table", jsonl(&random_sequences(5, 200, 8, 6)));
    assert!(table.lines().next().unwrap().ends_with(" others"), "{table}");
    for row in table.lines().skip(1) {
        let counts: Vec<u64> = row.split_whitespace().filter_map(|cell| cell.parse().ok()).collect();
        assert_eq!(counts[0], counts[1..].iter().sum::<u64>(), "{row}");
    }
}

#[test]
fn matrix_market_names_its_rows_and_columns() {
    let wanted = "%%MatrixMarket matrix coordinate integer general\n%row \"a\"\n%row \"b\"\n\
                  %column [\"a\",null]\n%column [null,\"b\"]\n%column [null,\"c\"]\n2 3 3\n1 2 2\n1 3 1\n2 1 2\n";
    assert_eq!(ok("seq-matrix --to mtx", seqs(&["a b", "a b", "a c"])), wanted);
}

#[test]
fn only_the_rows_of_first_symbols_can_be_kept() {
    let output = ok("seq-matrix -m 1 --only-first", seqs(&["a b", "c a"]));
    assert_eq!(fields(&output, "symbol left"), ["a null", "a c", "c null"]);
}

#[test]
fn the_grid_tells_symbols_from_the_edges() {
    let table = ok("seq-matrix -m 1 --to table", seqs(&["^ a", "a"]));
    assert!(table.contains(r#""^" _ $"#) && table.contains(" ^ _ $"), "{table}");
}

#[test]
fn an_empty_matrix_is_a_valid_matrix_market_file() {
    assert_eq!(ok("seq-matrix --to mtx", ""), "%%MatrixMarket matrix coordinate integer general\n0 0 0\n");
}

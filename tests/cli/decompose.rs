use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use crate::shell::{fields, jsonl, ok, random_sequences, refused, seqs};

type Fragments = Vec<Vec<String>>;
type Definition = fn(&[String], usize) -> Fragments;

fn edges_and_windows(sequence: &[String], most: usize) -> Fragments {
    if sequence.len() <= most {
        return vec![sequence.to_vec()];
    }
    let prefixes = (1..=most).map(|size| &sequence[..size]);
    let suffixes = (1..=most).map(|size| &sequence[sequence.len() - size..]);
    prefixes.chain(suffixes).chain(sequence.windows(most)).map(<[_]>::to_vec).collect()
}

/// The sequence as units, each with its number of copies.
fn repeats(mut rest: &[String], most: usize) -> Vec<(&[String], usize)> {
    let mut found = Vec::new();
    while !rest.is_empty() {
        let copies =
            |size: usize| (size, rest.chunks(size).take_while(|copy| **copy == rest[..size]).count());
        let repeated = (1..=most.min(rest.len())).map(copies).filter(|&(_, copies)| copies > 1);
        let (size, copies) = repeated.min_by_key(|(size, copies)| Reverse(size * copies)).unwrap_or((1, 1));
        found.push((&rest[..size], copies));
        rest = &rest[size * copies..];
    }
    found
}

fn patterns(sequence: &[String], most: usize) -> Fragments {
    let mut fragments = if sequence.is_empty() { vec![Vec::new()] } else { Vec::new() };
    for stretch in repeats(sequence, most).chunk_by(|a, b| a.1 == 1 && b.1 == 1) {
        match stretch {
            [(unit, copies)] => fragments.extend(vec![unit.to_vec(); *copies]),
            _ => fragments.extend(
                stretch.chunks(most).map(|part| part.iter().map(|(unit, _)| unit[0].clone()).collect()),
            ),
        }
    }
    fragments
}

fn collapsed(sequence: &[String], most: usize) -> Fragments {
    vec![repeats(sequence, most).iter().flat_map(|(unit, _)| unit.to_vec()).collect()]
}

#[test]
fn strategies_agree_with_their_definitions_in_both_formats() {
    let sequences = random_sequences(6, 400, 3, 14);
    let definitions: [(&str, Definition); 3] =
        [("prefix,suffix,window", edges_and_windows), ("pattern", patterns), ("collapse", collapsed)];
    for (strategy, define) in definitions {
        for most in [1, 3, 5] {
            let with_id = |(id, sequence): (usize, &Vec<String>)| {
                define(sequence, most).into_iter().map(move |fragment| format!("{id} {}", fragment.join(" ")))
            };
            let wanted: Vec<String> = (1..).zip(&sequences).flat_map(with_id).collect();
            let cut = format!("seq-decompose -n {most} -s {strategy}");
            for command in [format!("seq-map --to tsv | {cut} | seq-map --to jsonl"), cut] {
                assert_eq!(fields(&ok(&command, jsonl(&sequences)), "id seq"), wanted, "{command}");
            }
        }
    }
}

#[test]
fn annotations_give_the_kind_and_the_start() {
    let output = ok("seq-decompose -n 2 -s suffix,ngram,suffix --annotate", seqs(&["a b c", "d", ""]));
    assert_eq!(
        fields(&output, "kind start seq"),
        [
            "suffix 3 c",
            "suffix 2 b c",
            "ngram 1 a",
            "ngram 1 a b",
            "ngram 2 b",
            "ngram 2 b c",
            "ngram 3 c",
            "whole 1 d",
            "ngram 1 d",
            "whole 1 "
        ]
    );
}

#[test]
fn fragments_keep_the_fields_of_their_source() {
    let output = ok("seq-decompose -n 1 -s window", r#"{"k":[1],"count":2,"seq":["a","b"],"id":"x"}"#);
    assert_eq!(fields(&output, "id seq k count"), ["x a 1 2", "x b 1 2"]);
}

#[test]
fn edges_are_marked_unless_the_data_has_the_marks() {
    assert_eq!(
        fields(&ok("seq-decompose -n 2 -s window --edges", seqs(&["a", ""])), "seq"),
        ["<s> a", "a </s>", "<s> </s>"]
    );
    refused("seq-decompose --edges", seqs(&["a", "a </s>"]), &[":2: ", "--edges"]);
}

#[test]
fn counts_and_supports_agree_with_a_naive_count() {
    let sequences = random_sequences(7, 500, 12, 9);
    let mut tallies: BTreeMap<Vec<String>, (usize, BTreeSet<usize>)> = BTreeMap::new();
    for (source, sequence) in sequences.iter().enumerate() {
        for fragment in edges_and_windows(sequence, 5) {
            let (count, sources) = tallies.entry(fragment).or_default();
            *count += 1;
            sources.insert(source);
        }
    }
    let mut rows: Vec<_> = tallies.into_iter().collect();
    rows.sort_by_key(|(_, (count, _))| Reverse(*count));
    for (option, least) in [("--count", 1), ("--min-coverage 0.01", 5)] {
        let kept = rows.iter().filter(|(_, (_, sources))| sources.len() >= least);
        let wanted: Vec<String> = (kept.zip(1..))
            .map(|((fragment, (count, sources)), id)| {
                format!("{id} {} {count} {}", fragment.join(" "), sources.len())
            })
            .collect();
        assert_eq!(
            fields(&ok(&format!("seq-decompose {option}"), jsonl(&sequences)), "id seq count support"),
            wanted
        );
    }
}

#[test]
fn coverage_is_compared_exactly() {
    let input = seqs(&["lock free"]).repeat(7) + &seqs(&["ping"]).repeat(43);
    assert_eq!(fields(&ok("seq-decompose --min-coverage 0.14", &input), "seq"), ["ping", "lock free"]);
    assert_eq!(fields(&ok("seq-decompose --min-coverage 0.140000000000000001", &input), "seq"), ["ping"]);
}

#[test]
fn counting_stays_within_groups_and_keeps_only_their_fields() {
    let input = r#"{"seq":["a"],"group":"g","k":1}
        {"seq":["a"],"group":"h","count":2}
        {"seq":["b"],"group":"h"}"#;
    assert_eq!(
        ok("seq-decompose --min-coverage 0.5 --to tsv", input),
        "#id\tgroup\tcount\tsupport\tseq\n1\th\t2\t2\ta\n2\tg\t1\t1\ta\n"
    );
}

#[test]
fn counts_are_the_same_for_any_threads_and_any_order_of_input() {
    let shell = crate::shell::Shell::new();
    shell.ok("seq-split >in", jsonl(&random_sequences(11, 12_000, 30, 20)));
    for options in ["--count", "-s ngram --min-coverage 0.01 --to tsv", "-s ngram,collapse --top 5"] {
        shell.same(
            &format!("seq-decompose {options} -j 1 in"),
            &format!("sort in | seq-decompose {options} -j 3"),
        );
    }
}

#[test]
fn a_symbol_that_tsv_cannot_hold_matters_only_if_it_is_written() {
    let input = r#"{"seq":["a\tb"],"group":""}
        {"seq":[],"group":"","count":2}"#;
    assert_eq!(
        ok("seq-decompose --min-coverage 0.5 --to tsv", input),
        "#id\tgroup\tcount\tsupport\tseq\n1\t\t2\t2\n"
    );
    refused("seq-decompose --count --to tsv >/dev/null", input, &["TSV cannot hold"]);
}

#[test]
fn the_top_fragment_is_an_idiom_and_not_just_frequent() {
    let mut sequences = random_sequences(8, 600, 3, 10);
    for sequence in sequences.iter_mut().step_by(6) {
        sequence.splice(sequence.len() / 2..sequence.len() / 2, ["with".to_owned(), "open".to_owned()]);
    }
    assert_eq!(
        fields(&ok("seq-decompose -s ngram --top 1", jsonl(&sequences)), "seq support"),
        ["with open 100"]
    );
    let grouped = ok("seq-split | seq-decompose -s collapse --top 2", jsonl(&sequences));
    assert_eq!(fields(&grouped, "group")[..5], ["__empty__", "s0", "s0", "s1", "s1"]);
}

#[test]
fn bad_options_are_named() {
    refused("seq-decompose -n 0", "", &["--max-length", "at least 1"]);
    refused("seq-decompose -s window,windoe", "", &["\"windoe\"", "prefix, suffix"]);
    refused("seq-decompose --min-coverage 14", "", &["--min-coverage", "0 to 1"]);
    refused("seq-decompose --annotate --top 3", "", &["--annotate and --top"]);
}

#[test]
fn the_top_few_are_the_first_of_a_full_ranking() {
    let shell = crate::shell::Shell::new();
    shell.ok("cat >in", jsonl(&random_sequences(10, 3000, 4, 12)));
    for strategy in ["ngram", "window", "collapse"] {
        let top = |most: usize| shell.ok(&format!("seq-decompose -n 3 -s {strategy} --top {most} in"), "");
        assert!(top(1_000_000).starts_with(&top(3)), "{strategy}");
    }
}

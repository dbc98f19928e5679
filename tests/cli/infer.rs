//! seq-infer

use std::fmt::Write;

use crate::shell::{Shell, fields, jsonl, ok, random_sequences, records, refused, seqs};

#[track_caller]
fn grammar(options: &str, input: &str) -> String {
    fields(&ok(&format!("seq-infer {options}"), input), "grammar").join("\n")
}

/// Each letter is a symbol.
fn words(words: &[&str]) -> String {
    jsonl(&words.iter().map(|word| word.chars().map(String::from).collect()).collect::<Vec<_>>())
}

fn counted(count: u64, symbols: &str) -> String {
    format!("{{\"count\":{count},\"seq\":{}}}\n", seqs(&[symbols]).trim_end())
}

#[test]
fn crx_is_as_published() {
    assert_eq!(
        grammar("-a crx", &words(&["abccde", "cccad", "bfegg", "bfehi"])),
        "(a|b|c)+ (d|f) e? g* h? i?"
    );
    assert_eq!(grammar("-a crx", &words(&["abde", "acde", "abe"])), "a (b|c) d? e");
    assert_eq!(grammar("-a crx", &words(&["ababab"])), "(a|b)+");
}

#[test]
fn sore_nests() {
    assert_eq!(grammar("-a sore", &words(&["ababab"])), "(a b)+");
    let sample = words(&["bacacdacde", "cbacdbacde", "abccaadcde"]);
    assert_eq!(grammar("-a sore", &sample), "((b? (a|c))+ d)+ e");
}

#[test]
fn rules_use_a_symbol_twice_and_auto_takes_them_when_that_pays() {
    let input = counted(50, "open read close read") + &counted(50, "open close read");
    assert_eq!(fields(&ok("seq-infer", input), "algorithm grammar size"), ["rules open read? close read 4"]);
    assert_eq!(fields(&ok("seq-infer", words(&["abc", "ac"])), "algorithm grammar"), ["crx a b? c"]);
    assert_eq!(grammar("", &counted(100, "a a a b")), "a a a b");
}

#[test]
fn steps_that_interleave_become_parts() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut shuffled = || {
        let mut threads = ["abc".chars(), "klm".chars(), "xyz".chars()];
        let mut turns = [0, 0, 0, 1, 1, 1, 2, 2, 2];
        random.shuffle(&mut turns);
        turns.iter().map(|&turn| threads[turn].next().unwrap().to_string()).collect()
    };
    let learnt = grammar("", &jsonl(&(0..300).map(|_| shuffled()).collect::<Vec<_>>()));
    let mut parts: Vec<_> =
        learnt.split("; ").skip(1).map(|rule| rule.split_once(" = ").unwrap().1).collect();
    parts.sort_unstable();
    assert_eq!(parts, ["a b c", "k l m", "x y z"], "{learnt}");
}

#[test]
fn the_record_and_its_formats() {
    let input = words(&["ab", "ab", "a"]);
    // Each sequence has one choice of two, where the bag has 3, 3 and 2 choices of three.
    let record =
        r#"{"group":null,"algorithm":"crx","grammar":"a b?","sequences":3,"size":2,"structure":0.763}"#;
    assert_eq!(ok("seq-infer", &input).trim_end(), record);
    let header = "#group\talgorithm\tgrammar\tsequences\tsize\tstructure\n";
    assert_eq!(ok("seq-infer --to tsv", &input), format!("{header}\tcrx\ta b?\t3\t2\t0.763\n"));
    assert_eq!(fields(&ok("seq-infer", "[]\n"), "grammar size structure"), ["() 0 1"]);
}

#[test]
fn a_table_has_one_rule_a_line() {
    let input = jsonl(&random_sequences(1, 40, 5, 9)).repeat(20);
    let rules = grammar("-a rules", &input);
    let table = ok("seq-infer -a rules --to table", &input);
    let lines: Vec<_> = table.lines().skip(1).map(|line| &line[line.find('<').unwrap()..]).collect();
    assert!(lines.len() > 1);
    assert_eq!(lines.join("; "), rules);
}

#[test]
fn one_grammar_for_each_group_else_cluster() {
    let input = r#"{"seq":["a"],"group":"y","cluster":"z"}
{"seq":["b"],"cluster":"x","count":4}
["c"]
{"seq":["a"],"group":7}
{"seq":["a"],"group":"7"}"#;
    let expected = ["null c 1", "7 a 2", "x b 4", "y a 1"];
    assert_eq!(fields(&ok("seq-infer", input), "group grammar sequences"), expected);
}

#[test]
fn order_and_counting_change_nothing() {
    let shell = Shell::new();
    shell.ok("cat >in", jsonl(&random_sequences(2, 600, 4, 6)));
    let plain = shell.ok("seq-infer -a rules in", "");
    assert_eq!(shell.ok("sort in | seq-infer -a rules", ""), plain);
    assert_eq!(shell.ok("seq-decompose -s whole --count in | seq-infer -a rules", ""), plain);
}

#[test]
fn the_core_gives_up_rare_steps_not_rare_variants() {
    let input =
        counted(4, "a b c") + &counted(3, "a b b c") + &counted(1, "a b b b b c") + &counted(2, "a x c");
    assert_eq!(grammar("-a sore --core 0.8", &input), "a b+ c");
    assert_eq!(grammar("-a sore --core 0.81", &input), "a (b+|x) c");
    assert_eq!(fields(&ok("seq-infer --core 0", &input), "grammar sequences"), ["a b c 10"]);
    refused("seq-infer --core 80", &input, &["--core", "0 to 1"]);
}

#[test]
fn a_size_limit_gives_up_detail_but_no_sequence() {
    let shell = Shell::new();
    shell.ok("cat >in", jsonl(&random_sequences(3, 30, 5, 7)).repeat(30));
    let size = |options| {
        assert_eq!(shell.ok(&format!("seq-infer {options} in >g; seq-match g in"), "").lines().count(), 900);
        records(&shell.ok("cat g", ""))[0]["size"].as_u64().unwrap()
    };
    assert!(size("") > 20 && size("--max-size 20") <= 20);
    assert_eq!(size("-a rules --max-size 1"), 5);
}

#[test]
fn odd_symbols_come_back_in_both_formats() {
    let input = r#"["pay, late","db::get","a.b","x*","\t",""]
[".","(","<a>","a|b","\"","a&b;","\u200b"]
[]"#;
    for options in ["-a crx", "-a sore --to tsv", "-a rules", "-a rules --to tsv"] {
        let command = format!("cat >in; seq-infer {options} in >g; seq-match g in --summary");
        assert_eq!(fields(&ok(&command, input), "accepted"), ["3"], "{options}");
    }
}

#[test]
fn counts_too_large_are_an_error() {
    refused("seq-infer", counted(u64::MAX, "a") + &counted(1, "b"), &["add up"]);
    assert_eq!(
        grammar("-a rules", &(counted(u64::MAX / 2, "a b a") + &counted(u64::MAX / 2, "a"))),
        "a (b a)?"
    );
}

#[test]
fn long_wide_and_deep_inputs_are_learnt_and_matched() {
    let symbols = |count| (0..count).map(|number| format!("s{number}")).collect::<Vec<_>>();
    let prefixes: Vec<_> = (1..600).map(symbols).collect();
    let mut groups = String::new();
    (0..20_000).for_each(|group| writeln!(groups, r#"{{"seq":["a","s{group}"],"group":{group}}}"#).unwrap());
    let long = jsonl(&random_sequences(4, 2, 3, 200_000));
    for input in [jsonl(&[symbols(100_000)]), jsonl(&prefixes), groups, long] {
        for algorithm in ["crx", "sore", "rules"] {
            let command = format!("cat >in; seq-infer -a {algorithm} in >g; seq-match g in --summary");
            assert_eq!(fields(&ok(&command, &input), "rejected"), ["0"], "{algorithm}");
        }
    }
}

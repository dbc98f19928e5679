//! What the page says about each kind of record.

use std::collections::BTreeSet;

use super::{HOSTILE, KINDS, shows, with_every_kind, words};
use crate::shell::{Shell, jsonl, ok, random_sequences, refused, seqs};

#[test]
fn sequences_show_totals_and_variants() {
    let input = seqs(&["b", "a a a c", "a a a c", "", "a"]) + r#"{"seq":["c","b"],"count":5}"#;
    let totals = "sequences 10 variants 5 symbols 20 distinct symbols 3";
    let variants = "5 50% c b 2 20% a ×3 c 1 10% empty 1 10% a 1 10% b Lengths";
    shows("seq-report", &input, &[totals, variants, "Shortest 0, median 2, longest 4.", "a 35% c 35% b 30%"]);
    shows(
        "seq-report --limit 1",
        &input,
        &["Left out: 4 variants, with 50% of the sequences.", "Left out: 1 symbol, with 30%"],
    );
}

#[test]
fn groups_show_shares_and_examples() {
    let input = seqs(&["x y", "a b", "a c", "a c", "x y"]);
    let groups = ["groups 2", "3 60% a (2 variants) 67% a c 33% a b", "2 40% x (1 variant) 100% x y"];
    shows("seq-split | seq-report", &input, &groups);
    shows("seq-split | seq-report --limit 1", &input, &["Left out: 1 group, with 40% of the sequences."]);
    shows("seq-cluster | seq-report", input + "[]", &["Largest clusters", "In no cluster: 1 sequence."]);
}

#[test]
fn cells_show_each_symbols_share_of_its_contexts() {
    let input = seqs(&["a b", "a b", "a b", "a"]);
    let map = "left start start a total right b end end a 75 25 4 b 100 3";
    shows("seq-contexts | seq-report", &input, &["symbols 2 contexts 3 cells 3 occurrences 7", map]);
    let cut = ["other contexts", "a 75 25 4 Left out: 1 symbol, with 43%", "Left out: 2 contexts"];
    shows("seq-matrix | seq-report --limit 1", &input, &cut);
}

#[test]
fn members_show_by_frequency() {
    let input = "#symbol\tcluster\tcount\nrecv\tread\t2\nopen\topen\t1\nread\tread\t7\n";
    shows(
        "seq-report",
        input,
        &["symbols 3 clusters 2", "9 90% read (2 members) read 7 recv 2", "On their own", "open 1"],
    );
    refused("seq-report", format!("{input}recv\topen\t1\n"), &["<stdin>:5", "two clusters"]);
}

#[test]
fn a_dendrogram_keeps_its_thickest_branches() {
    let input = "#cluster\tabsorbed\tsimilarity\nc\td\t1\na\tb\t0.9\nx\ty\t0.8\na\tc\t0.7\na\te\t0.5\n";
    let rows = "similarity 1 0.85 0.7 0.55 0.4 a b 0.90 c 0.70 d 1.00 e 0.50 x y 0.80";
    shows("seq-report", input, &["symbols 7 merges 5 trees 2 in the largest 5", rows]);
    // a and b are in rows 0 and 1, and join a sixth of the way along. Then they join c and d, from their middle.
    let page = ok("seq-report", input);
    assert!(
        page.contains("M0.00 0.50H18.00V1.50H0.00M") && page.contains("M18.00 1.00H48.00V3.00H3.00"),
        "{page}"
    );
    // What joins a after c has is no part of the leaf a.
    let stragglers = input.replace("x\ty\t0.8\n", "") + "a\tf\t0.2\n";
    shows("seq-report --limit 1", stragglers, &["the 2 thickest", "0.2 a +1 c +1 0.70 2 stragglers 0.20"]);
    refused("seq-report", format!("{input}b\tx\t0.1\n"), &["<stdin>:7", "\"b\" was absorbed before"]);
    refused("seq-report", format!("{input}a\tx\tNaN\n"), &["<stdin>:7", "similarity"]);
}

#[test]
fn idioms_keep_their_rank() {
    let command = "seq-decompose -s ngram --top 3 $EXAMPLES/sessions.jsonl | seq-report";
    shows(command, "", &["143 29% #1 login search 264 53% #2 search view 90 18% #3 add checkout"]);
}

#[test]
fn long_names_stay_apart() {
    let long = |middle| format!("{0}{middle}{0}", "x".repeat(300));
    let page = ok("seq-report", jsonl(&[vec![long(1), long(2)]]));
    let labels: BTreeSet<_> =
        page.split("<bdi>").skip(1).map(|chip| chip.split_once('<').unwrap().0).collect();
    assert_eq!(labels.len(), 2, "{labels:?}");
}

#[test]
fn other_records_make_a_table() {
    let pairs = "#symbol\tother\tsimilarity\n007\tb\t0.5\n1000\tc\t0.75\n3\td\t0.6\n";
    shows("seq-report --limit 1", pairs, &["pairs 3", "similarity 1000 c 0.75 3 d 0.6 Left out: 1 pair."]);
    shows("seq-split --summary | seq-report", seqs(&["a", "a b"]), &["group size ids first a 2 2 a"]);
    shows("seq-report", r#"{"runs":12000,"share":0.25}"#, &["runs 12,000 share 0.25"]);
    shows("seq-report", "{\"a\":{\"b\":1}}\n{\"c\":true}", &["records 2 a c {\"b\":1} true"]);
}

#[test]
fn tsv_gives_the_same_page() {
    let pipelines = [
        "seq-split",
        "seq-decompose --count",
        "seq-split --summary",
        "seq-matrix",
        "seq-decompose | seq-cluster --members",
        "seq-matrix | seq-cluster --tree -t 0.1",
        "seq-matrix | seq-cluster --pairs -t 0.1",
        "seq-matrix | seq-cluster --sweep",
        "seq-split | seq-infer -a sore",
        "seq-match -e 'login search view+ logout' --explain",
        "seq-match -e 'login search view+ logout' --align",
        "seq-match -e 'login search & view & .*' --by device",
        "seq-score $EXAMPLES/sessions.jsonl",
    ];
    for pipeline in pipelines {
        let page =
            |format| ok(&format!("<$EXAMPLES/sessions.jsonl {pipeline} --to {format} | seq-report"), "");
        assert!(page("tsv").contains("<section") && page("tsv") == page("jsonl"), "{pipeline}");
    }
}

#[test]
fn each_file_is_a_section_under_its_own_name() {
    let command = "mkdir -p private/old new; tee private/old/a new/a >private/b; touch none; \
                   seq-report private/old/a new/a private/b none";
    shows(command, seqs(&["x"]), &["Sequences old/a", "Sequences new/a", "Sequences b", "No records none"]);
    assert!(!ok(command, seqs(&["x"])).contains("private"));
    assert_eq!(ok("seq-report; seq-report --to svg", "\n"), "");
}

#[test]
fn bad_input_writes_no_page() {
    let input = seqs(&["a"]) + "[null]\n";
    let ran = Shell::new().run("seq-report $EXAMPLES/sessions.jsonl -", &input);
    assert_eq!((ran.status, ran.stdout.as_str()), (Some(2), ""));
    assert_eq!(Shell::new().run("seq-report --skip-bad", &input).stdout, ok("seq-report", seqs(&["a"])));
    refused("seq-report", format!("{{\"seq\":[],\"count\":{}}}\n[]", u64::MAX), &["add up"]);
    refused("cat >in; (cat in; seq-contexts in) | seq-report", seqs(&["a"]), &["<stdin>:2", "got cells"]);
    refused(
        "cat >in; (seq-split --summary in; cat in) | seq-report",
        seqs(&["a"]),
        &["<stdin>:2", "got sequences"],
    );
}

#[test]
fn symbols_stay_text_in_every_section() {
    let page = with_every_kind(&HOSTILE).ok(&format!("seq-report --title '</title><img>' {KINDS}"), "");
    assert!(!["<script", "<img", "<!--"].iter().any(|tag| page.contains(tag)));
    for section in page.split("<section").skip(1).map(words) {
        let shown = |name: &&str| section.contains(&name.replace("  ", " "));
        assert!(HOSTILE.iter().all(shown), "{section}");
    }
    shows("seq-report", r#"["a\u200b\u202eb"]"#, &[r"a\u{200b}\u{202e}b"]);
    shows("seq-report", r#"["a\u0000\n", "", " "]"#, &[r#""a\u{0}\n" "" " ""#]);
}

#[test]
fn threads_and_order_change_nothing() {
    let shell = Shell::new();
    shell.ok("seq-split >in; seq-contexts in >cells", jsonl(&random_sequences(1, 30_000, 60, 8)));
    shell.same("seq-report -j 1 <in", "sort in | seq-report -j 5");
    shell.same("seq-report -j 1 <cells", "sort cells | seq-report -j 5");
}

#[test]
fn large_input_makes_a_small_page() {
    let long: Vec<String> = (0..100_000).map(|symbol| format!("s{symbol}")).collect();
    let page = ok("seq-report", jsonl(&[long, vec!["x".repeat(100_000)]]));
    assert!(page.len() < 150_000 && words(&page).contains("s39 +99,960 more s40 · s41"), "{}", page.len());
    let chain: String = (0..100_000).map(|symbol| format!("{}\t{symbol}\t0.5\n", symbol + 1)).collect();
    shows(
        "seq-report",
        format!("#cluster\tabsorbed\tsimilarity\n{chain}"),
        &["in the largest 100,001", "99961 +99,961"],
    );
}

#[test]
fn a_symbol_keeps_its_colour_and_shares_it_with_none() {
    let page = ok(r#"echo '["a","a","b"]' >first; seq-report first -"#, seqs(&["c c c b b a"]));
    for (colour, symbol) in [("c1", "a"), ("c2", "b"), ("c3", "c")] {
        let chips = page.matches(&format!("<bdi>{symbol}</bdi>")).count();
        assert_eq!(page.matches(&format!("\"sym {colour}\"><bdi>{symbol}</bdi>")).count(), chips, "{symbol}");
    }
}

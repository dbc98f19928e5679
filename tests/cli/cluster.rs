//! `seq-cluster`. The library's own tests hold its methods against their definitions.

use crate::shell::{Shell, fields, jsonl, ok, random_sequences, refused, seqs};

/// Cells for rows of counts, where column `i` is the context `li`, `ri`.
fn cells(rows: &[(&str, &[u64])]) -> String {
    let mut text = "#symbol\tleft\tright\tcount\n".to_owned();
    for (symbol, counts) in rows {
        for (column, count) in counts.iter().enumerate().filter(|&(_, &count)| count > 0) {
            text += &format!("{symbol}\tl{column}\tr{column}\t{count}\n");
        }
    }
    text
}

/// The named fields of what `seq-cluster` writes with these options.
#[track_caller]
fn cluster(options: &str, input: &str, names: &str) -> Vec<String> {
    fields(&ok(&format!("seq-cluster --to jsonl {options}"), input), names)
}

/// The cosines are 0.96 for a and b, 0.8 for b and c, 0.6 for a and c, and 0 for d.
fn ladder() -> String {
    cells(&[("a", &[4, 3]), ("b", &[6, 8]), ("c", &[0, 1]), ("d", &[0, 0, 2])])
}

#[test]
fn members_are_named_and_ordered_by_frequency() {
    let input = seqs(&["a x", "a x", "a y", "a y", "a y", "b b"]);
    let members = ok("seq-matrix | seq-cluster", input);
    assert_eq!(fields(&members, "symbol cluster count"), ["y y 3", "x y 2", "a a 5", "b b 2"]);
    let tied = cells(&[("b", &[2]), ("a", &[2])]);
    assert_eq!(ok("seq-cluster", tied), "#symbol\tcluster\tcount\na\ta\t2\nb\ta\t2\n");
}

#[test]
fn a_similarity_equal_to_the_threshold_passes() {
    let half = cells(&[("x", &[1, 1, 0]), ("y", &[1, 0, 1])]);
    let parallel = cells(&[("x", &[3, 9]), ("y", &[1, 3])]);
    for linkage in ["single", "average", "complete"] {
        let clusters =
            |options: &str, input| cluster(&format!("--linkage {linkage} {options}"), input, "cluster");
        assert_eq!(clusters("-t 0.5", &half), ["x", "x"]);
        assert_eq!(clusters("-t 0.500001", &half), ["x", "y"]);
        assert_eq!(clusters("-t 1", &parallel), ["x", "x"]);
        assert_eq!(clusters("--method jaccard -t 0.333333", &half), ["x", "x"]);
        assert_eq!(clusters("--method jaccard -t 0.333334", &half), ["x", "y"]);
    }
    assert_eq!(cluster("-t 0.500000000000000001", &half, "cluster"), ["x", "y"]);
    assert_eq!(cluster("-t 0", &ladder(), "cluster"), ["b"; 4]);
}

#[test]
fn sequences_get_the_cluster_of_their_first_symbol() {
    let input = seqs(&["c b", "", "a b", "b", "a b"]);
    assert_eq!(cluster("", &input, "id cluster"), ["1 a", "2 null", "3 a", "4 b", "5 a"]);
    assert_eq!(cluster("--members", &input, "symbol cluster count"), ["a a 2", "c a 1", "b b 4"]);
    assert_eq!(cluster("--pairs", &input, "symbol other similarity"), ["a c 1"]);
    assert_eq!(ok("seq-cluster", "a\tb\nc\tb\n"), "#id\tcluster\tseq\n1\ta\ta\tb\n2\ta\tc\tb\n");
}

#[test]
fn the_tree_lists_merges_in_order() {
    let tree =
        |options: &str| cluster(&format!("--tree {options}"), &ladder(), "cluster absorbed similarity size");
    assert_eq!(tree("-t 0"), ["b a 0.96 2", "b c 0.8 3", "b d 0 4"]);
    assert_eq!(tree("--linkage average"), ["b a 0.96 2", "b c 0.7 3"]);
    assert_eq!(tree("--linkage complete"), ["b a 0.96 2", "b c 0.6 3"]);
    assert_eq!(tree("--linkage complete -t 0.7"), ["b a 0.96 2"]);
    assert_eq!(tree("--linkage single -k 3"), ["b a 0.96 2"]);
}

#[test]
fn a_linkage_can_stop_at_a_number_of_clusters() {
    assert_eq!(cluster("--linkage average -k 3", &ladder(), "symbol cluster"), ["b b", "a b", "c c", "d d"]);
    assert_eq!(cluster("--linkage complete -k 1", &ladder(), "cluster"), ["b"; 4]);
    assert_eq!(cluster("--linkage single -k 9", &ladder(), "cluster"), ["a", "b", "c", "d"]);
}

#[test]
fn classes_recover_the_parts_of_a_hidden_grammar() {
    let mut random = fastrand::Rng::with_seed(4);
    let shapes = ["DNV", "DANVDN", "NVPDAN", "DNPNVN", "DAANV"];
    let mut word = |part: char| format!("{part}{}", random.usize(..if part == 'D' { 3 } else { 60 }));
    let sentences: Vec<Vec<String>> =
        shapes.iter().cycle().take(2000).map(|shape| shape.chars().map(&mut word).collect()).collect();
    let members = fields(&ok("seq-matrix | seq-cluster -k 5", jsonl(&sentences)), "symbol cluster");
    assert_eq!(members.len(), 243);
    let mut names = std::collections::BTreeSet::new();
    for (symbol, cluster) in members.iter().filter_map(|member| member.split_once(' ')) {
        assert_eq!(symbol[..1], cluster[..1], "{symbol} is with {cluster}");
        names.insert(cluster);
    }
    assert_eq!(names.len(), 5);
}

#[test]
fn there_are_as_many_classes_as_were_asked_for() {
    let shell = Shell::new();
    shell.ok(
        r#"seq-matrix --to tsv "$EXAMPLES/sessions.jsonl" >cells; tail -n +2 cells | cut -f 1 | uniq >rows"#,
        "",
    );
    let rows = shell.ok("cat rows", "").lines().count();
    for classes in 1..=rows + 1 {
        let names = shell.ok(&format!("seq-cluster -k {classes} cells | tail -n +2 | cut -f 2 | uniq"), "");
        assert_eq!(names.lines().count(), classes.min(rows));
    }
    // The two most frequent symbols are the ones that belong together.
    let input = seqs(&["a x", "b x", "a y z", "b y z", "a", "b"]).repeat(20);
    assert_eq!(fields(&ok("seq-matrix | seq-cluster -k 4", &input), "symbol cluster")[..2], ["a a", "b a"]);
    assert_eq!(cluster("-k 1", &input, "cluster"), ["a"; 120]);
    refused(
        "seq-matrix -m 1 | seq-cluster -k 2001",
        jsonl(&random_sequences(1, 3000, 100_000, 4)),
        &["2000", "linkage"],
    );
}

#[test]
fn pairs_come_with_their_similarity() {
    assert_eq!(
        cluster("--pairs -t 0.6", &ladder(), "symbol other similarity"),
        ["a b 0.96", "a c 0.6", "b c 0.8"]
    );
    assert_eq!(cluster("--pairs -t 0", &ladder(), "symbol").len(), 6);
}

#[test]
fn contexts_can_be_taken_apart_and_dampened() {
    let input = "#symbol\tleft\tright\tcount\nx\ta\tb\t1\ny\ta\tc\t1\n";
    assert_eq!(cluster("--pairs -t 0", input, "similarity"), ["0"]);
    assert_eq!(cluster("--pairs -t 0 --contexts sides", input, "similarity"), ["0.5"]);
    // Both follow a as often as chance would have it.
    assert_eq!(cluster("--pairs -t 0 --contexts sides --weight ppmi", input, "similarity"), ["0"]);
    assert_eq!(
        cluster("--pairs --weight sqrt", &cells(&[("x", &[9, 16]), ("y", &[0, 5])]), "similarity"),
        ["0.8"]
    );
}

#[test]
fn explain_shows_the_contexts_that_members_share() {
    let names = "cluster size side left right members count";
    assert_eq!(cluster("--explain", &ladder(), names), ["b 3 both l1 r1 3 12", "b 3 both l0 r0 2 10"]);
    assert_eq!(
        cluster("--explain --contexts sides", &seqs(&["x a", "y b"]), names),
        ["x 2 left null null 2 2"]
    );
}

#[test]
fn a_sweep_agrees_with_a_run_at_each_threshold() {
    let shell = Shell::new();
    shell.ok("seq-matrix -m 1 >cells", jsonl(&random_sequences(2, 100, 60, 3)));
    let levels = fields(&shell.ok("seq-cluster --sweep cells", ""), "threshold clusters largest singletons");
    assert_eq!(levels.len(), 19);
    for level in levels {
        let threshold = level.split(' ').next().unwrap();
        let names = fields(&shell.ok(&format!("seq-cluster -t {threshold} cells"), ""), "cluster");
        let sizes: Vec<usize> = names.chunk_by(|a, b| a == b).map(<[_]>::len).collect();
        let singletons = sizes.iter().filter(|&&size| size == 1).count();
        assert_eq!(level, format!("{threshold} {} {} {singletons}", sizes.len(), sizes[0]));
    }
    assert_eq!(cluster("--sweep -t 0.92", &ladder(), "threshold clusters"), ["1 4", "0.95 3", "0.92 3"]);
}

#[test]
fn neither_order_nor_threads_change_anything() {
    let shell = Shell::new();
    let mut sequences = random_sequences(3, 3000, 600, 3);
    shell.ok("seq-contexts >forward", jsonl(&sequences));
    sequences.reverse();
    shell.ok("seq-contexts >backward", jsonl(&sequences));
    for options in
        ["-t 0.3", "--tree -t 0", "--linkage average --tree -t 0.1", "--linkage complete -t 0.2", "-k 7"]
    {
        let run = |rest| shell.ok(&format!("seq-cluster {options} {rest}"), "");
        assert_eq!(run("-j 1 forward"), run("-j 4 backward"), "{options}");
    }
}

#[test]
fn many_rows_that_share_one_context_need_no_table_of_pairs() {
    let mut input = "#symbol\tleft\tright\tcount\n".to_owned();
    for row in 0..100_000 {
        input += &format!("s{row}\tgo\tend\t{}\ns{row}\town{row}\tend\t1\n", 1 + row % 2);
    }
    for linkage in ["single", "average", "complete"] {
        assert_eq!(
            ok(&format!("seq-cluster --linkage {linkage} | cut -f 2 | uniq"), &input),
            "cluster\ns1\n"
        );
    }
}

#[test]
fn a_search_that_would_compare_all_pairs_is_refused() {
    let mut random = fastrand::Rng::with_seed(5);
    let mut input = "#symbol\tleft\tright\tcount\n".to_owned();
    for cell in 0..30 * 30_000 {
        input += &format!("s{}\tl{}\tr\t{}\n", cell / 30, cell % 30, random.u8(1..));
    }
    refused("seq-cluster --linkage average", input, &["limit", "seq-matrix -m"]);
}

#[test]
fn options_that_make_no_sense_are_refused() {
    for (options, words) in [
        ("-t 5", &["--threshold", "0 to 1"][..]),
        ("-k 0", &["--clusters", "at least 1"]),
        ("-k 2 -t 0.5", &["--clusters", "--threshold"]),
        ("-k 2 --sweep", &["--clusters", "--sweep"]),
        ("-k 2 --tree", &["--tree", "--linkage"]),
        ("-k 2 --weight sqrt", &["--weight", "--linkage"]),
        ("--tree --pairs", &["--tree", "--pairs"]),
        ("--pairs --linkage average", &["--pairs", "--linkage"]),
        ("--method jaccard --weight sqrt", &["jaccard", "sqrt"]),
    ] {
        refused(&format!("seq-cluster {options}"), ladder(), words);
    }
    refused("seq-cluster | seq-cluster", ladder(), &["members"]);
    refused("seq-cluster --contexts sides", cells(&[("x", &[u64::MAX])]), &["scale them down"]);
}

#[test]
fn a_single_first_symbol_gets_a_hint() {
    assert!(ok("seq-cluster --tree 2>&1", "a\tb\na\tc\n").contains("put seq-matrix first"));
    assert_eq!(ok("seq-cluster --tree 2>&1", "a\tb\nc\td\n"), "");
}

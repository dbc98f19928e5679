use std::cmp::Reverse;

use crate::shell::{Shell, fields, jsonl, ok, random_sequences, refused, seqs};

fn naive(sequences: &[Vec<String>], min_size: usize) -> Vec<String> {
    let place = |sequence: &Vec<String>| {
        let size = sequences.iter().filter(|other| other.first() == sequence.first()).count();
        match sequence.first() {
            Some(first) if size >= min_size => (0, Reverse(size), first.clone()),
            Some(_) => (1, Reverse(0), "__rest__".to_owned()),
            None => (2, Reverse(0), "__empty__".to_owned()),
        }
    };
    let mut rows: Vec<_> = sequences.iter().map(place).zip(1..).zip(sequences).collect();
    rows.sort();
    rows.iter()
        .map(|(((_, _, group), id), sequence)| format!("{group} {id} {}", sequence.join(" ")))
        .collect()
}

#[test]
fn groups_are_the_naive_ones_in_memory_and_on_disk() {
    let sequences = random_sequences(9, 2500, 200, 60);
    let wanted = naive(&sequences, 8);
    for memory in ["1G", "900K", "0"] {
        let output = ok(&format!("seq-split -m 8 -j 3 --memory {memory}"), jsonl(&sequences));
        assert_eq!(fields(&output, "group id seq"), wanted, "{memory}");
    }
}

#[test]
fn more_distinct_sequences_than_are_shared_come_back_whole() {
    let input: String = (0..80_000).map(|number| format!("{}\t{number}\n", number % 10)).collect();
    let shell = Shell::new();
    shell.ok("cat >in", input);
    shell.same("seq-split -j 1 --memory 1M in | tail -n +2 | cut -f 3-", "sort -s -k 1,1 in");
}

#[test]
fn spilling_leaves_no_file_and_says_when_it_cannot() {
    let input = jsonl(&random_sequences(9, 100, 5, 5));
    assert_eq!(ok("mkdir t; TMPDIR=t seq-split --memory 0 >out; ls -A t", &input), "");
    refused("TMPDIR=missing seq-split --memory 0", &input, &["missing", "TMPDIR"]);
    refused("seq-split --memory lots", "", &["--memory", "64M"]);
}

#[test]
fn the_key_is_chosen() {
    let input = r#"{"id":"x","seq":["a"],"cluster":"c","k":1}
        {"id":"x","seq":["b"],"cluster":null,"k":"1"}
        {"id":"y","seq":["b"],"k":null}"#;
    let groups = |options: &str| fields(&ok(&format!("seq-split -m 1 {options}"), input), "group seq");
    assert_eq!(groups(""), ["b b", "b b", "c a"]);
    assert_eq!(groups("--by-first"), ["b b", "b b", "a a"]);
    assert_eq!(groups("--by k"), ["1 a", "1 b", "__rest__ b"]);
    assert_eq!(groups("--by id"), ["x a", "x b", "y b"]);
    assert_eq!(groups("--by k --drop-small"), groups("--by k"));
    refused("seq-split --by seq", input, &["--by-first"]);
    refused("seq-split --by key", input, &[":1: ", "\"key\"", "\"cluster\", \"k\""]);
}

#[test]
fn a_count_weighs_and_only_the_rest_is_dropped() {
    let input = "[\"a\"]\n[]\n{\"seq\":[\"b\"],\"count\":2}\n";
    assert_eq!(fields(&ok("seq-split", input), "group"), ["b", "__rest__", "__empty__"]);
    assert_eq!(fields(&ok("seq-split --drop-small", input), "group"), ["b", "__empty__"]);
}

#[test]
fn keys_spelled_like_the_special_groups_are_escaped() {
    let output = ok("seq-split -m 1", seqs(&["__rest__", "__rest___", "__empty__", "__rest_", "__rest__x"]));
    assert_eq!(fields(&output, "group"), ["__empty___", "__rest_", "__rest___", "__rest____", "__rest__x"]);
}

#[test]
fn a_summary_has_one_record_for_each_group() {
    let input = r#"{"id":1,"seq":["a"],"cluster":"c"}
        {"id":"1","seq":["b"],"cluster":"c","count":3}
        {"id":2,"seq":["x"]}
        {"id":2,"seq":["y"]}"#;
    assert_eq!(
        fields(&ok("seq-split --summary", input), "group size ids first"),
        ["c 4 1 b a", "__rest__ 2 1 x y"]
    );
}

#[test]
fn a_folder_has_safe_distinct_names_and_an_index() {
    let shell = Shell::new();
    let input = seqs(&["Ab", "ab", "../up", "-rf", "日本", &"x".repeat(300)]);
    assert_eq!(shell.ok("seq-split -m 1 -o deep/out", &input), "");
    let names = shell.ok("ls -A deep/out", "");
    let long = format!("5-{}.jsonl", "x".repeat(48));
    let wanted = ["1--rf.jsonl", "2-___up.jsonl", "3-Ab.jsonl", "4-ab.jsonl", &long, "6-__.jsonl", "INDEX"];
    assert_eq!(names.lines().collect::<Vec<_>>(), wanted);
    assert_eq!(fields(&shell.ok("cat deep/out/INDEX", ""), "file group size")[1], "2-___up.jsonl ../up 1");
    assert_eq!(shell.ok("cat deep/out/*.jsonl", ""), ok("seq-split -m 1", &input));
}

#[test]
fn many_groups_need_few_handles() {
    assert_eq!(
        ok("ulimit -n 32; seq 500 | seq-split -m 1 -o out; grep -l '^#id' out/* | wc -l", "").trim(),
        "500"
    );
}

#[test]
fn earlier_results_are_replaced_only_when_asked_and_other_files_never() {
    let shell = Shell::new();
    shell.ok("seq-split -m 1 -o out; echo mine >out/notes", "a\nb\n");
    shell.refused("seq-split -m 1 -o out", "c\n", &["out: ", "--force"]);
    assert_eq!(shell.ok("seq-split -m 1 -o out --force; ls -A out", "c\n"), "1-c.tsv\nINDEX\nnotes\n");
    shell.refused(
        "echo mine >out/1-d.tsv; seq-split -m 1 -o out --force",
        "d\n",
        &["1-d.tsv", "move it away"],
    );
    shell.refused("echo mine >out/INDEX; seq-split -o out --force", "", &["INDEX", "move it away"]);
    assert_eq!(shell.ok("ls -A out", ""), "1-c.tsv\n1-d.tsv\nINDEX\nnotes\n");
}

#[test]
fn a_run_that_fails_or_is_ended_leaves_nothing() {
    let shell = Shell::new();
    shell.refused("seq-split -o out", "[\"a\"]\n[oops\n", &[":2: "]);
    shell.refused("ulimit -f 1; seq 2000 | seq-split -o out", "", &["cannot write"]);
    let ended = "seq 300000 | seq-split -m 1 -o out &
        until compgen -G '.seq-split-partial-*' >/dev/null; do sleep 0.01; done; kill $!; wait $!";
    assert_eq!(shell.run(ended, "").status, Some(143));
    assert_eq!(shell.ok("ls -A", ""), "");
}

#[test]
fn records_that_end_alike_keep_what_sets_them_apart() {
    let input = r#"{"id":1,"seq":["a"],"k":1}
{"id":"x","seq":["a"],"k":1}
{"id":3,"j":2,"seq":["a"],"k":1}
{"id": 4,"seq":["a"],"k":1}
{"id":5,"seq":["a"],"group":"old","k":1}
{"id":6,"seq":["a"],"count":3}
{"id":7,"seq":["a"],"count":3}
{"seq":["a"],"k":1}"#;
    let wanted = ok("sed 's/\"group\":\"old\",//' | seq-map | sed 's/}$/,\"group\":\"a\"}/'", input);
    assert_eq!(ok("seq-split -j 1", input), wanted);
    assert_eq!(fields(&ok("seq-cluster -j 1", input), "cluster"), ["a"; 8]);
}

#[test]
fn copied_lines_are_written_as_parsed_ones_are() {
    let ids = ["1", "0", "20", "1.5", "-3", "\"x\"", "\"\"", "\"\\u0078\"", "null", " 1", "1 "];
    let symbols = ["\"a\"", "\"a\",\"b\"", "\"b\", \"a\"", "\"\\u0061\"", "\"a\",7", " \"a\"", "\"a\" ", ""];
    let tails = ["", " ", ",\"k\":1", ",\"k\": 1", ",\"k\":[1, 2]", ",\"\\u006b\":null", ",\"count\":2"];
    let tails = [&tails[..], &[",\"cluster\":\"c\"", ",\"group\":\"g\"", ",\"group\":\"h\""]].concat();
    let columns = ["\t\t", "\tv\t2", "\tv\t02", "\t\"v\"\t", "\t v\t"];
    let mut random = fastrand::Rng::with_seed(1);
    let mut any = |texts: &[&'static str]| texts[random.usize(..texts.len())];
    let (mut json, mut tsv) = (String::new(), "#id\tk\tcount\tseq\n".to_owned());
    for _ in 0..3000 {
        json += &format!("{{\"id\":{},\"seq\":[{}]{}}}\n", any(&ids), any(&symbols), any(&tails));
        let symbols = any(&["\ta", "\ta\tb", "\t\ta", "\tb\t\ta", "\ta\t", "\ta\r", ""]);
        tsv += &format!("{}{}{symbols}\n", any(&["1", "x y", " 1", "#1", ""]), any(&columns));
    }
    let shell = Shell::new();
    shell.ok("cat >json; sed 's/^{/{ /' json >spaced", json);
    shell.ok(r##"tee tsv | awk -F '\t' -v OFS='\t' 'NR == 1 { $1 = "#k"; $2 = "id" } NR > 1 { id = $1; $1 = $2; $2 = id } 1' >swapped"##, tsv);
    for tool in ["seq-split -m 300", "seq-split --by id", "seq-cluster -t 0.9"] {
        shell.same(&format!("{tool} json"), &format!("{tool} spaced"));
        shell.same(&format!("{tool} tsv swapped"), &format!("{tool} swapped tsv"));
    }
    shell.same("grep group json | seq-split --by group", "grep group spaced | seq-split --by group");
}

#[test]
fn no_input_does_not_replace_earlier_results() {
    let shell = Shell::new();
    shell.ok("seq-split -m 1 -o out", "a\n");
    shell.refused("seq-split -o out --force", "", &["out: ", "earlier results stay"]);
    assert_eq!(shell.ok("ls -A out", ""), "1-a.tsv\nINDEX\n");
}

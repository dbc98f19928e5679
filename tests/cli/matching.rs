//! seq-match

use crate::shell::{Shell, fields, jsonl, ok, records, refused, seqs};

#[track_caller]
fn selected(options: &str, lines: &[&str]) -> Vec<String> {
    fields(&ok(&format!("seq-match {options}"), seqs(lines)), "seq")
}

#[test]
fn whole_sequences_are_selected() {
    let input = ["a lock b free", "free lock", "lock", ""];
    assert_eq!(selected("-e '.* lock .* free .*'", &input), ["a lock b free"]);
    assert_eq!(selected("-e lock -e '()'", &input), ["lock", ""]);
    assert_eq!(selected("-v -e '. .+'", &input), ["lock", ""]);
    assert_eq!(ok("seq-match -e 'a b?'", "a\tb\nb\n"), "#id\tseq\n1\ta\tb\n");
    assert_eq!(Shell::new().run("seq-match -e a", seqs(&["b"])).status, Some(1));
}

#[test]
fn rules_and_interleaving() {
    let odd = "-e '<odd> = a <even>?\n<even> = a <odd>'";
    assert_eq!(selected(odd, &["a", "a a", "a a a"]), ["a", "a a a"]);
    let input = ["a b c d", "a c b d", "a b d c", "a b d", "a b x c d", "x"];
    assert_eq!(selected("-e 'a b d & a c d | x'", &input), ["a b c d", "a c b d", "x"]);
}

#[test]
fn a_sequence_is_held_against_its_group() {
    let shell = Shell::new();
    let grammars = r#"{"group":"g","grammar":"a"}
{"group":"h","grammar":"b"}
{"group":"__rest__","grammar":"c"}
{"group":"g","grammar":"d"}"#;
    shell.ok("cat >g", grammars);
    let passes = |symbol: &str, label: &str| {
        shell.run("seq-match g", format!(r#"{{"seq":["{symbol}"]{label}}}"#)).status == Some(0)
    };
    assert!(passes("a", r#","group":"g""#) && passes("d", r#","group":"g","cluster":"h""#));
    assert!(!passes("b", r#","group":"g""#) && !passes("a", r#","cluster":"h""#));
    for label in ["", r#","group":"new""#, r#","group":"__rest__""#] {
        assert!(passes("b", label) && passes("c", label) && !passes("x", label), "{label}");
    }
}

#[test]
fn rejections_are_explained() {
    let output =
        ok("seq-match -e 'in (out|err) done?' -v --explain", seqs(&["in wipe", "in", "in out", "in out x"]));
    let expected = ["1 2 wipe err out", "2 2 null err out", "4 3 x done null"];
    assert_eq!(fields(&output, "id at found expected"), expected);
    let tsv = "#id\tat\tfound\texpected\tseq\n1\t2\t\t[\".\"]\ta\n";
    assert_eq!(ok("seq-match -e 'a .' --explain", "a\t\n"), tsv);
}

#[test]
fn a_long_list_of_what_was_expected_is_cut() {
    for operator in ["|", "? "] {
        let grammar = (0..150).map(|number| format!("s{number}")).collect::<Vec<_>>().join(operator);
        let record = &records(&ok(&format!("seq-match -e '{grammar}' --explain"), "[\"x\"]"))[0];
        assert_eq!((record["expected"].as_array().unwrap().len(), &record["omitted"]), (100, &50.into()));
    }
}

#[test]
fn fragments_are_judged_by_source() {
    let input = "#id\tseq\nx\ta\nx\ta\ta\ny\ta\ny\tb\ny\tc\nz\ta\n";
    let run = |options| ok(&format!("seq-match -e a+ --by-id --to jsonl {options}"), input);
    assert_eq!(fields(&run(""), "id seq"), ["x a", "z a"]);
    assert_eq!(fields(&run("-v"), "id seq"), ["y b"]);
    assert_eq!(run("--summary"), "{\"sequences\":3,\"accepted\":2,\"rejected\":1}\n");
}

#[test]
fn an_alert_does_not_wait_for_more_input() {
    let command =
        "mkfifo seen; (echo '[\"b\"]'; read <seen) | seq-match -e a -v --by-id | (head -n 1; echo >seen)";
    assert_eq!(fields(&ok(command, ""), "seq"), ["b"]);
}

#[test]
fn totals_weigh_counts() {
    let input = "{\"seq\":[\"a\"],\"count\":5}\n[\"b\"]\n";
    assert_eq!(fields(&ok("seq-match -e a --summary", input), "sequences accepted rejected"), ["6 5 1"]);
}

#[test]
fn bad_grammars_are_refused_with_the_position() {
    let deep = "(".repeat(50_000);
    let cases = [
        ("a (b|c", "character 3 ", "never closed"),
        ("a b)", "character 4 ", "closes no"),
        ("é | | b", "character 5 ", "missing"),
        ("", "character 1 ", "missing"),
        ("* a", "character 1 ", "nothing to repeat"),
        ("a{2}", "character 2 ", "double quotes"),
        ("a \"b", "character 3 ", "quote"),
        ("<s> a", "character 1 ", "\"<s>\""),
        ("<x> = a\n<x> = b", "line 2, character 1 ", "twice"),
        ("<x> = a <x> b | c", "character 9 ", "recursive"),
        ("<x> = (a <y>)*; <y> = <x>", "character 10 ", "recursive"),
        ("a (b & c)", "character 6 ", "first rule"),
        ("<x> = a & b | c <x>", "character 17 ", "holds '&'"),
        (&deep, "character 201 ", "200 deep"),
    ];
    for (grammar, position, cause) in cases {
        refused(&format!("seq-match -e '{grammar}'"), "", &[position, cause]);
    }
    refused(
        "cat >g; seq-match g /dev/null",
        "{\"grammar\":\"a\"}\n{\"grammar\":\"(\"}",
        &["g:2: character 1 "],
    );
}

#[test]
fn rules_that_double_again_and_again_are_refused() {
    let rules: String = (0..60).map(|rule| format!("<{rule}> = <{0}> <{0}>; ", rule + 1)).collect();
    refused(&format!("seq-match -e '{rules} <60> = a'"), "", &["rule <", "exceed"]);
}

#[test]
fn a_grammar_with_exponentially_many_states_is_matched() {
    let mut random = fastrand::Rng::with_seed(1);
    let start: Vec<String> = (0..300_000).map(|_| random.char('a'..='b').into()).collect();
    let ending = |symbol: &str| [start.clone(), vec![symbol.into(); 31]].concat();
    let command = format!("seq-match -e '.* a{}'", " .".repeat(30));
    assert_eq!(fields(&ok(&command, jsonl(&[ending("b"), ending("a")])), "id"), ["2"]);
}

#[test]
fn mixed_up_operands_are_explained() {
    refused("seq-match", "", &["no grammar", "-e"]);
    refused("seq-match 'a b*'", "", &["no such file", "-e"]);
    refused("seq-match -", "", &["both come from standard input"]);
    refused("cat >in; seq-match in in", seqs(&["a b"]), &["got sequences", "seq-infer"]);
}

#[test]
fn a_file_that_holds_no_usable_grammars_is_refused() {
    refused("seq-match /dev/null -v", seqs(&["a"]), &["/dev/null: ", "no grammars"]);
    assert_eq!(Shell::new().run("seq-match /dev/null -v", "").status, Some(1));
    for text in ["a b\n", "a\n", "a,b\n", "<s> = a b\n", "{\"x\":1}\n"] {
        refused("cat >g; seq-match g /dev/null", text, &["first operand", "use -e"]);
    }
    let tsv = |grammar: &str| format!("#group\tgrammar\ng\t{grammar}\n");
    refused("cat >g; seq-match g /dev/null", tsv(r#""""ER Reg"" b""#), &["g:2: ", "spreadsheet"]);
    let output = ok(r#"cat >g; echo '["a b","","c d"]' | seq-match g"#, tsv(r#""a b" "" "c d""#));
    assert_eq!(fields(&output, "id"), ["1"]);
}

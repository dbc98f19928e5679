//! How inputs are read, shown through `seq-map`, which writes what it reads.

use serde_json::{Value, json};

use crate::shell::{Shell, fields, ok, records, refused, seqs};

#[track_caller]
fn symbols(input: &str) -> Vec<Value> {
    records(&ok("seq-map --to jsonl", input)).iter().map(|record| record["seq"].clone()).collect()
}

#[test]
fn fields_keep_their_spelling_and_come_in_order() {
    let input = r#" { "lab" : {"k": [1, 2.50]}, "seq" : [ "a" , "b" ], "n\u0041": 1e3, "id" : "x" } "#;
    assert_eq!(
        ok("seq-map", input),
        "{\"id\":\"x\",\"seq\":[\"a\",\"b\"],\"lab\":{\"k\": [1, 2.50]},\"nA\":1e3}\n"
    );
}

#[test]
fn numbers_and_booleans_are_the_symbols_they_spell() {
    assert_eq!(
        symbols("[1,2.50,true,-0,1E2,12345678901234567890123]"),
        [json!(["1", "2.50", "true", "-0", "1E2", "12345678901234567890123"])]
    );
}

#[test]
fn positions_count_records_across_inputs() {
    let output = ok("cat >a; printf '#id\\tseq\\nx\\tp\\n\\tq\\n' >b; seq-map a b a", "\n[\"a\"]\n\n[]\n");
    assert_eq!(fields(&output, "id"), ["1", "2", "x", "4", "5", "6"]);
}

/// Valid and broken lines alike must be judged as `serde_json` judges them.
#[test]
fn json_is_parsed_as_serde_json_parses_it() {
    let tokens = [
        r#""a""#,
        r#""a long symbol that crosses several vectors""#,
        r#""\u0061\n""#,
        r#""é\"\\""#,
        r#""""#,
        r#""\ud83d\ude00""#,
        r#""\ud83d""#,
        r#""\x""#,
        "\"\t\"",
        "7",
        "07",
        "-",
        "null",
        "true",
        "truer",
        "[]",
        "\"",
        ",",
        " ",
        "]",
        "}",
        ":",
    ];
    let mut random = fastrand::Rng::with_seed(2);
    let (mut input, mut wanted) = (String::new(), Vec::new());
    for _ in 0..20_000 {
        let range = if random.bool() { 6 } else { tokens.len() };
        let items: Vec<&str> = (0..random.usize(..5)).map(|_| tokens[random.usize(..range)]).collect();
        let array = format!("[{}]", items.join([",", ", ", " ,\t", ""][random.usize(..4)]));
        input += &if random.bool() { format!("{array}\n") } else { format!("{{\"seq\":{array}}}\n") };
        let symbol = |item: Value| match item {
            Value::String(text) => Some(text),
            Value::Number(_) | Value::Bool(_) => Some(item.to_string()),
            _ => None,
        };
        let parsed = serde_json::from_str::<Vec<Value>>(&array).ok();
        wanted.extend(parsed.and_then(|items| items.into_iter().map(symbol).collect::<Option<Value>>()));
    }
    let ran = Shell::new().run("seq-map --from jsonl --skip-bad", input);
    assert_eq!(records(&ran.stdout).iter().map(|record| record["seq"].clone()).collect::<Vec<_>>(), wanted);
    assert!(ran.stderr.contains(&format!("skipped {} bad", 20_000 - wanted.len())), "{}", ran.stderr);
}

#[test]
fn bad_records_say_what_is_wrong() {
    for (line, words) in [
        (r#"["a",null]"#, "symbol 2 is null"),
        (r#"[["a"],["b"]]"#, "seq-import --from json"),
        (r#"["a","b"#, "ends in the middle"),
        (r#"["a"]["b"]"#, "bad JSON at byte 6"),
        (r#""a""#, "is not a record"),
        (r#"{"id":1,"tokens":["a"]}"#, r#"only "id", "tokens""#),
        (r#"{"seq":"a b"}"#, "not an array"),
        (r#"{"seq":["a"],"seq":["b"]}"#, "occurs twice"),
        (r#"{"seq":["a"],"count":0}"#, "whole number"),
        (r#"{"seq":["a"],"count":1.5}"#, "whole number"),
        (r#"{"seq":["a"],"count":18446744073709551616}"#, "whole number"),
        (r#"{"symbol":"a","left":null,"right":null}"#, "got cells"),
        (r#"{"symbol":"a","cluster":"a","count":1}"#, "got members"),
        (r#"{"group":null,"grammar":"a"}"#, "got grammars"),
    ] {
        refused("seq-map", format!("[]\n\n{line}\n"), &["seq-map: <stdin>:3: ", words]);
    }
    refused("seq-map", b"a\tb\ncaf\xe9\tb\n", &["<stdin>:2: ", "not UTF-8", "--encoding"]);
}

#[test]
fn records_before_an_error_are_written_whole() {
    let ran = Shell::new().run("seq-map -j 4", seqs(&["a b c"]).repeat(50_000) + "[oops\n[null]\n");
    assert_eq!((ran.status, records(&ran.stdout).len()), (Some(2), 50_000));
    assert!(ran.stderr.contains(":50001:"), "{}", ran.stderr);
}

#[test]
fn another_field_can_hold_the_symbols() {
    assert_eq!(
        ok("seq-map --field calls", r#"{"calls":["a"],"k":1}"#),
        "{\"id\":1,\"seq\":[\"a\"],\"k\":1}\n"
    );
    assert_eq!(ok("seq-map --field calls", "#id\tcalls\nx\ta\tb\n"), "#id\tseq\nx\ta\tb\n");
    refused("seq-map", "#id\tcalls\nx\ta\tb\n", &["--field"]);
}

#[test]
fn every_byte_between_tabs_is_data() {
    assert_eq!(
        symbols("a\t\"b\nC:\\tmp\t\t 3\" pipe\t\x07\rx\t\t\n"),
        [json!(["a", "\"b"]), json!(["C:\\tmp", " 3\" pipe", "\x07\rx"])]
    );
}

#[test]
fn tsv_that_looks_like_something_else_at_first_is_read() {
    assert_eq!(symbols("Create Fine\nPay, late\na\tb\n").len(), 3);
    assert_eq!(symbols("a\nb\n"), [json!(["a"]), json!(["b"])]);
    assert_eq!(symbols("[\t1\t]\n{\t}\n"), [json!(["[", "1", "]"]), json!(["{", "}"])]);
    assert_eq!(symbols("[INFO]\n{\n[WARN]\tdisk\n").len(), 3);
    assert_eq!(symbols("#include\tseq_file\n#\tdefine\tseq\n").len(), 2);
    assert_eq!(symbols("switch\tcase\tevent\nif\treturn\n").len(), 2);
    assert_eq!(fields(&ok("seq-map --from tsv --to jsonl", "Create Fine\n"), "id seq"), ["1 Create Fine"]);
}

#[test]
fn other_files_are_refused_with_the_command_that_reads_them() {
    for (input, words) in [
        ("case,activity\n1,open\n", "seq-import"),
        ("Case ID\tActivity\n1\topen\n", "one event a row"),
        ("Exported\ttoday\n\t\nCase ID\tActivity\n1\topen\n", "one event a row"),
        ("[\"a\",\n \"c\"]\n", "--from json"),
        ("\"a\"\t\"b\"\n\"c\"\t\"d\"\n", "in quotes"),
        ("[\"a\"]\r[\"b\"]\r", "carriage returns"),
        ("#id\tseq\r1\ta\r", "carriage returns"),
        ("#id\tseq\n1,a,b\n", "no tabs"),
        ("#sequences\taccepted\trejected\n2\t1\t1\n", "got summaries"),
        ("device\tseq\nphone\ta\n", "looks like a header"),
        ("#symbol\tright\tcount\na\tb\t1\n", "fits no kind"),
        ("count\t#symbol\tcluster\n1\ta\tb\n", "fits no kind"),
        ("#id\tseq\tlabel\n1\ta\tx\n", "move other columns"),
        ("a;b;c\nd;e\n", "--from wide"),
        ("x,\"tab\there\"\ny,z\n", "CSV"),
        ("return\nif return\t\n", "--from words"),
        ("[\n\t[\"a\", \"b\"],\n\t[\"c\"]\n]\n", "--from json"),
        ("{\n  \"seq\": [\"a\"]\n}\n", "--from json"),
        ("[[\"a\"],\n [\"c\"]]\n", "--from json"),
        ("{\"case\":1,\"activity\":\"a\"}\n", "seq-import"),
        ("<?xml version=\"1.0\"?>\n<log>\n", "XES"),
        ("id\tseq\n1\ta\n", "begin it with #"),
        ("\"#id\"\t\"seq\"\n1\ta\n", "quotes"),
        ("a\tb\rc\td\r", "carriage returns"),
        ("a\tb\rc\td", "carriage returns"),
        ("a\0\t\0b\0\n\0", "not UTF-8"),
    ] {
        let ran = Shell::new().run("seq-matrix", input);
        assert!(ran.status == Some(2) && ran.stderr.contains(words), "{input:?}: {}", ran.stderr);
    }
}

#[test]
fn a_bad_first_line_of_json_can_be_skipped() {
    let ran = Shell::new().run("seq-map --skip-bad", "export\n[\"a\"]\n");
    assert_eq!((ran.status, fields(&ran.stdout, "id seq")), (Some(0), vec!["2 a".to_owned()]));
}

#[test]
fn headers() {
    let file = "#id\tcount\tnote\tseq\n007\t02\t\ta\tb\n";
    let record = "{\"id\":\"007\",\"seq\":[\"a\",\"b\"],\"count\":2,\"note\":null}\n";
    assert_eq!(ok("seq-map --to jsonl", format!("{file}\u{feff}{file}")), record.repeat(2));
    assert_eq!(ok("seq-map --to jsonl", "#ID\t Count\tnote\tSeq \t\n007\t2\t\ta\tb\n"), record);
    refused("seq-map", format!("{file}#id\tseq\n"), &[":3: ", "differs"]);
    refused("seq-map", format!("a\tb\n{file}"), &[":2: ", "first line"]);
    refused("seq-map", "#id\tk\tk\tseq\n", &["two columns \"k\""]);
    refused("seq-matrix", "#symbol\tleft\tright\tcount\na\tb\n", &[":2: ", "before the column right"]);
    refused("seq-matrix", "#symbol\tleft\tright\tcount\na\t\t\t1\t1\n", &[":2: ", "more columns"]);
}

#[test]
fn joined_gzip_files_are_read_to_the_end() {
    assert_eq!(records(&ok("cat >x; (gzip <x; gzip <x) | seq-map", seqs(&["a"]))).len(), 2);
}

#[test]
fn a_live_stream_flows_and_an_error_does_not_wait_for_its_end() {
    // The input stays open until the reader of the output has seen what it waits for.
    for (line, wanted) in [("[7]", "{\"id\":1,\"seq\":[\"7\"]}\n"), ("a", "#id\tseq\n")] {
        let command = format!(
            "mkfifo seen; (echo '{line}'; read <seen) | seq-decompose | (head -n 1; echo >seen; cat >rest)"
        );
        assert_eq!(ok(&command, ""), wanted);
    }
    let command = "mkfifo ended; (echo '[null]'; read <ended) | (seq-decompose 2>err; echo $?; echo >ended)";
    assert_eq!(ok(command, ""), "2\n");
}

#[test]
fn a_line_without_end_is_refused() {
    refused("seq-map /dev/zero", "", &["/dev/zero:1: ", "256 MiB"]);
}

#[test]
fn deep_nesting_overflows_no_stack() {
    let nested = "[".repeat(500_000) + &"]".repeat(500_000);
    let line = format!("{{\"id\":1,\"seq\":[],\"deep\":{nested}}}\n");
    assert_eq!(ok("seq-map", &line), line);
    refused("seq-map", nested, &["nested"]);
}

#[test]
fn rules_as_text_are_told_from_records() {
    refused("seq-infer --to text | seq-report", "a\tb\na\tb\n", &["rules as text", "seq-match -f"]);
}

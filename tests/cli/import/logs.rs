//! `--pattern` and `--mask`.

use super::import;
use crate::shell::{Shell, fields, jsonl, ok, refused};

const PATTERN: &str = r"--pattern '^(?<time>\d+) \[(?<case>\w+)\] (?<symbol>.*)'";

#[test]
fn named_groups_are_columns() {
    for newline in ["\n", "\r\n", "\r", " \n\n"] {
        let log = "\u{feff}2 [k] b\n1 [José] né\n1 [k]  a\n".replace('\n', newline);
        assert_eq!(import(PATTERN, log), ["k a b", "José né"]);
    }
    assert_eq!(import(PATTERN, "\x1b[2m1\x1b[0m [k] \x1b[1;31mfailed\x1b[m\x1b[K\n"), ["k failed"]);
    assert_eq!(
        import(r"--pattern '(?<p>\pL)=(?<q>\d)' --case p --symbol q", "{\"a=1\"}\n[é=2\n"),
        ["a 1", "é 2"]
    );
}

#[test]
fn lines_that_do_not_match_are_counted() {
    let ran = Shell::new().run(&format!("echo other >p; seq-import {PATTERN} p -"), "1 [k] a\n-- MARK --\n");
    assert_eq!((ran.status, fields(&ran.stdout, "seq")), (Some(0), vec!["a".to_owned()]));
    assert!(ran.stderr.contains("2 lines") && ran.stderr.contains("p:1"), "{}", ran.stderr);
    assert_eq!(ok(&format!("seq-import {PATTERN}"), ""), "");
}

#[test]
fn mistakes_are_refused_with_their_place() {
    let import = format!("seq-import {PATTERN}");
    refused(&import, "\nfirst line\nsecond\n", &[":2: ", "matches no line", "first line"]);
    refused("seq-import --pattern 'ab(c'", "", &["unclosed group", "ab(c\n      ^"]);
    refused("seq-import --pattern '(?<case>.)(.*)'", "", &["(?<symbol>"]);
    refused(&format!("{import} --from words"), "", &["--pattern", "--from"]);
    refused(&import, b"1 [k] a\n2 [k] \xe9\n", &[":2: ", "--encoding"]);
    assert_eq!(
        fields(&ok(&format!("{import} --skip-bad 2>/dev/null"), b"1 [k] a\n2 [k] \xe9\n"), "seq"),
        ["a"]
    );
    let unnamed_time = r"seq-import --pattern '(?<when>\S+) (?<case>.) (?<symbol>.)'";
    refused(unnamed_time, "2031-03-04 k b\n2031-03-03 k a\n", &["--time when"]);
}

#[test]
fn threads_change_nothing() {
    let shell = Shell::new();
    shell.ok(r#"awk 'BEGIN { for (i = 0; i < 30000; i++) print (i % 97 ? i % 1000 : "x"), "[" i % 13 "] took", i, "ms" }' >log"#, "");
    let import = format!("seq-import {PATTERN} --mask --each @line --each @time log 2>&1");
    shell.same(&format!("{import} -j 1"), &format!("{import} -j 4"));
}

#[test]
fn a_live_log_ends_in_an_alert_with_its_line() {
    let wait = "for i in {1..300}; do [ -s out ] && break; sleep .1; done; cp out seen";
    let alert = format!(
        "seq-import {PATTERN} --mask --each @line --each @time --idle 1h | seq-match -e '\"open <*>\" close' --explain"
    );
    let output =
        ok(&format!("(cat; {wait}) | {alert} >out; cat seen"), "0 [k] open 7\n5 [k] wipe\n9999 [j] open 8\n");
    assert_eq!(fields(&output, "id where"), [r#"k {"line":2,"time":5}"#]);
}

#[test]
fn lines_that_do_not_match_keep_no_case_open() {
    let chatter = "for i in {1..3000}; do [ -s out ] && break; echo other; sleep .01; done; cp out seen";
    let command = format!("(cat; {chatter}) | seq-import {PATTERN} --idle 0.5s >out 2>/dev/null; cat seen");
    assert_eq!(fields(&ok(&command, "0 [k] open\n"), "id seq"), ["k open"]);
}

#[test]
fn masks_hide_what_varies_and_keep_the_rest() {
    let cases = [
        ("sent blk_-17 of 8.5 KB", "sent <*> of <*>"),
        ("cannot open /etc/motd.", "cannot open <*>."),
        (r"read C:\Users\ann\a.txt: denied", "read <*>: denied"),
        ("GET https://example.org/a?b=c failed", "GET <*> failed"),
        ("mail to ann@example.org via fe80::a", "mail to <*> via <*>"),
        ("link aa:bb:cc:0d:ee:ff down at gate.example.com", "link <*> down at <*>"),
        ("up since Tue Mar  4 08:00:00", "up since <*>"),
        ("login for ann from gate, user=bo", "login for <*> from gate, user=<*>"),
        ("closed for user  ann", "closed for user <*>"),
        ("key deadbeef, peers 192.0.2.1:22, 192.0.2.2:22", "key <*>, peers <*>"),
        ("got 1190 bytes (1.16 KB) in <1 sec", "got <*> in <*>"),
        ("文件12已删除 é1 é", "文件<*>已删除 <*> é"),
    ];
    let same = [
        "user created",
        "result=failed",
        "wait4() on I/O, read/write...",
        "Map.get() threw java.io.IOException",
    ];
    let (messages, masked): (Vec<_>, Vec<_>) = cases.into_iter().chain(same.map(|text| (text, text))).unzip();
    let lists: Vec<_> = messages.iter().map(|&message| vec![message.to_owned()]).collect();
    assert_eq!(fields(&ok("seq-import --mask", jsonl(&lists)), "seq"), masked);
    let lines = ok("seq-import --mask --pattern '(?<symbol>.*)' --case @line", messages.join("\n"));
    assert_eq!(fields(&lines, "seq"), masked);
}

#[test]
fn any_text_can_be_masked() {
    let pieces =
        ["1", "a", "é", "文", "🙂", " ", " (", ")", "<", ">", ":", "::", ".", "/", "=", "user", " KB", "://"];
    let mut random = fastrand::Rng::with_seed(1);
    let mut message =
        || (0..random.usize(..9)).map(|_| pieces[random.usize(..pieces.len())]).collect::<String>();
    let lists: Vec<_> = (0..20_000).map(|_| vec![message()]).collect();
    let masked = fields(&ok("seq-import --mask", jsonl(&lists)), "seq");
    assert_eq!(masked.len(), lists.len());
    assert!(masked.iter().zip(&lists).all(|(masked, list)| masked.is_empty() == list[0].is_empty()));
}

#[test]
fn a_last_group_takes_the_rest_of_the_line_unless_flags_say_otherwise() {
    let cases = [
        (r"^(?<case>\d) (?<symbol>.*)", "café au lait"),
        (r"^(?P<case>\d) (\w+ )(?P<symbol>.*)$", "au lait"),
        (r"^(?<case>\d) (?<symbol>\w+)|^x(?<other>.*)", "café"),
        (r"(?U)^(?<case>\d) (?<symbol>\S\S)(?<other>.*)", "ca"),
    ];
    for (pattern, symbol) in cases {
        assert_eq!(
            fields(&ok(&format!("seq-import --pattern '{pattern}'"), "1 café au lait\r\n"), "seq"),
            [symbol]
        );
    }
    let lazy =
        ok(r"seq-import --pattern '(?U)^(?<case>\d) (?<symbol>\S)(?<other>.*)' --carry other", "1 ab\n");
    assert_eq!(fields(&lazy, "other"), ["null"]);
}

#[test]
fn lines_that_differ_only_in_digits_keep_what_depends_on_those() {
    let calls =
        ok("seq-import --mask --pattern '(?<case>.) (?<symbol>.*)'", "1 dup2(3)\n1 dup3(4)\n2 dup2(5)\n");
    assert_eq!(fields(&calls, "id seq"), ["1 dup2(<*>) dup3(<*>)", "2 dup2(<*>)"]);
    for digit in ["4", "[45]", "[^0-3]", "(?i:\\x34)", "[[:digit:]--2]"] {
        let options = format!("--pattern '^(?<case>k) (?:{digit}\\d )?(?<symbol>.+)$'");
        assert_eq!(import(&options, "k 20 a\nk 44 a\nk 21 a\n"), ["k 20 a a 21 a"], "{digit}");
    }
}

#[test]
fn more_kinds_of_line_than_are_remembered_are_all_read() {
    let shell = Shell::new();
    shell.ok("seq 60000 | tr 0-9 g-p | sed 's/^/a longer message that ends in /' >words; sed 's/^/1 [k] /' words >log", "");
    shell.same(
        &format!("seq-import -j 1 --mask --to tsv {PATTERN} log | tail -n 1 | cut -f 2-"),
        "paste -s words",
    );
}

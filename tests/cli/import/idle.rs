use super::import;
use crate::shell::{Shell, fields, ok, refused};

#[test]
fn a_long_pause_ends_a_case() {
    let text = "case,act,time\nk,a,0\nj,x,1\nk,b,10\nk,d,21\nk,c,20.5\nj,y,22\n";
    assert_eq!(import("--idle 10s", text), ["k a b", "j x", "k c d", "j y"]);
    assert_eq!(import("--idle 1m", text), ["k a b c d", "j x y"]);
    assert_eq!(import("--idle 10d --time-format days", text), import("--idle 10", text));
}

#[test]
fn an_event_far_behind_the_clock_is_a_bad_record() {
    let text = "case,act,time\nk,a,900\nj,x,1\nk,b,890\n";
    refused("seq-import --idle 10s", text, &[":3: ", "<stdin>:2", "sort"]);
    assert_eq!(import("--idle 10s --skip-bad 2>/dev/null", text), ["k b a"]);
    refused(
        "seq-import --idle 10s --skip-bad",
        text.to_owned() + &"j,x,1\n".repeat(101),
        &[":105: ", "<stdin>:2"],
    );
}

#[test]
fn pauses_between_dates_without_separators_are_measured_in_time() {
    let text = "case,act,time\nk,a,20310101105959\nk,b,20310101110001\nk,c,20310101111002\n";
    assert_eq!(import("--idle 10m", text), ["k a b", "k c"]);
    assert_eq!(import("--idle 10m --time-format ymd", text), ["k a b", "k c"]);
    refused(
        "seq-import --idle 1h",
        "case,act,time\nk,a,20310131\nk,b,20310132\n",
        &[":3: ", "--time-format s"],
    );
    for format in ["", "--time-format %T"] {
        refused(
            &format!("seq-import --idle 1h {format}"),
            "case,act,time\nk,a,23:59:50\n",
            &[":2: ", "midnight"],
        );
    }
}

#[test]
fn stretches_are_those_of_a_plain_search() {
    let mut random = fastrand::Rng::with_seed(3);
    let (mut text, mut time, mut done) = ("case,act,time\n".to_owned(), 0, Vec::new());
    let mut open: Vec<(u32, String)> = vec![(0, String::new()); 20];
    for event in 0..20_000 {
        let case = random.usize(..open.len());
        time += random.u32(..3);
        text += &format!("c{case},{event},{time}\n");
        let (last, line) = &mut open[case];
        if line.is_empty() || time - *last > 25 {
            done.push(std::mem::replace(line, format!("c{case}")));
        }
        (*last, *line) = (time, format!("{line} {event}"));
    }
    done.extend(open.into_iter().map(|(_, line)| line));
    done.retain(|line| !line.is_empty());
    let mut found = import("--idle 25s", &text);
    found.sort();
    done.sort();
    assert!(found == done);
}

#[test]
fn a_live_log_flows() {
    // The log stays open until something has come out.
    let live = |idle: &str, text: &str| {
        let wait = "for i in {1..300}; do [ -s out ] && break; sleep .1; done; cp out seen";
        fields(&ok(&format!("(cat; {wait}) | seq-import --idle {idle} >out; cat seen"), text), "id seq")
    };
    assert_eq!(live("1h", "case,act,time\nk,a,0\nj,b,9999\n"), ["k a"]);
    assert_eq!(live("0.1s", "{\"case\":\"k\",\"act\":\"a\",\"time\":0}\n"), ["k a"]);
    assert_eq!(live("0.1s", "case,act\nk,a\n"), ["k a"]);
}

#[test]
fn a_pipe_that_stalls_for_less_than_the_duration_changes_nothing() {
    let log = "printf 'case,act,time\\nk,a,0\\nj,x,3600\\n'; sleep .7; echo k,b,3600";
    assert_eq!(fields(&ok(&format!("({log}) | seq-import --idle 1h"), ""), "id seq"), ["k a b", "j x"]);
}

#[test]
#[cfg(target_os = "linux")]
fn memory_follows_the_open_cases() {
    // A million cases, each with a symbol of its own, would take over 100 MB to hold.
    let log = r#"awk 'BEGIN { print "case,act,time"; for (i = 0; i < 1e6; i++) print "case" i ",symbol-of-case-" i "," i }'"#;
    let peak = "grep VmHWM /proc/$(cat pid)/status >peak";
    let shell = Shell::new();
    let command = format!("({log}; {peak}) | (echo $BASHPID >pid; exec seq-import -j 2 --idle 100s) | wc -l");
    assert_eq!(shell.ok(&command, "").trim(), "1000000");
    let kilobytes: u32 = shell.ok("tr -dc 0-9 <peak", "").parse().unwrap();
    assert!(kilobytes < 40_000, "{kilobytes} kB");
}

#[test]
fn what_cannot_be_measured_is_refused() {
    refused("seq-import --idle 1h", "case,act\nk,a\n", &["--time"]);
    refused("seq-import --idle 1h", "case,act,time\nk,a,01/03/2031\n", &[":2: ", "--time-format"]);
    refused("seq-import --idle soon", "", &["--idle", "30m"]);
}

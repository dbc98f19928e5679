use super::import;
use crate::shell::{ok, refused};

/// One case, whose events are named by their rows from 1.
fn table(times: &[&str]) -> String {
    (1..)
        .zip(times)
        .fold("case\tact\ttime\n".to_owned(), |text, (row, time)| text + &format!("k\t{row}\t{time}\n"))
}

#[track_caller]
fn order(options: &str, times: &[&str]) -> String {
    import(options, table(times))[0].replace(['k', ' '], "")
}

#[test]
fn each_spelling_is_the_same_instant() {
    for time in [
        "2031-03-25T14:30:00Z",
        "2031-03-25 15:30:00.000+01:00",
        "2031-03-25T09:00:00,0-0530",
        "2031-03-25 16:30:00+02",
        "2031-03-25T15:30:00+01:00[Europe/Paris]",
        "2031-03-25 15:30:00 +0100 CET",
        "2031-03-25 02:30:00 PM",
        "2031/3/25 14:30",
        "2031年3月25日 14:30",
        "20310325T143000Z",
        "20310325T1430",
        "25/Mar/31:14:30:00",
        "25/03/2031 14:30",
        "25.03.2031, 14.30.00",
        "3/25/2031 2:30\u{202f}PM",
        "3/25/31 2:30 p.m.",
        "Tue, 25 Mar 2031 10:30:00 EDT",
        "Tuesday, March 25th, 2031 at 2:30 PM",
        "25/Mar/2031:14:30:00 +0000",
        "25-MAR-31 02.30.00.000000 PM",
        "25MAR2031:14:30:00",
        "Tue Mar 25 14:30:00 UTC 2031",
        "Tue Mar 25 2031 15:30:00 GMT+0100 (Central European Time)",
        "1932215400",
        "1932215400000",
        "1932215400000000000",
        "1.9322154E+09",
    ] {
        let times = ["2031-03-25T14:30:00.000000001Z", time, "2031-03-25T14:29:59.999999999Z"];
        assert_eq!(order("--time-zone UTC", &times), "321", "{time}");
    }
}

#[test]
fn what_is_no_time_is_refused() {
    for time in [
        "2031-02-30",
        "2031-03-25 25:00",
        "2031-03-25 14:30 XYZ",
        "13/13/2031",
        "1,234",
        "NaN",
        "1e99",
        "12.5x",
    ] {
        refused("seq-import", table(&[time]), &[":2: ", "--time-format"]);
    }
}

#[test]
fn numbers_are_compared_exactly() {
    assert_eq!(order("", &["10", "9,5", "-1", "9.25", "1e1"]), "34215");
    assert_eq!(order("", &["1700000000000000002", "1700000000000000001"]), "21");
    // A counter that passes through the range of epoch times has one unit throughout.
    assert_eq!(order("", &["700000000000", "2000000000", "5"]), "321");
    assert_eq!(order("", &["12:10 AM", "12:05 PM", "9:00"]), "132");
    assert_eq!(order("", &["9999-12-31", "0001-01-01", "1969-12-31"]), "231");
}

#[test]
fn the_order_of_day_and_month_is_settled_or_refused() {
    let open = ["01/03/2031", "02/01/2031"];
    assert_eq!(order("", &[open[0], open[1], "25/03/2031"]), "213");
    assert_eq!(order("", &[open[0], open[1], "03/25/2031"]), "123");
    assert_eq!(order("", &["02/03/2031", "01/03/2031"]), "21");
    assert_eq!(order("--time-format dmy", &open), "21");
    assert_eq!(order("--time-format %m/%d/%Y", &open), "12");
    refused("seq-import", table(&open), &[":2: ", "case \"k\"", "--time-format dmy"]);
    refused("seq-import", table(&["28-02-24", "01-03-24"]), &["--time-format ymd"]);
    assert_eq!(order("--time-format ymd", &["28-02-24", "01-03-24"]), "21");
    refused("seq-import", table(&["25/03/2031", "03/25/2031"]), &[":3: ", "<stdin>:2", "--time-format"]);
}

#[test]
fn times_without_an_offset_need_a_zone_only_where_it_matters() {
    let times = ["2031-07-01 12:00", "2031-07-01T11:00Z"];
    refused("seq-import", table(&times), &["--time-zone"]);
    assert_eq!(order("--time-zone UTC", &times), "21");
    assert_eq!(order("--time-zone +02:00", &times), "12");
    assert_eq!(order("", &["2031-07-03", times[1]]), "21");
}

#[test]
fn patterns_read_other_spellings() {
    assert_eq!(order("--time-format '%b %d %T'", &["Mar  1 09:00:00", "Feb 29 10:00:00"]), "21");
    assert_eq!(order("--time-format '%Hh%M%z'", &["09h00+0000", "10h00+0200"]), "21");
    assert_eq!(order("--time-format %Y-%j", &["2031-100", "2031-099"]), "21");
    refused("seq-import --time-format YYYY-MM-DD", "", &["--time-format", "%d"]);
}

#[test]
fn a_date_and_a_time_of_day_may_have_a_column_each() {
    let text =
        "case,act,Date,Time\nk,c,2031-03-02,08:00\nk,b,2031-03-01,10:00\nk,a,2031-03-01,2031-03-01 09:00\n";
    assert_eq!(import("", text), ["k a b c"]);
    assert_eq!(ok("seq-import --time date --time time", text), ok("seq-import", text));
}

#[test]
fn a_column_of_dates_is_never_passed_over() {
    for (date, time) in [("date", "timestamp"), ("'Order Date'", "time"), ("day", "time"), ("Datum", "ts")] {
        let header = format!("case,act,{date},{time}").replace('\'', "");
        let text = format!("{header}\nk,a,2031-01-01,09:00\nk,b,2031-01-02,08:00\n");
        let options = format!("--time {date} --time {time}");
        refused("seq-import", &text, &[":2: ", &options]);
        assert_eq!(import(&options, &text), ["k a b"]);
        assert_eq!(import(&format!("--time {time}"), &text), ["k b a"]);
    }
    refused("seq-import", "case,act,day,time\nk,a,1,09:00\n", &["--time day"]);
}

#[test]
fn dates_without_separators_are_read_as_told() {
    assert_eq!(order("--time-format dmy", &["31122030", "02012031", "010131", "01012031120000"]), "1342");
    assert_eq!(order("--time-format mdy", &["12312030", "01022031 08:00", "01022031"]), "132");
    for options in ["", "--time-format ymd"] {
        assert_eq!(order(options, &["20310101120000", "20310102", "20310101"]), "312");
    }
    assert_eq!(order("", &["20310101120000", "20310102", "7"]), "321");
    for time in ["2012031", "20111201", "3112301200"] {
        refused("seq-import --time-format dmy", table(&[time]), &[":2: ", "--time-format"]);
    }
}

#[test]
fn an_hour_is_no_year_and_milliseconds_are_no_fraction() {
    for times in [
        ["26 Mar 09:10:00", "25 Mar 23:10:00"],
        ["Jul  1 00:00:03", "Jun 30 23:59:57"],
        ["03-26 09:10:00.5", "03-25 23:10:00.5"],
        ["20311223-22:15:35:104", "20311223-22:15:35:98"],
        ["2031-12-23 22:15:35:104", "2031-12-23 22:15:35:98"],
    ] {
        assert_eq!(order("", &times), "21", "{times:?}");
    }
    refused("seq-import", table(&["2031-03-25", "25 Mar 23:10"]), &[":3: ", "without a year"]);
}

#[test]
fn patterns_are_those_of_strptime() {
    for (pattern, times) in [
        ("%FT%T%z", ["2031-03-25T14:30:00Z", "2031-03-25T15:00:00+01:00"]),
        ("%a %b %e %T %Z %Y", ["Tue Mar 25 14:30:00 UTC 2031", "Tuesday March 25 15:00:00 CET 2031"]),
        ("%F %R %z %Z", ["2031-03-25 14:30 +00 UTC", "2031-03-25 15:00 +0100 CET"]),
        ("%c", ["Wed Mar 26 09:00:00 2031", "Tue Mar 25 14:30:00 2031"]),
        ("%x %r", ["03/25/31 01:00:00 PM", "03/25/31 11:00:00 AM"]),
        ("%EY %Od %B", ["2031 01 Apr", "2031 25 March"]),
        ("%j %H:%M", ["085 09:00", "084 14:30"]),
        ("%a %d %b %R", ["Wed 26 Mar 09:00", "Tue 25 Mar 14:30"]),
        ("%G-W%V-%u", ["2031-W14-1", "2031-W13-7"]),
        ("%Y %m", ["2031 04", "2031 03"]),
        ("%s%.f", ["1932215400.5", "1932215400.25"]),
    ] {
        assert_eq!(order(&format!("--time-format '{pattern}'"), &times), "21", "{pattern}");
    }
    for pattern in ["%a %T", "%d %T", "%Y %W", "%F %I:%M", "%F %J"] {
        refused(&format!("seq-import --time-format '{pattern}'"), "", &["--time-format cannot be"]);
    }
}

#[test]
fn syslog_times_may_pad_their_days_and_hours_with_spaces() {
    let table = "case,activity,time\nk,c,Mar 14 10:00:00\nk,b,Mar 14  9:00:00\nk,a,Mar  4 23:00:00\n";
    assert_eq!(import("", table), ["k a b c"]);
}

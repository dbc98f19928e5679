//! The usual names of the columns of an event table, each list with the most telling first.

/// Names are compared in lower case, without anything but letters and digits.
pub const CASE: &[&str] = &["caseconceptname", "caseid", "case", "traceid", "trace", "sessionid", "session"];
pub const SYMBOL: &[&str] =
    &["conceptname", "activity", "activityname", "eventname", "eventtype", "event", "action", "task", "act"];

/// The place of a column's name in one of the lists.
pub fn rank(names: &[&str], column: &str) -> Option<usize> {
    let bare: String = column.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect();
    names.iter().position(|name| *name == bare)
}

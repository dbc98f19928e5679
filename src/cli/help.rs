//! The text of `--help`.

use super::Tool;

const WIDTH: usize = 80;
const DESCRIPTION_COLUMN: usize = 28;

pub fn text(tool: &Tool) -> String {
    let mut text = format!("Usage: {} [OPTION]... {}\n\n", tool.name, tool.operands);
    text += &wrap(tool.about, 0);
    text += "\nOptions:\n";
    for flag in tool.all_flags() {
        let indent = if flag.short.is_some() { 2 } else { 6 };
        let usage =
            format!("{:indent$}{} {}", "", flag.spellings().join(", "), flag.value.unwrap_or_default());
        if usage.len() < DESCRIPTION_COLUMN {
            text += &format!("{usage:DESCRIPTION_COLUMN$}");
        } else {
            text += &format!("{}\n{:DESCRIPTION_COLUMN$}", usage.trim_end(), "");
        }
        text += &wrap(&flag.description(), DESCRIPTION_COLUMN);
    }
    text += "\nExamples:\n";
    text.extend(tool.examples.lines().map(|example| format!("  {}\n", example.trim_start())));
    text + &format!("\nSee {}(1), and seqgram(7) for the suite.\n", tool.name)
}

/// Lines that start at `column`. The caller indents the first.
fn wrap(text: &str, column: usize) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split(' ') {
        match lines.last_mut().filter(|line| column + line.len() + 1 + word.len() <= WIDTH) {
            Some(line) => *line += &format!(" {word}"),
            None => lines.push(word.to_owned()),
        }
    }
    lines.join(&format!("\n{:column$}", "")) + "\n"
}

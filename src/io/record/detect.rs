//! Detecting an input's format from its start, and refusing what would be misread.

use std::fmt::Display;

use super::notations::marked_words;
use super::schema::{CELL, MEMBER};
use super::tsv::{FIRST_COLUMNS, Header};
use super::{Format, json, usual};
use crate::error::{Error, Result, excerpt};

/// How far to look for a tab, past lines that could be one-symbol sequences or something else.
const LOOK_AHEAD: usize = 4 << 20;
/// How many lines may stand above the header of an event table.
const TITLE_LINES: usize = 10;

#[derive(Clone, Debug)]
pub enum Syntax {
    Jsonl,
    Tsv(Option<Header>),
}

/// Decides between JSON Lines and TSV from the first lines that are not blank.
#[derive(Default)]
pub struct Detector {
    forced: Option<Format>,
    field: String,
    lines: usize,
    first_line: String,
    bytes: usize,
    settled: Option<Syntax>,
    /// A line with tabs between its columns has been seen.
    has_tabs: bool,
    /// The line before looked like the header of an event table with this many columns.
    event_header: Option<(usize, Error)>,
    /// Why to refuse the input, unless tabs show that it is TSV after all.
    suspicion: Option<Error>,
    /// The first line opens a JSON document, so later lines of JSON are parts of it, not records.
    opens_document: bool,
    /// One of the first two lines has all its columns in quotes.
    opens_quoted: bool,
    /// Lines have been handed on as TSV.
    released: bool,
}

impl Detector {
    pub fn new(forced: Option<Format>, field: &str) -> Self {
        Self { forced, field: field.to_owned(), ..Self::default() }
    }

    /// Whether further lines can change nothing.
    pub fn is_done(&self) -> bool {
        let past_titles = self.has_tabs && self.lines > TITLE_LINES && self.event_header.is_none();
        self.settled.is_some() || past_titles || self.bytes > LOOK_AHEAD
    }

    /// `place` puts the file and the line into an error.
    pub fn see(&mut self, line: &[u8], place: impl Fn(Error) -> Error) -> Result<()> {
        self.lines += 1;
        self.bytes += line.len() + 1;
        let text = String::from_utf8_lossy(line);
        if self.lines == 1 {
            self.opens_document = opens_document(&text);
            self.settled = self.by_first_line(line, &text).map_err(&place)?;
            if self.settled.is_some() {
                return Ok(());
            }
        }
        if self.lines <= 2 && is_all_quoted(&text) && std::mem::replace(&mut self.opens_quoted, true) {
            let problem = "every column is in quotes, which here would be part of the symbols";
            return Err(place(unless_tsv(problem, "read it with seq-import --from wide")));
        }
        let width = text.split('\t').count();
        if let Some((_, refusal)) = self.event_header.take().filter(|(columns, _)| *columns == width) {
            return Err(refusal);
        }
        if self.lines <= TITLE_LINES && is_event_header(&text) {
            let refusal = unless_tsv("this is a table with one event a row", "read it with seq-import");
            self.event_header = Some((width, place(refusal)));
        }
        if self.has_tabs || has_tabs_between_columns(&text) {
            (self.has_tabs, self.suspicion) = (true, None);
        } else if !self.opens_document && text.contains('"') && json::is_record(&text) {
            if self.released {
                return Err(place(Error::new(
                    "this line is JSON, but those before it are not; say --from jsonl",
                )));
            }
            self.settled = Some(Syntax::Jsonl);
        } else if let Some((problem, advice)) =
            (self.lines <= 2).then(|| marked_words(&self.first_line, &text)).flatten()
        {
            self.suspicion = Some(place(unless_tsv(problem, advice)));
        } else if self.suspicion.is_none() {
            self.suspicion = suspicion(text.trim_matches('\t')).map(place);
        }
        if self.lines == 1 {
            self.first_line = text.into_owned();
        }
        Ok(())
    }

    /// How to read the lines seen so far, or `None` if that takes more lines.
    pub fn verdict(&mut self, at_end: bool) -> Result<Option<Syntax>> {
        if self.settled.is_some() {
            return Ok(self.settled.clone());
        }
        if self.event_header.is_some() || self.suspicion.is_some() {
            if !at_end && !self.is_done() {
                return Ok(None);
            }
            let header = self.event_header.take().filter(|_| self.lines == 1).map(|(_, refusal)| refusal);
            if let Some(refusal) = header.or(self.suspicion.take()) {
                return Err(refusal);
            }
        }
        self.released |= self.lines > 0;
        Ok(Some(Syntax::Tsv(None)))
    }

    fn by_first_line(&self, line: &[u8], text: &str) -> Result<Option<Syntax>> {
        if self.forced == Some(Format::Jsonl) {
            return Ok(Some(Syntax::Jsonl));
        }
        let header = Header::parse(line, &self.field).filter(|_| !text.contains('\r'));
        if let Some(header) = &header {
            header.check()?;
        }
        if header.is_some() || self.forced.is_some() {
            return Ok(Some(Syntax::Tsv(header)));
        }
        // A bracket that is a column of its own is a symbol.
        let (first, has_tab) = text.split_once('\t').map_or((text, false), |(first, _)| (first, true));
        let opens_with_symbol = has_tab && matches!(first, "[" | "{");
        if !opens_with_symbol && json::is_record(text) {
            return Ok(Some(Syntax::Jsonl));
        }
        if let Some(refusal) = foreign(text, &self.field) {
            return Err(refusal);
        }
        let is_broken_json =
            !has_tab && ["[\"", "{\"", "['", "{'"].iter().any(|start| text.trim().starts_with(start));
        Ok(is_broken_json.then_some(Syntax::Jsonl))
    }
}

/// A refusal of something that could also be TSV.
fn unless_tsv(problem: impl Display, advice: &str) -> Error {
    Error::new(problem)
        .with_advice(format_args!("{advice}. If it really is TSV with one sequence a line, say --from tsv"))
}

/// What a first line shows to be something else, whatever follows.
fn foreign(line: &str, field: &str) -> Option<Error> {
    let columns: Vec<&str> =
        line.trim_end().split('\t').map(|column| column.trim_matches(['"', ' '])).collect();
    // `cut` and spreadsheets drop the #, or the columns that identify the kind.
    let is_bare_header = columns.last() == Some(&field)
        || (columns[0].eq_ignore_ascii_case("id") && columns[columns.len() - 1].eq_ignore_ascii_case(field))
        || [CELL.required, MEMBER.required, &CELL.fields[1..]]
            .iter()
            .any(|names| line.starts_with(&names.join("\t")));
    let is_marked = |column: &&str| {
        column
            .strip_prefix('#')
            .is_some_and(|name| FIRST_COLUMNS.iter().any(|first| first.eq_ignore_ascii_case(name)))
    };
    Some(if line.contains('\0') {
        Error::new("this is not UTF-8 text")
            .with_advice("unpack it, export it as text, or name its encoding with seq-import --encoding")
    } else if line.contains('\r') {
        unless_tsv("the lines end in carriage returns alone", r"pass them through tr '\r' '\n'")
    } else if line.starts_with("<?xml") || line.starts_with("<log ") || line.starts_with("<log>") {
        Error::new("this is XML").with_advice("read an XES log with seq-import")
    } else if is_bare_header {
        unless_tsv("this looks like a header", "begin it with # and leave out any quotes, or remove it")
    } else if columns.iter().any(is_marked) {
        Error::new(format_args!(
            "this header fits no kind of record in seqgram(5). It must begin with #, and for sequences end in {} \
             or the name that --field gives; move other columns before that",
            excerpt(field)
        ))
    } else {
        return None;
    })
}

/// Why a line without tabs may be something else than one symbol.
fn suspicion(line: &str) -> Option<Error> {
    let line = line.trim();
    let (what, advice) = if opens_document(line) {
        ("part of one JSON document", "read it with seq-import --from json")
    } else if line.starts_with(['[', '{']) && line.contains([',', '"']) {
        ("broken JSON", "mend it, or say --from jsonl --skip-bad")
    } else if line.contains([',', ';', '|']) {
        ("CSV", "read it with seq-import, or with seq-import --from wide if each row is a sequence")
    } else if line.contains(char::is_whitespace) {
        ("words", "read them with seq-import --from words, or the lines of a log with --pattern")
    } else {
        return None;
    };
    Some(unless_tsv(format_args!("there are no tabs, and {} looks like {what}", excerpt(line)), advice))
}

fn is_all_quoted(line: &str) -> bool {
    let is_quoted = |column: &str| column.len() > 1 && column.starts_with('"') && column.ends_with('"');
    line.trim_end().split('\t').all(is_quoted) && line.contains('\t')
}

fn opens_document(line: &str) -> bool {
    line.trim().starts_with(['[', '{']) && line.trim().ends_with(['[', '{', ','])
}

/// Tabs that indent or pad a line say nothing, and nor do those in a quoted field of a CSV.
fn has_tabs_between_columns(line: &str) -> bool {
    line.trim().split_once('\t').is_some_and(|(first, _)| {
        let opens_field = first.contains(",\"") || first.contains(";\"");
        !(opens_field && first.matches('"').count() % 2 == 1)
    })
}

fn is_event_header(line: &str) -> bool {
    const MAX_COLUMNS: usize = 1000;
    let separators: &[char] = if line.contains('\t') { &['\t'] } else { &[',', ';', '|'] };
    let mut columns: Vec<&str> =
        line.split(separators).filter(|name| !name.is_empty()).take(MAX_COLUMNS).collect();
    let has = |names| columns.iter().any(|column| usual::rank(names, column).is_some());
    // Source code has `case` and `event` too, but also punctuation and repeats.
    let has_names = has(usual::CASE) && has(usual::SYMBOL);
    columns.sort_unstable();
    has_names
        && columns.iter().all(|column| column.contains(char::is_alphanumeric))
        && columns.windows(2).all(|pair| pair[0] != pair[1])
}

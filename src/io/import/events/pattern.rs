//! The regular expression of `--pattern`. Its named groups are the columns of a line.

use std::borrow::Cow;
use std::ops::Range;
use std::str::FromStr;
use std::sync::LazyLock;

use regex::bytes::{CaptureLocations, Regex, RegexBuilder};
use regex_syntax::hir::{Class, Hir, HirKind};

use super::Cells;
use super::rivals::Sample;
use crate::error::{Error, Result};
use crate::io::import::Options;
use crate::io::import::columns::{Columns, listed};
use crate::io::import::skeletons::SkeletonCache;
use crate::io::record::usual;

/// A pattern that ends in a group `.*`, and sets no flag that could change its meaning.
static OPEN_ENDED: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^((?:[^(]|\([^?]|\(\?[:<P])*\(\?P?<\w+>)\.\*\)\$?$").expect("it is valid"));

pub struct LinePattern {
    unicode: Regex,
    /// The same for lines in ASCII. With small classes for `\w` and `\S`, far more patterns fit the
    /// one-pass engine, which finds groups without backtracking.
    ascii: Regex,
    names: Vec<String>,
    /// The number of the group of each name.
    groups: Vec<usize>,
    /// The group that takes the rest of the line. The engines only find its start, which saves most of their work.
    rest: Option<usize>,
    /// Lines that differ only in their digits have their groups in the same places.
    goes_by_skeleton: bool,
}

impl FromStr for LinePattern {
    type Err = regex::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        // This refuses a pattern whose groups could split a character.
        regex::Regex::new(text)?;
        let head = OPEN_ENDED.captures(text.as_bytes()).map(|found| format!("{})", &text[..found[1].len()]));
        let text = head.as_deref().unwrap_or(text);
        let unicode = Regex::new(text)?;
        // A class such as `\p{L}` has no ASCII form.
        let ascii = RegexBuilder::new(text).unicode(false).build().unwrap_or_else(|_| unicode.clone());
        let named = unicode.capture_names().enumerate();
        let (names, groups) = named.filter_map(|(group, name)| Some((name?.to_owned(), group))).unzip();
        let goes_by_skeleton = regex_syntax::parse(text).is_ok_and(|hir| !tells_digits_apart(&hir));
        let rest = head.is_some().then(|| unicode.captures_len() - 1);
        Ok(Self { unicode, ascii, names, groups, rest, goes_by_skeleton })
    }
}

impl LinePattern {
    pub(in crate::io::import) fn columns(&self, options: &Options) -> Result<Columns> {
        let wanted = &options.wanted;
        for (what, given, usual) in
            [("case", &wanted.cases, usual::CASE), ("symbol", &wanted.symbols, usual::SYMBOL)]
        {
            if given.is_empty() && !self.names.iter().any(|name| usual::rank(usual, name).is_some()) {
                let whole_file = if what == "case" { " (--case @file makes each file one case)" } else { "" };
                return Err(Error::new(format_args!(
                    "--pattern has no group for the {what}. {}; write one as (?<{what}>...), \
                     or name it with --{what}{whole_file}",
                    listed("named groups", &self.names)
                )));
            }
        }
        let columns = wanted.columns(self.names.clone())?;
        // Before any row has been seen, every spare group may hold times.
        Ok(Columns { rivals: Sample::new(&columns, options).rivals(), ..columns })
    }

    pub fn matcher(&self) -> Matcher<'_> {
        // A copy has a cache of its own, for which threads need not take turns.
        let engines = [&self.unicode, &self.ascii].map(|regex| (regex.clone(), regex.capture_locations()));
        Matcher {
            engines: Engines { pattern: self, engines },
            known: SkeletonCache::default(),
            columns: Vec::new(),
        }
    }
}

/// Whether some part of an expression matches one digit and not another.
fn tells_digits_apart(hir: &Hir) -> bool {
    let has_some = |ranges: &mut dyn Iterator<Item = (u32, u32)>| {
        let digits = ranges.map(|(start, end)| (start.max(b'0'.into())..=end.min(b'9'.into())).count());
        !matches!(digits.sum(), 0 | 10)
    };
    match hir.kind() {
        HirKind::Literal(literal) => literal.0.iter().any(u8::is_ascii_digit),
        HirKind::Class(Class::Unicode(class)) => {
            has_some(&mut class.iter().map(|range| (range.start().into(), range.end().into())))
        }
        HirKind::Class(Class::Bytes(class)) => {
            has_some(&mut class.iter().map(|range| (range.start().into(), range.end().into())))
        }
        other => other.subs().iter().any(tells_digits_apart),
    }
}

/// Applies a pattern on one thread.
pub struct Matcher<'a> {
    engines: Engines<'a>,
    /// The columns of the lines of each skeleton, or `None` if they do not match.
    known: SkeletonCache<Option<Vec<Range<usize>>>>,
    columns: Vec<Range<usize>>,
}

impl Matcher<'_> {
    #[inline]
    pub fn captures<'a>(&'a mut self, line: &'a str) -> Option<Captures<'a>> {
        let Self { engines, known, columns } = self;
        if engines.pattern.goes_by_skeleton
            && let Some(found) = known.get(line, || Some(engines.columns(line)?.collect()))
        {
            return Some(Captures { line, columns: found.as_ref()? });
        }
        columns.clear();
        columns.extend(engines.columns(line)?);
        Some(Captures { line, columns })
    }
}

struct Engines<'a> {
    pattern: &'a LinePattern,
    engines: [(Regex, CaptureLocations); 2],
}

impl Engines<'_> {
    /// Where each named group lies in the line. As in a table, white space around a value is dropped.
    #[inline]
    fn columns(&mut self, line: &str) -> Option<impl Iterator<Item = Range<usize>>> {
        let (pattern, (regex, locations)) = (self.pattern, &mut self.engines[usize::from(line.is_ascii())]);
        regex.captures_read(locations, line.as_bytes())?;
        Some(pattern.groups.iter().map(move |&group| {
            let Some((start, end)) = locations.get(group) else { return 0..0 };
            let value =
                line[start..if pattern.rest == Some(group) { line.len() } else { end }].trim_ascii_end();
            start + value.len() - value.trim_ascii_start().len()..start + value.len()
        }))
    }
}

pub struct Captures<'a> {
    line: &'a str,
    columns: &'a [Range<usize>],
}

impl Cells for Captures<'_> {
    #[inline(always)]
    fn text(&self, column: usize) -> Result<Cow<'_, str>> {
        Ok(self.line[self.columns[column].clone()].into())
    }
}

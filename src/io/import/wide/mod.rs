//! Text with one sequence a row: the cells of a wide table, or the words of a line.

mod columns;

use self::columns::WideColumns;
use super::Target;
use super::columns::case_id;
use super::kept::{Builtin, Kept, Place};
use super::origin::Origin;
use super::rows::{Row, each_line, each_row};
use super::writer::text_or_null;
use crate::error::{Error, Result};
use crate::io::record::Value;
use crate::io::stream::blocks::BlockReader;
use std::borrow::Cow;

pub fn read_words(input: BlockReader, origin: &Origin, target: &mut Target) -> Result<()> {
    let wanted = &target.options.wanted;
    let has_column = wanted.cases.iter().chain(&wanted.carried).any(|name| Builtin::named(name).is_none());
    if has_column || !wanted.symbols.is_empty() {
        return Err(Error::new(
            "words have no columns but @file and @line; leave out --case, --symbol and --carry, or say --from wide --separator ' '",
        ));
    }
    let (newline, cases) = (input.newline, wanted.cases.iter().filter_map(|name| Builtin::named(name)));
    target.parse_blocks(
        input,
        BlockReader::next_lines,
        |(), block| block,
        |target, block| {
            each_line(block.bytes(), newline, block.line, |line, text, _| {
                let place = origin.place(line);
                let parts: Vec<_> = cases.clone().map(|builtin| place.text(builtin)).collect();
                let id = case_id(parts.iter().map(|part| &**part));
                let id = id.as_deref().map(Value::Text);
                let value = |kept: &Kept, _| kept.builtin.map_or(Value::Null, |builtin| place.value(builtin));
                let written = text.and_then(|text| match text.trim() {
                    "" => Ok(()),
                    text if text.is_ascii() => {
                        target.emitter.write(id, text.split_ascii_whitespace(), &[], value, target.out)
                    }
                    text => target.emitter.write(id, text.split_whitespace(), &[], value, target.out),
                });
                written.or_else(|error| origin.reject(error, line))
            })
        },
    )
}

pub fn read_rows(mut input: BlockReader, origin: &Origin, target: &mut Target) -> Result<()> {
    let (dialect, columns) = columns::detect(&mut input, target.options)?;
    target.emitter.confirm_kept();
    target.parse_blocks(
        input,
        move |input| dialect.next_block(input),
        |(), block| block,
        |target, block| {
            each_row(dialect, block.bytes(), |place, row| {
                let line = block.line + place.lines;
                let written = row.and_then(|row| columns.write(&row, origin.place(line), target));
                written.or_else(|error| origin.reject(error, line))
            })
        },
    )
}

impl WideColumns {
    fn write(&self, row: &Row, place: Place, target: &mut Target) -> Result<()> {
        let cells: Vec<Cow<str>> = row.cells().collect();
        if !self.names.is_empty() && cells.iter().eq(&self.names) {
            // The header again, in files joined by `cat`.
            return Ok(());
        }
        let mut digits = itoa::Buffer::new();
        let line = digits.format(place.line);
        let cell = |column: usize| match (cells.get(column), Builtin::at(column)) {
            (Some(cell), _) => &**cell,
            (None, Some(Builtin::File)) => place.file,
            (None, Some(Builtin::Line)) => line,
            (None, _) => "",
        };
        if let Some(case) = self.cases.iter().find(|&&case| cell(case).is_empty()) {
            return Err(Error::bad_record(format_args!(
                "the row has no case in column {}; fill it in, or pass over such rows with --skip-bad",
                case + 1
            )));
        }
        let others = usize::from(self.has_index)..if self.symbols.is_empty() { cells.len() } else { 0 };
        let symbols =
            self.symbols.iter().copied().chain(others.filter(|&column| self.is_free(column))).map(cell);
        let value = |kept: &Kept, _| {
            kept.builtin
                .map_or_else(|| text_or_null(cell(self.carried[kept.slot])), |builtin| place.value(builtin))
        };
        let id = case_id(self.cases.iter().map(|&case| cell(case)));
        let (id, is_symbol) = (id.as_deref().map(Value::Text), |symbol: &&str| !symbol.is_empty());
        match &target.options.split {
            None => target.emitter.write(id, symbols.filter(is_symbol), &[], value, target.out),
            Some(split) => {
                let pieces = symbols.flat_map(|cell| cell.split(split)).map(str::trim_ascii);
                target.emitter.write(id, pieces.filter(is_symbol), &[], value, target.out)
            }
        }
    }
}

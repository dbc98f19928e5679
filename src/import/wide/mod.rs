//! Text with one sequence a row: the cells of a wide table, or the words of a line.

mod layout;

use std::borrow::Cow;

use self::layout::Layout;
use super::ahead::Ahead;
use super::input::Block;
use super::rows::{Dialect, Row, each_line, each_row};
use super::writer::text_or_null;
use super::{Input, Target};
use crate::error::{Error, Result};
use crate::record::Value;

pub fn read_words(input: Input, target: &mut Target) -> Result<()> {
    let wanted = &target.options.wanted;
    if wanted.case.is_some() || !wanted.symbols.is_empty() || !wanted.carried.is_empty() {
        return Err(Error::new(
            "words have no columns; leave out --case, --symbol and --carry, or say --from wide --separator ' '",
        ));
    }
    let (origin, dialect) = (input.origin.clone(), Dialect::lines(input.newline));
    for block in blocks(input, dialect) {
        let block = block?;
        each_line(dialect.newline, &block.bytes, |lines, text, _| {
            let written = text.and_then(|text| match text.trim() {
                "" => Ok(()),
                text if text.is_ascii() => {
                    target.pen.write(None, text.split_ascii_whitespace(), [], target.out)
                }
                text => target.pen.write(None, text.split_whitespace(), [], target.out),
            });
            written.or_else(|error| origin.reject(error, block.line + lines))
        })?;
        target.out.flush()?;
    }
    Ok(())
}

fn blocks(mut input: Input, dialect: Dialect) -> Ahead<Block> {
    Ahead::start(1, move || dialect.next_block(&mut input), |block| block)
}

pub fn read_rows(mut input: Input, target: &mut Target) -> Result<()> {
    let (dialect, layout) = layout::tell(&mut input, target.options)?;
    target.pen.confirm_carried();
    let origin = input.origin.clone();
    for block in blocks(input, dialect) {
        let block = block?;
        each_row(dialect, &block.bytes, |place, row| {
            let written = row.and_then(|row| layout.write(&row, target));
            written.or_else(|error| origin.reject(error, block.line + place.lines))
        })?;
        target.out.flush()?;
    }
    Ok(())
}

impl Layout {
    fn write(&self, row: &Row, target: &mut Target) -> Result<()> {
        let cells: Vec<Cow<str>> = row.cells().collect();
        if !self.names.is_empty() && cells.iter().eq(&self.names) {
            // The header again, in files joined by `cat`.
            return Ok(());
        }
        let cell = |column: usize| cells.get(column).map_or("", |cell| cell);
        if let Some(case) = self.case.filter(|&case| cell(case).is_empty()) {
            return Err(Error::bad_record(format_args!(
                "the row has no case in column {}; fill it in, or pass over such rows with --skip-bad",
                case + 1
            )));
        }
        let is_free = |column: &usize| Some(*column) != self.case && !self.carried.contains(column);
        let others = (0..if self.symbols.is_empty() { cells.len() } else { 0 }).filter(is_free);
        let symbols =
            self.symbols.iter().copied().chain(others).map(cell).filter(|symbol| !symbol.is_empty());
        let carried = self.carried.iter().map(|&column| text_or_null(cell(column)));
        target.pen.write(self.case.map(|case| Value::Text(cell(case))), symbols, carried, target.out)
    }
}

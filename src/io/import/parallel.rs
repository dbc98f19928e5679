//! Parsing the blocks of an input on several threads.

use std::time::Duration;

use super::Target;
use crate::error::{Error, Result};
use crate::io::progress;
use crate::io::stream::blocks::{Block, BlockReader};
use crate::io::stream::interrupt::Postponement;
use crate::io::stream::jobs::{Arrival, Jobs, with_silences};
use crate::io::stream::pool;

/// How often a silent input is checked for cases that have become idle.
const IDLE_CHECK: Duration = Duration::from_millis(50);

impl Target<'_, '_> {
    /// Cuts the input with `next`, runs `parse` on each block, and `add` on the results in input order.
    /// Each thread has a state of its own for `parse`.
    pub(super) fn parse_blocks<S: Send + Default, T: Send>(
        &mut self,
        mut input: BlockReader,
        next: impl Fn(&mut BlockReader) -> Result<Option<Block>> + Send + 'static,
        parse: impl Fn(&mut S, Block) -> T + Sync,
        mut add: impl FnMut(&mut Self, T) -> Result<()> + Send,
    ) -> Result<()> {
        let (threads, can_go_idle) = (self.options.threads, input.is_live && self.cases.can_go_idle());
        let blocks = std::iter::from_fn(move || {
            let block = next(&mut input).transpose()?;
            Some(block.inspect(|block| progress::advance(input.line() - block.line)))
        });
        let jobs = if can_go_idle {
            Jobs::read_ahead(with_silences(blocks, IDLE_CHECK), size, threads)
        } else {
            Jobs::read_ahead(blocks.map(|block| block.map(Arrival::Item)), size, threads)
        };
        let parse = |state: &mut S, arrival| match arrival {
            Arrival::Item(block) => Arrival::Item(parse(state, block)),
            Arrival::Silence(length) => Arrival::Silence(length),
        };
        let postpone = || Postponement::new("seq-import: stopped before the open cases could be written");
        let postponement = can_go_idle.then(|| self.postponement.get_or_init(postpone));
        pool::map(jobs, parse, |parsed| {
            match parsed {
                Arrival::Item(parsed) => add(self, parsed)?,
                Arrival::Silence(length) => self.after_silence(length)?,
            }
            if postponement.is_some_and(Postponement::is_signalled) {
                self.close_cases()?;
                return Err(Error::new("stopped by a signal"));
            }
            self.out.flush()
        })
    }
}

fn size(arrival: &Arrival<Block>) -> usize {
    match arrival {
        Arrival::Item(block) => block.bytes().len(),
        Arrival::Silence(_) => 0,
    }
}

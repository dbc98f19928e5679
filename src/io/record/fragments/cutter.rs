//! Writing the fragments of one sequence, with its `each` cut in step.

use std::ops::Range;

use crate::error::Result;
use crate::io::record::each::{EACH, Each};
use crate::io::record::{Frame, Scratch, Sequence, SequenceWriter, SymbolBuffer, Value};
use crate::io::stream::sink::Outlet;

pub enum Cutter<'a> {
    /// All fragments have the same fields, which are encoded once.
    Plain(Frame<'a>),
    InStep(InStep<'a>),
}

pub struct InStep<'a> {
    writer: &'a SequenceWriter,
    sequence: Sequence<'a>,
    each: Each<'a>,
    buffer: SymbolBuffer,
    scratch: &'a mut Scratch,
}

impl<'a> Cutter<'a> {
    #[inline]
    pub fn new(
        writer: &'a SequenceWriter,
        sequence: Sequence<'a>,
        each: Option<Each<'a>>,
        scratch: &'a mut Scratch,
    ) -> Result<Self> {
        Ok(match each {
            None => Self::Plain(writer.frame(&sequence, scratch)?),
            Some(each) => {
                Self::InStep(InStep { writer, sequence, each, buffer: SymbolBuffer::default(), scratch })
            }
        })
    }

    /// Writes the fragment that has these runs of the symbols.
    #[inline]
    pub fn write(&mut self, runs: &[Range<usize>], added: &[Value], out: &mut Outlet) -> Result<()> {
        match self {
            Self::Plain(frame) => frame.write(runs, added, out),
            Self::InStep(in_step) => in_step.write(runs, added, out),
        }
    }
}

impl InStep<'_> {
    /// Kept out of the loop that writes plain fragments.
    #[inline(never)]
    fn write(&mut self, runs: &[Range<usize>], added: &[Value], out: &mut Outlet) -> Result<()> {
        let places = runs.iter().cloned().flatten();
        let symbols = self.buffer.fill(places.clone().map(|place| self.sequence.symbols.get(place)));
        Sequence { symbols, ..self.sequence }.with_json(EACH, Some(self.each.select(places)), |fragment| {
            self.writer.write(fragment, added, self.scratch, out)
        })
    }
}

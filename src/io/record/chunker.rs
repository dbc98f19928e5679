//! Cutting the inputs into chunks, one input after the other.

use std::sync::Arc;

use super::ReadOptions;
use super::chunk::{Chunk, InputInfo};
use super::detect::{Detector, Syntax};
use super::tsv::Header;
use crate::error::{Error, Result};
use crate::io::progress;
use crate::io::stream::blocks::BlockReader;
use crate::io::stream::lines::lines;

/// Each of its chunks has at least one record.
pub(super) struct Chunker {
    inputs: Box<dyn Iterator<Item = Result<BlockReader>> + Send>,
    options: Arc<ReadOptions>,
    current: Option<Input>,
    records: u64,
}

impl Chunker {
    pub fn new(
        inputs: impl Iterator<Item = Result<BlockReader>> + Send + 'static,
        options: ReadOptions,
    ) -> Self {
        Self { inputs: Box::new(inputs), options: Arc::new(options), current: None, records: 0 }
    }

    pub fn next_chunk(&mut self) -> Result<Option<Chunk>> {
        loop {
            let Some(input) = &mut self.current else {
                let Some(blocks) = self.inputs.next().transpose()? else { return Ok(None) };
                let detector = Detector::new(self.options.format, &self.options.field);
                self.current = Some(Input { blocks, detector, origin: None, failure: None });
                continue;
            };
            match input.read(&self.options, self.records)? {
                None => self.current = None,
                Some(chunk) if chunk.lines.is_empty() => {}
                Some(chunk) => {
                    self.records += chunk.lines.len() as u64;
                    progress::advance(chunk.lines.len() as u64);
                    return Ok(Some(chunk));
                }
            }
        }
    }
}

struct Input {
    blocks: BlockReader,
    detector: Detector,
    origin: Option<Arc<InputInfo>>,
    /// Comes out after the records that stood before it.
    failure: Option<Error>,
}

impl Input {
    /// `None` at the end.
    fn read(&mut self, options: &Arc<ReadOptions>, offset: u64) -> Result<Option<Chunk>> {
        if let Some(error) = self.failure.take() {
            return Err(error);
        }
        let mut end = self.blocks.fill_lines(0)?;
        if end == 0 {
            return Ok(None);
        }
        let origin = match &self.origin {
            Some(origin) if self.detector.is_done() => origin.clone(),
            _ => {
                let syntax = self.detect(&mut end)?;
                let origin = InputInfo { name: self.blocks.name.clone(), syntax, options: options.clone() };
                self.origin.insert(Arc::new(origin)).clone()
            }
        };
        let block = self.blocks.take(end);
        let mut all = Vec::with_capacity((self.blocks.line() - block.line) as usize + 1);
        all.extend(lines(block.bytes(), b'\n', block.line));
        let mut chunk = Chunk { lines: all, block, origin, offset };
        self.drop_headers(&mut chunk);
        Ok(Some(chunk))
    }

    /// Moves `end` on until the pending lines before it can be trusted to be of one syntax.
    fn detect(&mut self, end: &mut usize) -> Result<Syntax> {
        let (mut start, mut first_line) = (0, self.blocks.line());
        loop {
            let bytes = &self.blocks.pending()[start..*end];
            for line in lines(bytes, b'\n', first_line) {
                if self.detector.is_done() {
                    break;
                }
                self.detector.see(&bytes[line.range()], |error| error.at(&self.blocks.name, line.number))?;
            }
            if let Some(syntax) = self.detector.verdict(bytes.is_empty())? {
                return Ok(syntax);
            }
            first_line += memchr::memchr_iter(b'\n', bytes).count() as u64;
            (start, *end) = (*end, self.blocks.fill_lines(*end)?);
        }
    }

    /// Removes the input's TSV header wherever it stands, and cuts the chunk at a different one.
    fn drop_headers(&mut self, Chunk { block, lines, origin, .. }: &mut Chunk) {
        let Syntax::Tsv(first) = &origin.syntax else { return };
        if memchr::memchr(b'#', block.bytes()).is_none() {
            return;
        }
        lines.retain(|line| {
            let header =
                Header::parse_later(&block.bytes()[line.range()], &origin.options.field, first.as_ref());
            if self.failure.is_none() && header.is_some() && header != *first {
                let problem = match first {
                    Some(_) => "this header differs from the first; give the files as separate operands",
                    None => "this header follows lines that have none; make it the first line",
                };
                self.failure = Some(Error::new(problem).at(&origin.name, line.number));
            }
            self.failure.is_none() && header.is_none()
        });
    }
}

//! Cutting the inputs into chunks, one input after the other.

use std::path::PathBuf;
use std::sync::Arc;

use super::ReadOptions;
use super::chunk::{Chunk, Origin};
use super::detect::{Detector, Syntax};
use super::tsv::Header;
use crate::error::{Error, Result};
use crate::progress;
use crate::stream::lines::{Block, LineReader};
use crate::stream::source::Source;

pub(super) struct Chunker {
    paths: std::vec::IntoIter<PathBuf>,
    options: Arc<ReadOptions>,
    input: Option<Input>,
    records: u64,
}

struct Input {
    lines: LineReader,
    detector: Detector,
    origin: Option<Arc<Origin>>,
    /// Comes out after the records that stood before it.
    failure: Option<Error>,
}

impl Chunker {
    pub fn new(paths: Vec<PathBuf>, options: Arc<ReadOptions>) -> Self {
        Self { paths: paths.into_iter(), options, input: None, records: 0 }
    }

    /// Fills `block` with at least one record, unless all inputs have ended.
    pub fn next(&mut self, mut block: Block) -> Result<Option<Chunk>> {
        loop {
            let Some(input) = &mut self.input else {
                let Some(path) = self.paths.next() else { return Ok(None) };
                let lines = LineReader::new(Source::open(&path, None)?);
                let detector = Detector::new(self.options.format, &self.options.field);
                self.input = Some(Input { lines, detector, origin: None, failure: None });
                continue;
            };
            block.clear();
            match input.read(&mut block, &self.options)? {
                None => self.input = None,
                Some(_) if block.lines.is_empty() => {}
                Some(origin) => {
                    let (offset, count) = (self.records, block.lines.len() as u64);
                    self.records += count;
                    progress::advance(count);
                    return Ok(Some(Chunk { block, origin, offset }));
                }
            }
        }
    }
}

impl Input {
    /// `None` at the end.
    fn read(&mut self, block: &mut Block, options: &Arc<ReadOptions>) -> Result<Option<Arc<Origin>>> {
        if let Some(error) = self.failure.take() {
            return Err(error);
        }
        if !self.lines.extend(block)? {
            return Ok(None);
        }
        let origin = match &self.origin {
            Some(origin) if self.detector.is_done() => origin.clone(),
            _ => {
                let syntax = self.detect(block)?;
                let origin = Origin { name: self.lines.name().to_owned(), syntax, options: options.clone() };
                self.origin.insert(Arc::new(origin)).clone()
            }
        };
        if let Syntax::Tsv(header) = &origin.syntax {
            self.drop_headers(block, header.as_ref(), &options.field);
        }
        Ok(Some(origin))
    }

    /// Reads on into `block` until its lines can be trusted to be of one syntax.
    fn detect(&mut self, block: &mut Block) -> Result<Syntax> {
        let (mut seen, mut at_end) = (0, false);
        loop {
            for line in &block.lines[seen..] {
                if self.detector.is_done() {
                    break;
                }
                self.detector
                    .see(&block.bytes()[line.range()], |error| error.at(self.lines.name(), line.number))?;
            }
            seen = block.lines.len();
            if let Some(syntax) = self.detector.verdict(at_end)? {
                return Ok(syntax);
            }
            at_end = !self.lines.extend(block)?;
        }
    }

    /// Removes the input's header wherever it stands, and cuts the block at a different one.
    fn drop_headers(&mut self, block: &mut Block, first: Option<&Header>, field: &str) {
        let mut lines = std::mem::take(&mut block.lines);
        lines.retain(|line| {
            let header = Header::parse_later(&block.bytes()[line.range()], field, first);
            if self.failure.is_none() && header.is_some() && header.as_ref() != first {
                let problem = match first {
                    Some(_) => "this header differs from the first; give the files as separate operands",
                    None => "this header follows lines that have none; make it the first line",
                };
                self.failure = Some(Error::new(problem).at(self.lines.name(), line.number));
            }
            self.failure.is_none() && header.is_none()
        });
        block.lines = lines;
    }
}

//! Reading the records of a tool's inputs, on one thread or on several.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;

use crossbeam_channel::{Receiver, Sender, unbounded};

use super::chunker::Chunker;
use super::{BadRecords, Chunk, Format, Kind, Record, Sequence};
use crate::error::Result;
use crate::progress;
use crate::stream::lines::Block;
use crate::stream::parallel::{in_order, workers};
use crate::stream::sink::{Outlet, Sink};

/// Reading pauses while this much waits to be parsed, so that only one very long line is held at a time.
const READ_AHEAD: usize = 4 << 20;

pub struct ReadOptions {
    /// If `None`, each input's is told from its start.
    pub format: Option<Format>,
    /// The field that holds the symbols.
    pub field: String,
    pub threads: usize,
    pub bad_records: Arc<BadRecords>,
}

impl Default for ReadOptions {
    fn default() -> Self {
        Self { format: None, field: "seq".to_owned(), threads: 1, bad_records: Arc::default() }
    }
}

pub struct Reader {
    chunker: Chunker,
    first: Option<Chunk>,
    format: Format,
    sample: Option<(Kind, Vec<String>)>,
    threads: usize,
}

impl Reader {
    /// Waits for the first record. No paths at all stand for standard input.
    pub fn open(paths: &[PathBuf], options: ReadOptions) -> Result<Self> {
        let paths = if paths.is_empty() { vec!["-".into()] } else { paths.to_vec() };
        let (forced, threads) = (options.format, options.threads);
        progress::stage("records read", None);
        let mut chunker = Chunker::new(paths, Arc::new(options));
        let first = chunker.next(Block::default())?;
        let format = first.as_ref().map(Chunk::format).or(forced).unwrap_or(Format::Jsonl);
        Ok(Self { chunker, sample: first.as_ref().and_then(Chunk::sample), first, format, threads })
    }

    /// A file that an option names, such as saved members. No bad record in it is skipped.
    pub fn of_file(path: &Path) -> Result<Self> {
        Self::open(&[path.to_owned()], ReadOptions::default())
    }

    /// The format of the first input that has a record.
    pub fn format(&self) -> Format {
        self.format
    }

    /// The kind of the first record.
    pub fn kind(&self) -> Option<Kind> {
        self.sample.as_ref().map(|(kind, _)| *kind)
    }

    /// The fields of the first record, without the id and symbols of a sequence.
    pub fn field_names(&self) -> &[String] {
        self.sample.as_ref().map_or(&[], |(_, names)| names)
    }

    pub fn threads(&self) -> usize {
        self.threads
    }

    /// For work that must see the records in order.
    pub fn on_one_thread(self) -> Self {
        Self { threads: 1, ..self }
    }

    /// Each sequence in order, on this thread.
    pub fn each_sequence(self, mut each: impl FnMut(&Sequence) -> Result<()>) -> Result<()> {
        self.each_chunk(|chunk| chunk.sequences(&mut each))
    }

    /// Each record of another kind in order, on this thread.
    pub fn each_record(self, kind: Kind, mut each: impl FnMut(Record) -> Result<()>) -> Result<()> {
        self.each_chunk(|chunk| chunk.records(kind, &mut each))
    }

    pub fn each_chunk(mut self, mut each: impl FnMut(&Chunk) -> Result<()>) -> Result<()> {
        let mut next = self.first;
        while let Some(chunk) = next {
            each(&chunk)?;
            next = self.chunker.next(chunk.block)?;
        }
        Ok(())
    }

    /// Shares the sequences among workers, each with a state from `start`, and returns those states.
    /// What they write reaches `sink` in input order, as soon as the input pauses.
    pub fn map_sequences<S: Send>(
        self,
        sink: &mut dyn Sink,
        start: impl Fn(usize) -> S + Sync,
        each: impl Fn(&mut S, &Sequence, &mut Outlet) -> Result<()> + Sync,
    ) -> Result<Vec<S>> {
        self.map_chunks(sink, start, |state, chunk, out| {
            chunk.sequences(|sequence| each(state, sequence, out))
        })
    }

    /// Like [`Reader::map_sequences`], a chunk at a time.
    pub fn map_chunks<S: Send>(
        self,
        sink: &mut dyn Sink,
        start: impl Fn(usize) -> S + Sync,
        each: impl Fn(&mut S, &Chunk, &mut Outlet) -> Result<()> + Sync,
    ) -> Result<Vec<S>> {
        let threads = self.threads;
        let (send_chunk, chunks) = unbounded();
        let (give_back, used) = unbounded();
        // Never joined: after an error it may still wait for a live input.
        thread::spawn(move || self.read_ahead(&send_chunk, &used));
        in_order(&chunks, threads, sink, start, |state, chunk: Result<Chunk>, out| {
            let chunk = chunk?;
            each(state, &chunk, out)?;
            let _ = give_back.send(chunk.block);
            Ok(())
        })
    }

    /// `None` if the workers have stopped.
    fn read_ahead(mut self, chunks: &Sender<(u64, Result<Chunk>)>, used: &Receiver<Block>) -> Option<()> {
        let most_blocks = 2 * workers(self.threads) + 2;
        let (mut blocks, mut memory) = (0, 0);
        let mut next = self.first.map(Ok);
        for number in 0.. {
            let Some(chunk) = next else { break };
            let size = chunk.as_ref().ok().map(|chunk| chunk.block.memory());
            chunks.send((number, chunk)).ok()?;
            (blocks, memory) = (blocks + 1, memory + size?);
            let mut block = Block::default();
            while blocks >= most_blocks || memory > READ_AHEAD {
                block = used.recv().ok()?;
                (blocks, memory) = (blocks - 1, memory - block.memory());
            }
            let reusable = if block.memory() <= READ_AHEAD { block } else { Block::default() };
            next = self.chunker.next(reusable).transpose();
        }
        Some(())
    }
}

//! Sequences held back until their label is known, so that they are parsed only once.

mod held;
mod verbatim;

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::OnceLock;

use rayon::prelude::*;

use self::held::{Holder, Holding, RecordHeader, Suffixes, UNSHARED};
use self::verbatim::Verbatim;
use super::json::BEFORE_ID;
use super::{Format, Reader, Sequence, SequenceWriter, Value};
use crate::error::Result;
use crate::io::progress;
use crate::io::stream::piece::{Piece, Pieces};
use crate::io::stream::sink::Outlet;
use crate::io::stream::spool::{Disk, Page, Spool, Window};

/// Each thread that sorts holds two pages.
const MAX_SORTERS: usize = 2;
const WINDOW_SIZES: (usize, usize) = (4 << 10, 256 << 10);

/// Which label each key stands for, and how each label is written.
pub struct Labels {
    /// By worker, then by key.
    of_key: Vec<Vec<u32>>,
    encoded: Pieces,
    is_json: bool,
}

impl Labels {
    /// `of_key` holds places in `values`.
    pub fn new<'a>(
        writer: &SequenceWriter,
        of_key: Vec<Vec<u32>>,
        values: impl IntoIterator<Item = Value<'a>>,
    ) -> Result<Self> {
        let encoded = Pieces::try_new(values, |value, out| writer.write_added(&[value], out))?;
        Ok(Self { of_key, encoded, is_json: writer.layout().format() == Format::Jsonl })
    }

    #[inline]
    fn of(&self, header: RecordHeader) -> u32 {
        self.of_key[header.worker as usize][header.key as usize]
    }
}

pub struct Backlog {
    spool: Spool,
    suffixes: Vec<Suffixes>,
}

impl Backlog {
    /// Reads all sequences. `writer` adds one field, the label. Each worker gives each of its sequences
    /// a key of its own choosing, and its state comes back so that the keys can be given labels.
    /// Unless the key is the id, lines that differ only in their ids may reach `key` together, with a count.
    pub fn hold<S: Send + Default>(
        reader: Reader,
        writer: &SequenceWriter,
        budget: usize,
        is_by_id: bool,
        key: impl Fn(&mut S, &Sequence) -> Result<u32> + Sync,
    ) -> Result<(Self, Vec<S>)> {
        let (mut spool, copied_input) = (Spool::new(budget), OnceLock::new());
        let mut holders = reader.map_chunks(&mut spool, Holder::new, |holder, chunk, out| {
            let verbatim = Verbatim::new(&chunk.origin.syntax, writer).filter(|_| !is_by_id);
            if verbatim.is_some() {
                copied_input.get_or_init(|| chunk.origin.clone());
            }
            chunk.read_with(Holding { holder, writer, verbatim, key: &key, out })
        })?;
        if let Some(input) = copied_input.get() {
            holders.par_iter_mut().try_for_each(|holder| holder.add_repeats(input, writer, &key))?;
        }
        let (states, suffixes) = holders.into_iter().map(|holder| (holder.state, holder.suffixes)).unzip();
        Ok((Self { spool, suffixes }, states))
    }

    pub fn write_in_input_order(self, labels: &Labels, out: &mut Outlet) -> Result<()> {
        progress::stage("writing", Some(self.spool.pages.len() as u64));
        let store = HeldRecords { disk: &self.spool.disk, suffixes: &self.suffixes, labels };
        for page in self.spool.pages {
            Cursor::new(&page, WINDOW_SIZES.1).write_while(&store, |_| true, out)?;
            store.disk.release(page);
            progress::advance(1);
        }
        Ok(())
    }

    /// Sorts each page by label, so that the pages can be read side by side.
    pub fn by_label<'a>(&'a mut self, labels: &'a Labels) -> Result<ByLabel<'a>> {
        let Spool { pages, disk, budget, .. } = &mut self.spool;
        progress::stage("sorting", Some(pages.len() as u64));
        let share = pages.len().div_ceil(MAX_SORTERS);
        if share == pages.len() {
            sort_pages(pages, disk, labels)?;
        } else {
            pages.par_chunks_mut(share).try_for_each(|pages| sort_pages(pages, disk, labels))?;
        }
        progress::stage("writing", Some(pages.iter().map(|page| page.length() as u64).sum()));
        let window = (*budget / 2 / pages.len().max(1)).clamp(WINDOW_SIZES.0, WINDOW_SIZES.1);
        let cursors = pages.iter().map(|page| Cursor::new(page, window)).collect();
        Ok(ByLabel {
            store: HeldRecords { disk, suffixes: &self.suffixes, labels },
            cursors,
            next: (0..pages.len()).map(|page| Reverse((0, page))).collect(),
        })
    }
}

/// A counting sort, which takes no time for the labels that a page lacks.
fn sort_pages(pages: &mut [Page], disk: &Disk, labels: &Labels) -> Result<()> {
    let (mut window, mut sorted) = (Window::default(), Vec::new());
    let (mut places, mut present) = (vec![0; labels.encoded.count() + 1], Vec::new());
    let label = |header| (labels.of(header) as usize).min(labels.encoded.count());
    for page in pages {
        window.reset();
        let bytes = window.view(disk, page, 0..page.length(), 0)?;
        for (header, _) in records(bytes) {
            let size = &mut places[label(header)];
            present.extend((*size == 0).then(|| label(header)));
            *size += header.extent();
        }
        if present.len() > 1 {
            present.sort_unstable();
            present.iter().fold(0, |start, &label| start + std::mem::replace(&mut places[label], start));
            sorted.resize(bytes.len(), 0);
            for (header, record) in records(bytes) {
                let place = &mut places[label(header)];
                sorted[*place..][..record.len()].copy_from_slice(record);
                *place += record.len();
            }
            disk.replace(page, &mut sorted)?;
        }
        present.drain(..).for_each(|label| places[label] = 0);
        progress::advance(1);
    }
    Ok(())
}

#[inline(always)]
fn records(mut bytes: &[u8]) -> impl Iterator<Item = (RecordHeader, &[u8])> {
    std::iter::from_fn(move || {
        let header = (!bytes.is_empty()).then(|| RecordHeader::read(bytes))?;
        Some((header, bytes.split_off(..header.extent())?))
    })
}

/// All that it takes to write a record again.
struct HeldRecords<'a> {
    disk: &'a Disk,
    suffixes: &'a [Suffixes],
    labels: &'a Labels,
}

/// A backlog that is written one label after the other.
pub struct ByLabel<'a> {
    store: HeldRecords<'a>,
    cursors: Vec<Cursor<'a>>,
    /// Each page that has records left, under a label no higher than that of its next record.
    next: BinaryHeap<Reverse<(u32, usize)>>,
}

impl ByLabel<'_> {
    /// Writes the sequences of a label in input order. Call it for 0, 1, 2 and so on.
    pub fn write(&mut self, label: u32, out: &mut Outlet) -> Result<()> {
        while let Some(&Reverse((_, page))) = self.next.peek().filter(|Reverse((next, _))| *next == label) {
            self.next.pop();
            let cursor = &mut self.cursors[page];
            let start = cursor.at;
            let later = cursor.write_while(&self.store, |next| next == label, out)?;
            progress::advance((cursor.at - start) as u64);
            self.next.extend(later.map(|later| Reverse((later, page))));
        }
        Ok(())
    }
}

struct Cursor<'a> {
    page: &'a Page,
    at: usize,
    window: Window,
    window_size: usize,
}

impl<'a> Cursor<'a> {
    fn new(page: &'a Page, window_size: usize) -> Self {
        Self { page, at: 0, window: Window::default(), window_size }
    }

    /// Returns the first label that is not wanted, or `None` at the end of the page.
    #[inline]
    fn write_while(
        &mut self,
        HeldRecords { disk, suffixes, labels }: &HeldRecords,
        wanted: impl Fn(u32) -> bool,
        out: &mut Outlet,
    ) -> Result<Option<u32>> {
        while self.at < self.page.length() {
            let mut bytes =
                self.window.view(disk, self.page, self.at..self.at + RecordHeader::SIZE, self.window_size)?;
            let header = RecordHeader::read(bytes);
            let label = labels.of(header);
            if !wanted(label) {
                return Ok(Some(label));
            } else if bytes.len() < header.extent() {
                bytes = self.window.view(
                    disk,
                    self.page,
                    self.at..self.at + header.extent(),
                    self.window_size,
                )?;
            }
            if labels.is_json {
                out.bytes.extend_from_slice(BEFORE_ID);
            }
            let mut rest = Piece { padded: &bytes[RecordHeader::SIZE..], length: header.length as usize };
            if header.suffix != UNSHARED {
                rest.append_to(&mut out.bytes);
                rest = suffixes[usize::from(header.worker)].get(header.suffix).into();
            }
            let gap = header.gap as usize;
            Piece { length: gap, ..rest }.append_to(&mut out.bytes);
            labels.encoded.get(label as usize).append_to(&mut out.bytes);
            if labels.is_json {
                out.bytes.extend_from_slice(b"}\n");
            } else {
                Piece { padded: &rest.padded[gap..], length: rest.length - gap }.append_to(&mut out.bytes);
                out.bytes.push(b'\n');
            }
            out.end_record()?;
            self.at += header.extent();
        }
        self.window = Window::default();
        Ok(None)
    }
}

//! Sorting sequences into groups, and writing those or their summaries.

use std::borrow::Cow;
use std::cmp::Reverse;

use super::backlog::{Backlog, Labels};
use super::folder::Folder;
use super::schema::GROUP;
use super::{Format, Reader, Sequence, SequenceWriter, Value, write_records_to};
use crate::error::Result;
use crate::io::stream::sink::{Discard, Outlet, Sink};
use crate::split::{self, Grouping, Key, KeyCounts, Texts};

/// Where the key of a sequence comes from.
pub enum By {
    ClusterOrFirst,
    First,
    Field(String),
}

/// How sequences come into groups.
pub struct GroupRule {
    pub by: By,
    pub min_size: u64,
    pub drop_small: bool,
}

impl GroupRule {
    /// Returns the tally's slot for the sequence.
    #[inline(always)]
    fn count(&self, tally: &mut KeyCounts, sequence: &Sequence) -> Result<u32> {
        let Some(first) = sequence.symbols.first() else { return tally.add(Key::Empty, sequence.copies()) };
        let fields = sequence.fields;
        let name: Option<Cow<str>> = match &self.by {
            By::ClusterOrFirst => fields.text("cluster").or(Some(first.into())),
            By::First => Some(first.into()),
            By::Field(name) => sequence.key(name, "name another with --by")?,
        };
        tally.add(name.as_deref().map_or(Key::Unknown, Key::Named), sequence.copies())
    }

    fn group(&self, tallies: Vec<KeyCounts>) -> Result<Grouping> {
        split::group(tallies, self.min_size, self.drop_small)
    }
}

pub enum Destination<'a> {
    Stream(&'a mut dyn Sink),
    Folder(&'a Folder),
}

/// Writes each sequence with its `group`, the largest group first. `budget` is the memory for holding them back.
pub fn write_groups(
    reader: Reader,
    rule: &GroupRule,
    format: Format,
    budget: usize,
    destination: Destination,
) -> Result<()> {
    let writer = SequenceWriter::new(format, reader.field_names(), &["group"])?;
    let is_by_id = matches!(&rule.by, By::Field(name) if name == "id");
    let (mut backlog, tallies) =
        Backlog::hold(reader, &writer, budget, is_by_id, |tally, sequence| rule.count(tally, sequence))?;
    let Grouping { groups, places } = rule.group(tallies)?;
    let labels = Labels::new(&writer, places, groups.iter().map(|group| Value::Text(&group.name)))?;
    let mut sorted = backlog.by_label(&labels)?;
    match destination {
        Destination::Folder(folder) => {
            folder.write(&groups, writer.layout(), |place, out| sorted.write(place, out))
        }
        Destination::Stream(sink) => writer.layout().to_sink(sink, |output| {
            Outlet::fill(output, |out| {
                (0..groups.len() as u32).try_for_each(|place| sorted.write(place, out))
            })
        }),
    }
}

/// Writes one record for each group.
pub fn write_summary(reader: Reader, rule: &GroupRule, format: Format, sink: &mut dyn Sink) -> Result<()> {
    let start = |_| (KeyCounts::default(), Texts::default(), Texts::default());
    let parts = reader.map_sequences(&mut Discard, start, |(tally, ids, firsts), sequence, _| {
        let slot = rule.count(tally, sequence)?;
        ids.add(slot, &sequence.id.text().unwrap_or_default(), sequence.copies());
        if let Some(first) = sequence.symbols.first() {
            firsts.add(slot, first, sequence.copies());
        }
        Ok(())
    })?;
    let (tallies, ids, firsts): (Vec<_>, Vec<_>, Vec<_>) = parts.into_iter().collect();
    let grouping = rule.group(tallies)?;
    let (_, ids) = Texts::by_group(ids, &grouping.places, grouping.groups.len());
    let (symbols, firsts) = Texts::by_group(firsts, &grouping.places, grouping.groups.len());
    write_records_to(sink, format, GROUP.fields, |out| {
        for ((group, ids), mut firsts) in grouping.groups.iter().zip(ids).zip(firsts) {
            firsts.sort_by_key(|&(_, count)| Reverse(count));
            let firsts: Vec<&str> = firsts.iter().map(|&(symbol, _)| symbols.get(symbol)).collect();
            let (size, ids) = (Value::Count(group.size), Value::Count(ids.len() as u64));
            out.write(&[Value::Text(&group.name), size, ids, Value::List(&firsts)])?;
        }
        Ok(())
    })
}

//! Writing the imported sequences.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::Options;
use super::kept::Kept;
use super::mask::Masker;
use crate::error::{Error, Result, excerpt};
use crate::io::record::each::{self, EACH};
use crate::io::record::{
    Field, Format, Layout, Record, Scratch, Sequence, SequenceWriter, SymbolBuffer, Value,
};
use crate::io::stream::sink::Outlet;

pub struct Writer {
    sequences: SequenceWriter,
    carried: Vec<(Kept, Seen)>,
    each: Vec<(Kept, Seen)>,
    masks: bool,
}

/// JSON and XES have no header that would show a mistyped name.
#[derive(Default)]
struct Seen {
    is_lacked: AtomicBool,
    is_known: AtomicBool,
}

impl Seen {
    #[inline]
    fn note<'v>(&self, value: Value<'v>) -> Value<'v> {
        let flag = if matches!(value, Value::Null) { &self.is_lacked } else { &self.is_known };
        if !flag.load(Relaxed) {
            flag.store(true, Relaxed);
        }
        value
    }
}

impl Writer {
    pub fn new(format: Format, options: &Options) -> Result<Self> {
        let kept = options.wanted.kept().into_iter().map(|kept| (kept, Seen::default()));
        let (each, carried): (Vec<_>, Vec<_>) = kept.partition(|(kept, _)| kept.is_each);
        let own = if each.is_empty() { &[][..] } else { &[EACH] };
        for (list, mut taken) in [(&carried, [&["id", "seq"], own].concat()), (&each, Vec::new())] {
            for (kept, _) in list {
                if taken.contains(&&*kept.field) {
                    return Err(Error::new(format_args!(
                        "{} {} would give records two fields of that name; spell it in another letter case",
                        flag(kept),
                        excerpt(&kept.field)
                    )));
                }
                taken.push(&kept.field);
            }
        }
        let names = carried.iter().map(|(kept, _)| &*kept.field).chain(own.iter().copied());
        let sequences = SequenceWriter::new(format, &names.map(str::to_owned).collect::<Vec<_>>(), &[])?;
        Ok(Self { sequences, carried, each, masks: options.masks })
    }

    pub fn layout(&self) -> &Layout {
        self.sequences.layout()
    }

    fn kept(&self) -> impl Iterator<Item = &(Kept, Seen)> {
        self.carried.iter().chain(&self.each)
    }

    /// Fails if a kept name turned out to be nowhere in the input.
    pub fn finish(&self) -> Result<()> {
        let unknown =
            self.kept().find(|(_, seen)| seen.is_lacked.load(Relaxed) && !seen.is_known.load(Relaxed));
        unknown.map_or(Ok(()), |(kept, _)| {
            Err(Error::new(format_args!(
                "{}: nothing has a value for {}; check its name",
                flag(kept),
                excerpt(&kept.field)
            )))
        })
    }

    pub fn emitter(&self) -> Emitter<'_> {
        let (symbols, scratch, masker) = Default::default();
        Emitter { writer: self, symbols, scratch, masker, written: 0 }
    }
}

fn flag(kept: &Kept) -> &'static str {
    if kept.is_each { "--each" } else { "--carry" }
}

/// One thread's handle on the [`Writer`], with buffers of its own.
pub struct Emitter<'a> {
    writer: &'a Writer,
    symbols: SymbolBuffer,
    scratch: Scratch,
    masker: Masker,
    written: u64,
}

impl Emitter<'_> {
    pub fn format(&self) -> Format {
        self.writer.layout().format()
    }

    /// Says that a header has all the kept names.
    pub fn confirm_kept(&self) {
        self.writer.kept().for_each(|(_, seen)| seen.is_known.store(true, Relaxed));
    }

    /// Writes a sequence that was read whole, with `fields` of its own. Otherwise as [`Emitter::write_case`].
    pub fn write<'s, 'v>(
        &mut self,
        id: Option<Value>,
        symbols: impl IntoIterator<Item = &'s str>,
        fields: &[Field],
        value: impl Fn(&Kept, usize) -> Value<'v>,
        out: &mut Outlet,
    ) -> Result<()> {
        if !self.writer.masks {
            return self.write_case(id, symbols, fields, value, out);
        }
        let masked: Vec<_> = symbols.into_iter().map(|symbol| self.masker.mask(symbol).to_owned()).collect();
        self.write_case(id, masked.iter().map(String::as_str), fields, value, out)
    }

    /// Writes symbols that are masked already. `value` gives what a kept column has for the symbol at a place,
    /// and is asked for place 0 even if there are none. Without an id, a sequence gets its position.
    pub fn write_case<'s, 'v>(
        &mut self,
        id: Option<Value>,
        symbols: impl IntoIterator<Item = &'s str>,
        fields: &[Field],
        value: impl Fn(&Kept, usize) -> Value<'v>,
        out: &mut Outlet,
    ) -> Result<()> {
        let Self { writer, symbols: buffer, scratch, written, .. } = self;
        *written += 1;
        let (symbols, mut fields) = (buffer.fill(symbols), fields.to_vec());
        for (kept, seen) in &writer.carried {
            let mut values = (0..symbols.len().max(1)).map(|place| value(kept, place));
            let first = values.find(|value| !matches!(value, Value::Null)).unwrap_or(Value::Null);
            fields.push(Field::new(&kept.field, seen.note(first)));
        }
        if let Some(field) = fields.iter_mut().find(|field| field.name == "count") {
            field.value = as_count(field.value)?;
        }
        each::check(Record(&fields), symbols.len())?;
        let each = (!writer.each.is_empty()).then(|| {
            each::object(writer.each.iter().map(|column| (&*column.0.field, column)), |(kept, seen), out| {
                each::write_array((0..symbols.len()).map(|place| seen.note(value(kept, place))), out);
            })
        });
        Sequence::new(id.unwrap_or(Value::Count(*written)), symbols, Record(&fields)).with_json(
            EACH,
            each,
            |sequence| writer.sequences.write(sequence, &[], scratch, out),
        )
    }
}

/// The other tools take `count` for a number of copies.
fn as_count(value: Value) -> Result<Value> {
    let Some(text) = value.text() else { return Ok(Value::Null) };
    text.parse().ok().filter(|&count| count > 0).map(Value::Count).ok_or_else(|| {
        Error::bad_record(format_args!(
            "count is {}, not a whole number of copies; to keep it as it is, say --carry Count",
            excerpt(&text)
        ))
    })
}

/// An empty cell is null.
pub fn text_or_null(text: &str) -> Value<'_> {
    if text.is_empty() { Value::Null } else { Value::Text(text) }
}

//! XES event logs (IEEE 1849), as a stream.
//!
//! A log holds traces, and a trace holds events. All three have attributes, such as `concept:name`,
//! and attributes may have attributes of their own. So what a key means depends on its parent alone.
//! Entities that a file declares are never expanded, so none can grow without bound or read a file.

mod text;
mod trace;

use quick_xml::errors::SyntaxError;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Error as XmlError, Reader};

use self::text::Text;
use self::trace::Trace;
use super::input::{NOT_UTF_8, Origin};
use super::{Input, Target};
use crate::error::{Error, Result, excerpt};

const DEEPEST: usize = 1000;
const CUT_SHORT: &str = "the file ends in the middle of the log; get a whole copy of it";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Element {
    Log,
    Trace,
    Event,
    /// An attribute, or a declaration such as `global`.
    Other,
}

struct Log<'a, 'b, 'c> {
    origin: Origin,
    target: &'a mut Target<'b, 'c>,
    /// The elements that are open.
    path: Vec<Element>,
    trace: Trace,
    has_root: bool,
}

pub fn read(input: Input, target: &mut Target) -> Result<()> {
    let trace = Trace::new(&target.options.wanted);
    let mut log = Log { origin: input.origin.clone(), target, path: Vec::new(), trace, has_root: false };
    let mut reader = Reader::from_reader(Text::new(input)?);
    reader.config_mut().trim_text_start = true;
    log.read(&mut reader).map_err(|error| error.at(&log.origin.name, reader.get_mut().line()))
}

impl Log<'_, '_, '_> {
    fn read(&mut self, reader: &mut Reader<Text>) -> Result<()> {
        let mut buffer = Vec::new();
        loop {
            buffer.clear();
            let event = reader.read_event_into(&mut buffer);
            let text = reader.get_mut();
            match event.map_err(|error| text.failure.take().unwrap_or_else(|| malformed(&error)))? {
                Event::Start(tag) => {
                    let element = self.open(&tag, text)?;
                    self.path.push(element);
                }
                Event::Empty(tag) => {
                    let element = self.open(&tag, text)?;
                    self.close(element)?;
                }
                Event::End(_) => {
                    let element = self.path.pop().unwrap_or(Element::Other);
                    self.close(element)?;
                }
                Event::Text(_) if !self.has_root => {
                    return Err(Error::new("this is not XML; leave out --from xes"));
                }
                Event::Eof if self.path.is_empty() && self.has_root => return Ok(()),
                Event::Eof => return Err(Error::new(CUT_SHORT)),
                _ => {}
            }
            // A trace is not held back while the parser waits for a live input.
            if std::mem::take(&mut text.fetched) > 0 || text.is_drained() {
                self.target.out.flush()?;
            }
        }
    }

    #[inline]
    fn open(&mut self, tag: &BytesStart, text: &mut Text) -> Result<Element> {
        let name = tag.local_name().into_inner();
        Ok(match (self.path.last(), name) {
            (None, "log") => {
                self.has_root = true;
                Element::Log
            }
            (None, _) => {
                let name = excerpt(name);
                return Err(Error::new(format_args!(
                    "this XML starts with {name}, not with a log; export it as XES or CSV"
                )));
            }
            (Some(Element::Log), "trace") => {
                self.trace.begin(text.line());
                Element::Trace
            }
            (Some(Element::Trace), "event") => {
                self.trace.begin_event(text.line());
                Element::Event
            }
            (Some(_), "event" | "trace") => {
                return Err(Error::new(format_args!(
                    "this {name} is not directly in a {}; export the log with a trace for each case, or as CSV",
                    if name == "event" { "trace" } else { "log" }
                )));
            }
            (Some(Element::Trace), _) => self.trace.attribute(tag).map(|()| Element::Other)?,
            (Some(Element::Event), _) => self.trace.event_attribute(tag).map(|()| Element::Other)?,
            _ if self.path.len() >= DEEPEST => {
                return Err(Error::new(format_args!(
                    "elements nest deeper than the limit of {DEEPEST}; flatten them"
                )));
            }
            _ => Element::Other,
        })
    }

    #[inline]
    fn close(&mut self, element: Element) -> Result<()> {
        match element {
            Element::Event => {
                self.trace.end_event().or_else(|error| self.origin.reject(error, self.trace.event_line))
            }
            Element::Trace => {
                self.trace.write(self.target).or_else(|error| self.origin.reject(error, self.trace.line))
            }
            Element::Log | Element::Other => Ok(()),
        }
    }
}

#[cold]
fn malformed(error: &XmlError) -> Error {
    match error {
        XmlError::Encoding(_) => Error::new(NOT_UTF_8),
        XmlError::Syntax(error) if *error != SyntaxError::InvalidBangMarkup => Error::new(CUT_SHORT),
        XmlError::Escape(_) => Error::new(format_args!(
            "bad XML: {}; write & as &amp;, and spell out entities, since declared ones are not expanded",
            excerpt(&error.to_string())
        )),
        _ => Error::new(format_args!(
            "bad XML: {}; mend the file",
            error.to_string().chars().take(200).collect::<String>().escape_debug()
        )),
    }
}

//! XES event logs (IEEE 1849), as a stream.
//!
//! A log holds traces, and a trace holds events. All three have attributes, such as `concept:name`,
//! and attributes may have attributes of their own. So what a key means depends on its parent alone.
//! Entities that a file declares are never expanded, so none can grow without bound or read a file.

mod blocks;
mod tokens;
mod trace;

use self::tokens::{Token, Tokens};
use self::trace::Trace;
use super::Target;
use super::origin::Origin;
use crate::error::{Error, Result, excerpt};
use crate::io::stream::blocks::BlockReader;

const MAX_DEPTH: usize = 1000;
const CUT_SHORT: &str = "the file ends in the middle of the log; get a whole copy of it";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Element {
    Log,
    Trace,
    Event,
    /// An attribute, or a declaration such as `global`.
    Other,
}

struct Log<'a> {
    origin: &'a Origin<'a>,
    /// The elements that are open, and where the name of each begins in `names`.
    path: Vec<(Element, usize)>,
    names: String,
    trace: Trace,
    has_root: bool,
}

pub fn read(input: BlockReader, origin: &Origin, target: &mut Target) -> Result<()> {
    let input = if target.options.encoding.is_some() { input } else { blocks::decoded(input)? };
    let wanted = &target.options.wanted;
    if wanted.keeps_time() && wanted.times.iter().flatten().next().is_none() {
        return Err(Error::new("@time needs the times that order the events; say --time time:timestamp")
            .in_file(&origin.name));
    }
    let trace = Trace::new(target.options);
    let (keys, mut last_line) = (trace.keys(), 1);
    let mut log = Log { origin, path: Vec::new(), names: String::new(), trace, has_root: false };
    let parse = |(): &mut (), block| Tokens::of(&block, &keys);
    target.parse_blocks(input, blocks::next, parse, |target, Tokens { list, text, failure }| {
        for (token, line) in list {
            log.see(token, &text, line, target).map_err(|error| error.at(&origin.name, line))?;
            last_line = line;
        }
        failure.map_or(Ok(()), |(error, line)| Err(error.at(&origin.name, line)))
    })?;
    if log.has_root && log.path.is_empty() {
        Ok(())
    } else {
        Err(Error::new(CUT_SHORT).at(&log.origin.name, last_line))
    }
}

impl Log<'_> {
    #[inline]
    fn see(&mut self, token: Token, text: &str, line: u64, target: &mut Target) -> Result<()> {
        match (token, self.path.last().map(|(element, _)| *element)) {
            (Token::Open { name }, parent) => {
                let name = &text[name];
                let local_name =
                    name.bytes().position(|byte| byte == b':').map_or(name, |colon| &name[colon + 1..]);
                let element = self.open(local_name, parent, line)?;
                self.path.push((element, self.names.len()));
                self.names.push_str(name);
            }
            (Token::Close { name }, _) => self.close(&text[name], target)?,
            (Token::Attribute { key, value }, Some(Element::Trace)) => {
                self.trace.attribute(&text[key], &text[value])
            }
            (Token::Attribute { key, value }, Some(Element::Event)) => {
                self.trace.event_attribute(&text[key], &text[value])
            }
            (Token::Text, _) if !self.has_root => {
                return Err(Error::new("this is not XML; leave out --from xes"));
            }
            _ => {}
        }
        Ok(())
    }

    fn open(&mut self, name: &str, parent: Option<Element>, line: u64) -> Result<Element> {
        let problem = match (parent, name) {
            (None, "log") => {
                self.has_root = true;
                return Ok(Element::Log);
            }
            (Some(Element::Log), "trace") => {
                self.trace.begin(self.origin.place(line));
                return Ok(Element::Trace);
            }
            (Some(Element::Trace), "event") => {
                self.trace.begin_event(self.origin.place(line));
                return Ok(Element::Event);
            }
            (None, _) => {
                format!("this XML starts with {}, not with a log; export it as XES or CSV", excerpt(name))
            }
            (_, "event") => {
                "this event is not directly in a trace; export the log with a trace for each case, or as CSV"
                    .to_owned()
            }
            (_, "trace") => "this trace is not directly in a log; mend the file".to_owned(),
            _ if self.path.len() < MAX_DEPTH => return Ok(Element::Other),
            _ => format!("elements nest deeper than the limit of {MAX_DEPTH}; flatten them"),
        };
        Err(Error::new(problem))
    }

    fn close(&mut self, name: &str, target: &mut Target) -> Result<()> {
        let Some((element, start)) = self.path.pop().filter(|&(_, start)| self.names[start..] == *name)
        else {
            return Err(Error::new(format_args!(
                "bad XML: {} ends here, but is not the open element; mend the file",
                excerpt(name)
            )));
        };
        self.names.truncate(start);
        match element {
            Element::Event => self
                .trace
                .end_event(target.options, self.origin)
                .or_else(|error| self.origin.reject(error, self.trace.event_line)),
            Element::Trace => {
                self.trace.write(target).or_else(|error| self.origin.reject(error, self.trace.line))
            }
            Element::Log | Element::Other => Ok(()),
        }
    }
}

//! Cutting XML into blocks that any thread can parse: each ends with an event or a trace.

use encoding_rs::Encoding;
use memchr::{memchr, memchr2, memrchr_iter};
use quick_xml::events::Event;
use quick_xml::{Error as XmlError, Reader};

use crate::error::{Result, excerpt};
use crate::import::input::Block;
use crate::import::{Input, TextEncoding};

/// Follows the encoding that the file declares.
pub fn decoded(mut input: Input) -> Result<Input> {
    input.fill_until(|input| first_event(input).map(drop))?;
    Ok(match declared_encoding(&input)? {
        Some(encoding) => input.declare(encoding),
        None => input,
    })
}

/// `None` until all of it has arrived.
fn first_event(input: &Input) -> Option<Event<'_>> {
    match Reader::from_reader(input.pending.trim_ascii_start()).read_event() {
        Err(XmlError::Syntax(_)) => None,
        event => Some(event.unwrap_or(Event::Eof)),
    }
}

fn declared_encoding(input: &Input) -> Result<Option<&'static Encoding>> {
    let Some(Event::Decl(declaration)) = first_event(input) else { return Ok(None) };
    let Some(Ok(label)) = declaration.encoding() else { return Ok(None) };
    match label.parse::<TextEncoding>() {
        Ok(encoding) => Ok(Some(encoding.0)),
        Err(_) if input.is_encoding_given => Ok(None),
        Err(_) => Err(input
            .refusal(format_args!("the encoding {} is unknown; name it with --encoding", excerpt(&label)))),
    }
}

/// `None` at the end.
pub fn next(input: &mut Input) -> Result<Option<Block>> {
    let whole = |input: &Input| if input.ended { input.pending.len() } else { last_end(&input.pending) };
    Ok(input.fill_until(|input| Some(whole(input)).filter(|&end| end > 0))?.map(|end| input.take(end)))
}

/// Where the last event or trace ends, or zero. XML allows `<` only in markup, so an end tag is one
/// unless it stands in a comment or the like.
fn last_end(bytes: &[u8]) -> usize {
    let (mut end, mut plain_start, mut from) = (0, 0, 0);
    loop {
        let mark = memchr2(b'!', b'?', &bytes[from..]).map(|at| from + at);
        if let Some(mark) = mark.filter(|&mark| mark == 0 || bytes[mark - 1] != b'<') {
            from = mark + 1;
            continue;
        }
        let plain_end = mark.map_or(bytes.len(), |mark| mark - 1);
        end = last_end_tag(&bytes[plain_start..plain_end]).map_or(end, |at| plain_start + at);
        let mut reader = Reader::from_reader(&bytes[plain_end..]);
        if mark.is_none() || reader.read_event().is_err() {
            return end;
        }
        plain_start = bytes.len() - reader.get_ref().len();
        from = plain_start;
    }
}

fn last_end_tag(plain: &[u8]) -> Option<usize> {
    let mut next_tag = plain.len();
    memrchr_iter(b'<', plain).find_map(|start| {
        let tag = plain[start..std::mem::replace(&mut next_tag, start)].strip_prefix(b"</")?;
        let name = &tag[..memchr(b'>', tag)?];
        (name.ends_with(b"event") || name.ends_with(b"trace")).then_some(start + name.len() + "</>".len())
    })
}

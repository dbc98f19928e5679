//! Replacing the variable parts of a log message by a placeholder.
//!
//! `Received block blk_-17 of 8.5 KB from /192.0.2.1` becomes `Received block <*> of <*> from <*>`.
//! A message is cut into words at spaces and punctuation, and each word is judged by its own spelling and
//! its neighbours. Nothing is learnt from other messages, so the result never depends on the rest of the log.

use super::skeletons::SkeletonCache;

const PLACEHOLDER: &str = "<*>";

// What a byte says about the word that holds it.
const BREAK: u8 = 1;
const DIGIT: u8 = 1 << 1;
const NOT_HEX: u8 = 1 << 2;
const DOT: u8 = 1 << 3;
const SLASH: u8 = 1 << 4;
const AT_SIGN: u8 = 1 << 5;

const CLASSES: [u8; 256] = {
    let (mut classes, mut byte) = ([0; 256], 0);
    while byte < classes.len() {
        classes[byte] = match byte as u8 {
            b'0'..=b'9' => DIGIT,
            b'a'..=b'f' | b'A'..=b'F' => 0,
            b'.' => DOT | NOT_HEX,
            b'/' | b'\\' => SLASH | NOT_HEX,
            b'@' => AT_SIGN | NOT_HEX,
            0..=b' ' | b'"' | b'\'' | b'`' | b',' | b';' | b':' | b'=' | b'|' | b'+' | b'!' | b'?' => BREAK,
            b'(' | b')' | b'[' | b']' | b'{' | b'}' | b'<' | b'>' => BREAK,
            // Chinese, Japanese and Thai have no spaces, so one digit would take a whole sentence with it.
            0xe0.. => BREAK,
            _ => NOT_HEX,
        };
        byte += 1;
    }
    classes
};

/// Masks messages, and remembers the results.
#[derive(Default)]
pub struct Masker {
    /// The rules treat all digits alike, so a result without digits holds for every message with its skeleton.
    known: SkeletonCache<Option<Box<str>>>,
    buffer: String,
}

impl Masker {
    #[inline]
    pub fn mask(&mut self, message: &str) -> &str {
        let without_digits = || {
            let masked = mask(message, &mut self.buffer);
            (!masked.bytes().any(|byte| byte.is_ascii_digit())).then(|| masked.into())
        };
        match self.known.get(message, without_digits) {
            Some(Some(masked)) => masked,
            _ => mask(message, &mut self.buffer),
        }
    }
}

/// The masked `message`, which is made in `out`.
fn mask<'a>(message: &str, out: &'a mut String) -> &'a str {
    let text = Some(message.trim_ascii()).filter(|text| !text.is_empty()).unwrap_or(message);
    let bytes = text.as_bytes();
    // All before `done` is in `out`. Unless it is 0, a placeholder ends there.
    let (mut at, mut done, mut previous, mut is_padded) = (0, 0, 0..0, false);
    out.clear();
    while let Some(&byte) = bytes.get(at) {
        if CLASSES[usize::from(byte)] & BREAK != 0 {
            is_padded |= byte < b' ' || (byte == b' ' && bytes.get(at + 1) == Some(&b' '));
            at += (byte.leading_ones() as usize).max(1);
            continue;
        }
        let word = Word::at(bytes, at);
        let Some(mut end) = word.variable_end(&bytes[previous.clone()], &bytes[previous.end..at]) else {
            (previous, at) = (at..word.end, word.next);
            continue;
        };
        let mut gap = &text[done..at];
        if byte.is_ascii_digit() {
            end += unit_length(&bytes[end..]);
            // A bound, as in "took <1 ms".
            if gap.ends_with(" <") && bytes.get(end) != Some(&b'>') {
                gap = &gap[..gap.len() - 1];
            }
        }
        // A list of values is one value, and so is a value that is given again in brackets, or left out there.
        if done > 0 && gap == " (" && bytes.get(end) == Some(&b')') {
            end += 1;
        } else if done == 0 || !gap.bytes().all(|byte| b" \t,:".contains(&byte)) {
            copy(gap, is_padded, out);
            out.push_str(PLACEHOLDER);
        }
        end += if bytes[end..].starts_with(b" ()") { 3 } else { 0 };
        (previous, at, done) = (end..end, end, end);
    }
    copy(&text[done..], is_padded, out);
    out
}

/// Padding lines up values of different widths, so each run of white space becomes one space.
#[inline]
fn copy(text: &str, is_padded: bool, out: &mut String) {
    if !is_padded {
        return out.push_str(text);
    }
    for c in text.chars() {
        if !c.is_ascii_whitespace() {
            out.push(c);
        } else if !out.ends_with(' ') {
            out.push(' ');
        }
    }
}

struct Word<'a> {
    line: &'a [u8],
    start: usize,
    /// Before the dots that end a sentence.
    end: usize,
    /// After those dots.
    next: usize,
    classes: u8,
}

impl<'a> Word<'a> {
    #[inline]
    fn at(line: &'a [u8], start: usize) -> Self {
        let (mut next, mut classes) = (start, 0);
        for &byte in &line[start..] {
            let class = CLASSES[usize::from(byte)];
            if class & BREAK != 0 {
                break;
            }
            (next, classes) = (next + 1, classes | class);
        }
        let end = next - line[start..next].iter().rev().take_while(|&&byte| byte == b'.').count();
        Self { line, start, end, next, classes }
    }

    /// Where the variable part ends, if one starts with this word. `gap` lies between it and the word `before`.
    #[inline]
    fn variable_end(&self, before: &[u8], gap: &[u8]) -> Option<usize> {
        let (word, after) = (&self.line[self.start..self.end], &self.line[self.end..]);
        let has = |class| self.classes & class != 0;
        if word.is_empty() {
            return None;
        } else if (has(SLASH) && is_path(word)) || after.starts_with(b"://") || is_drive(word, after) {
            return Some(self.end + path_length(after));
        } else if !has(NOT_HEX)
            && after.starts_with(b":")
            && let Some(length) = address_length(&self.line[self.start..])
        {
            return Some(self.start + length);
        }
        let is_variable = if has(DIGIT) {
            !(after.starts_with(b"(") && is_function(word))
        } else {
            (!has(NOT_HEX) && word.len() >= 8)
                || (has(AT_SIGN) && word.len() > 1)
                || (has(DOT) && is_dotted_name(word, gap, after))
                || is_day_or_month(word)
                || (is_named_by(before, gap, after) && (gap.starts_with(b"=") || !is_prose(word)))
        };
        is_variable.then_some(self.end)
    }
}

/// One slash between words is prose, as in `I/O` and `read/write`.
fn is_path(word: &[u8]) -> bool {
    let is_slash = |byte: &u8| CLASSES[usize::from(*byte)] & SLASH != 0;
    let first = word.iter().position(|byte| !b".~".contains(byte));
    first.is_some_and(|first| is_slash(&word[first])) || word.iter().filter(|byte| is_slash(byte)).count() > 1
}

#[inline]
fn is_drive(word: &[u8], after: &[u8]) -> bool {
    word.len() == 1 && after.starts_with(b":\\")
}

/// How far a path or a URL goes on, over punctuation that would end a word.
fn path_length(rest: &[u8]) -> usize {
    let ends = |&byte: &u8| {
        byte <= b' '
            || matches!(byte, b'"' | b'\'' | b'`' | b',' | b';' | b'|' | b'+' | b')' | b']' | b'}' | b'>')
    };
    let path = &rest[..rest.iter().position(ends).unwrap_or(rest.len())];
    path.iter().rposition(|byte| !b".:!?".contains(byte)).map_or(0, |last| last + 1)
}

/// The length of an IPv6 or MAC address, some of whose groups may have no digit.
fn address_length(text: &[u8]) -> Option<usize> {
    let run = text.iter().take_while(|&&byte| byte.is_ascii_hexdigit() || byte == b':').count();
    let length = text[..run].iter().rposition(|&byte| byte != b':')? + 1;
    let is_whole = text.get(length).is_none_or(|&next| CLASSES[usize::from(next)] & BREAK != 0);
    (is_whole && text[..length].iter().filter(|&&byte| byte == b':').count() > 1).then_some(length)
}

/// Such as `wait4`, before its bracket.
fn is_function(word: &[u8]) -> bool {
    word[0].is_ascii_alphabetic()
        && word.iter().filter(|&&byte| !byte.is_ascii_alphabetic() && byte != b'_').count() == 1
}

/// A host or a file, as in `example.org` and `notes.txt`, or any dotted value of a key.
fn is_dotted_name(word: &[u8], gap: &[u8], after: &[u8]) -> bool {
    let Some(dot) = word.iter().rposition(|&byte| byte == b'.') else { return false };
    let suffix = &word[dot + 1..];
    let is_usual = (matches!(suffix.len(), 2 | 3) && suffix.iter().all(u8::is_ascii_lowercase))
        || matches!(suffix, b"info" | b"local" | b"internal" | b"html" | b"json" | b"yaml" | b"conf");
    let has_port = matches!(after, [b':', b'0'..=b'9', ..]);
    let is_domain = word[..dot].contains(&b'.') && !word.iter().any(u8::is_ascii_uppercase);
    (is_usual || is_domain || has_port || gap.starts_with(b"=")) && !after.starts_with(b"(")
}

#[inline]
fn is_day_or_month(word: &[u8]) -> bool {
    const NAMES: &[u8] = b"MonTueWedThuFriSatSunJanFebMarAprMayJunJulAugSepOctNovDec";
    word.len() == 3
        && word[0].is_ascii_uppercase()
        && NAMES.as_chunks::<3>().0.iter().any(|name| name == word)
}

/// Whether the word before says that this one is a name: `user ann`, `rhost=gate`, `for ann from`.
/// Other plain words stay, since `result=failed` is another event than `result=ok`.
#[inline]
fn is_named_by(before: &[u8], mut gap: &[u8], after: &[u8]) -> bool {
    let ends_with = |key: &[u8]| {
        before.len().checked_sub(key.len()).is_some_and(|start| before[start..].eq_ignore_ascii_case(key))
    };
    while gap.starts_with(b"  ") {
        gap = &gap[1..];
    }
    match gap {
        b" " if before == b"for" => after.starts_with(b" from "),
        b" " | b" '" | b" \"" => before.len() == 4 && ends_with(b"user"),
        b"=" | b"='" | b"=\"" => [&b"user"[..], b"name", b"host", b"id"].into_iter().any(ends_with),
        _ => false,
    }
}

/// `user created` and `user deleted` name nobody, and must stay two events.
fn is_prose(word: &[u8]) -> bool {
    const WORDS: [&str; 13] = [
        "is", "has", "was", "not", "does", "cannot", "login", "logout", "logon", "logoff", "unknown",
        "request", "account",
    ];
    (word.len() > 5 && ["ed", "ing", "ion"].iter().any(|ending| word.ends_with(ending.as_bytes())))
        || WORDS.iter().any(|known| known.as_bytes().eq_ignore_ascii_case(word))
}

/// The unit after a number changes with its size, as from `900 B` to `1.2 KB`.
#[inline]
fn unit_length(after: &[u8]) -> usize {
    let Some(rest) = after.strip_prefix(b" ") else { return 0 };
    let length = rest.iter().take_while(|byte| byte.is_ascii_alphabetic()).count();
    let is_unit = matches!(
        &rest[..length],
        b"B" | b"bytes"
            | [b'k' | b'K' | b'M' | b'G' | b'T', b'B']
            | [b'K' | b'M' | b'G' | b'T', b'i', b'B']
            | b"ns"
            | b"us"
            | b"ms"
            | b"s"
            | b"sec"
    );
    if is_unit && rest.get(length).is_none_or(|next| b" .,;:)]".contains(next)) { 1 + length } else { 0 }
}

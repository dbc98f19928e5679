//! The one error type. A message says what is wrong and what to do about it.

use std::fmt::{self, Display};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Boxed, so that a `Result` in a hot loop stays small.
#[derive(Debug)]
pub struct Error(Box<Details>);

#[derive(Debug)]
struct Details {
    cause: Cause,
    place: Option<String>,
    message: String,
    advice: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// Stops the run in any case.
    Fatal,
    /// Concerns one record, which `--skip-bad` may pass over.
    BadRecord,
    /// Nobody reads the output any more, which ends a tool silently.
    ClosedPipe,
}

impl Error {
    pub fn new(message: impl Display) -> Self {
        Self::caused_by(Cause::Fatal, message)
    }

    pub fn bad_record(message: impl Display) -> Self {
        Self::caused_by(Cause::BadRecord, message)
    }

    #[cold]
    pub fn caused_by(cause: Cause, message: impl Display) -> Self {
        Self(Box::new(Details { cause, place: None, message: message.to_string(), advice: None }))
    }

    pub fn cause(&self) -> Cause {
        self.0.cause
    }

    /// Says what to do, in place of any earlier advice: a caller may know better what the input was for.
    pub fn with_advice(mut self, advice: impl Display) -> Self {
        self.0.advice = Some(advice.to_string());
        self
    }

    /// Names the file, unless the error has a place already.
    pub fn in_file(mut self, file: impl Display) -> Self {
        self.0.place.get_or_insert_with(|| file.to_string());
        self
    }

    /// Names the file and the line, unless the error has a place already.
    pub fn at(self, file: impl Display, line: u64) -> Self {
        self.in_file(format_args!("{file}:{line}"))
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(place) = &self.0.place {
            write!(f, "{place}: ")?;
        }
        f.write_str(&self.0.message)?;
        self.0.advice.iter().try_for_each(|advice| write!(f, "; {advice}"))
    }
}

impl std::error::Error for Error {}

/// Adds two counts. A sum that does not fit is an error, never a wrap.
#[inline]
pub fn add_counts(a: u64, b: u64) -> Result<u64> {
    a.checked_add(b).ok_or_else(count_overflow)
}

#[cold]
pub fn count_overflow() -> Error {
    Error::new(format_args!("the counts add up to more than {}; scale them down", u64::MAX))
}

/// Users' text as a message shows it: quoted, on one line, and cut short if it is long.
pub fn excerpt(text: &str) -> String {
    const MAX_CHARS: usize = 60;
    match text.char_indices().nth(MAX_CHARS) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}

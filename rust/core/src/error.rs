//! One error type for the whole core, with a kind that callers can match on.

use std::ops::Range;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// Text that is not dice notation, or has more than one reading.
    Notation,
    /// Something larger than a [`crate::Limits`] value, a budget or 64 bits.
    Limit,
    /// A rule refused, or asked for the impossible, such as a division by zero.
    Refused,
    /// Given faces that do not fit the dice.
    Faces,
    /// A program or its inputs do not hold together.
    Malformed,
    /// The caller asked a long run to stop.
    Interrupted,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", .0.message)]
// Boxed, so that a `Result<i64>` stays small on the hot paths.
pub struct Error(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    message: String,
    span: Option<Range<usize>>,
}

impl Error {
    #[cold]
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new(Details { kind, message: message.into(), span: None }))
    }

    pub fn limit(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Limit, message)
    }

    pub fn refused(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Refused, message)
    }

    pub fn malformed(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Malformed, message)
    }

    pub fn interrupted() -> Self {
        Self::new(ErrorKind::Interrupted, "interrupted")
    }

    /// Points the error at characters (not bytes) of the notation.
    pub fn at(mut self, span: Range<usize>) -> Self {
        self.0.span = Some(span);
        self
    }

    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    pub fn span(&self) -> Option<Range<usize>> {
        self.0.span.clone()
    }
}

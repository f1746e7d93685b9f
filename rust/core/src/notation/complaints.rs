//! Says what is wrong with text that is not notation, and how to mend it.

use super::Dialect;
use super::parser::Parser;
use super::scanner::{END, mistake};
use super::syntax::Span;
use crate::Error;

impl Parser<'_> {
    /// Explains what stands where a value should.
    #[cold]
    pub fn missing_value(&self, span: Span) -> Error {
        let found = self.scanner.quote(span.clone());
        let message = match self.scanner.peek() {
            END | b'#' if self.scanner.end == 0 => {
                "there is nothing to roll; write dice such as `1d20+5`".into()
            }
            END | b'#' => "the roll stops short; add a number or dice here, or remove the last sign".into(),
            b'[' => "a label goes after what it names, as in `1d6[fire]`".into(),
            _ if self.scanner.at_word() => format!(
                "`{found}` is not dice or a function (floor, ceil, round, trunc, abs, min, max); \
                 for a variable, write `@{found}`"
            ),
            _ => format!("expected a number or dice such as `2d6`, not `{}`", found.escape_debug()),
        };
        mistake(span, message)
    }

    /// Explains what stands where an operator or the end should.
    #[cold]
    pub fn stray(&self) -> Error {
        let span = self.scanner.next_span();
        let found = self.scanner.quote(span.clone());
        let message = match self.scanner.peek() {
            b')' | b'}' | b']' => format!("this `{found}` closes nothing; remove it"),
            b',' => "a comma belongs in a group such as `{1d20,2d10}kh1`; a decimal takes a point".into(),
            b'x' if span.len() == 1 => "to multiply, write `*`".into(),
            b'0'..=b'9' | b'(' | b'{' | b'@' => {
                format!("an operator is missing before `{found}`; add one such as `+` or `*`")
            }
            _ if self.modifier_word().is_some_and(|(_, length)| !self.at_prose(length)) => {
                "a modifier goes straight after dice or a group, before any label, as in `4d6kh3[fire]`"
                    .into()
            }
            _ if self.scanner.at_word() => return self.unknown_word(),
            _ => format!(
                "`{}` has no meaning here; remove it, or start a comment with `#`",
                found.escape_debug()
            ),
        };
        mistake(span, message)
    }

    #[cold]
    pub fn unknown_word(&self) -> Error {
        let span = self.scanner.next_span();
        let word = self.scanner.quote(span.clone());
        let by_rank = |modifier: &str| {
            [modifier.to_owned() + "h", modifier.to_owned() + "l"].contains(&word.to_lowercase())
        };
        if self.speaks(Dialect::Avrae) && ["rr", "ro", "ra", "e"].into_iter().any(by_rank) {
            return mistake(
                span,
                "rerolling or exploding the highest or lowest dice is not supported; \
                 select by face, as in `ro<3`",
            );
        }
        mistake(
            span,
            format!(
                "`{word}` is not dice notation; write `[{word}]` for a label, or `# {word}` for a comment"
            ),
        )
    }
}

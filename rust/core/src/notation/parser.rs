//! Reads arithmetic, comparisons, names and notes.
//! Dice, their modifiers and their selectors each have a module of their own.

use smallvec::SmallVec;

use super::Dialect;
use super::doubts::count_or_total;
use super::outlook::could_mean_counting;
use super::scanner::{END, Scanner, mistake, too_large};
use super::syntax::{Amount, Expression, Function, Id, Operator, Relation, Span, Syntax};
use crate::{Error, Limits, Result};

pub fn parse(text: &str, dialect: Option<Dialect>, limits: Limits) -> Result<Expression> {
    let mut tree = Expression::default();
    tree.read(text, dialect, limits).map(|()| tree)
}

impl Expression {
    /// Reads text in place of what it held, using the same memory.
    /// An error leaves it of no use until read again.
    pub fn read(&mut self, text: &str, dialect: Option<Dialect>, limits: Limits) -> Result<()> {
        if text.len() > limits.text && text.chars().nth(limits.text).is_some() {
            let message = format!("past the limit of {} characters of text", limits.text);
            return Err(Error::limit(message).at(limits.text..limits.text + 1));
        }
        self.clear();
        self.truncates = dialect == Some(Dialect::Avrae);
        let scanner = Scanner::new(text);
        let mut parser = Parser { scanner, tree: self, dialect, limits, depth: 0, stepped: None };
        parser.comparison()?;
        let Parser { scanner, tree, .. } = &mut parser;
        match scanner.peek() {
            END => {}
            b'#' => {
                let comment = scanner.typed(scanner.at + 1..scanner.len()).trim();
                tree.comment = (!comment.is_empty()).then(|| comment.to_owned());
            }
            _ => return Err(parser.stray()),
        }
        Ok(())
    }
}

pub(super) struct Parser<'a> {
    pub scanner: Scanner<'a>,
    pub tree: &'a mut Expression,
    pub dialect: Option<Dialect>,
    pub limits: Limits,
    depth: usize,
    /// The last `<` or `>` selector that was made inclusive, which is the same only for whole numbers.
    pub stepped: Option<Span>,
}

impl Parser<'_> {
    /// Adds a node that runs from `start` to the last token taken.
    #[inline(always)]
    pub fn node(&mut self, start: usize, syntax: Syntax) -> Id {
        self.tree.push(syntax, start..self.scanner.end)
    }

    pub fn speaks(&self, dialect: Dialect) -> bool {
        self.dialect == Some(dialect)
    }

    /// The text from `start` to the last token taken.
    pub fn since(&self, start: usize) -> String {
        self.scanner.quote(start..self.scanner.end.max(start))
    }

    fn comparison(&mut self) -> Result<Id> {
        let start = self.scanner.at;
        let left = self.sum()?;
        let Some((relation, length)) = self.scanner.relation() else { return Ok(left) };
        let (sign, lone_equals) = (self.scanner.at, self.scanner.peek() == b'=' && length == 1);
        self.scanner.advance(length);
        let right = self.sum()?;
        let doubtful = !self.speaks(Dialect::Avrae) && relation != Relation::Unequal;
        let number = self.tree.literal(right);
        if doubtful && number.is_some() && could_mean_counting(self.tree, left, number) {
            return Err(count_or_total(self.tree, left, relation, right));
        }
        if lone_equals {
            let (left, right) = (self.scanner.quote(start..sign), self.since(sign + 1));
            return Err(mistake(sign..sign + 1, format!("to compare totals, write `({left})=={right}`")));
        }
        if let Some((_, length)) = self.scanner.relation() {
            let message = format!(
                "only one comparison is allowed; to compare its result, write `({})`",
                self.since(start)
            );
            return Err(mistake(self.scanner.at..self.scanner.at + length, message));
        }
        Ok(self.node(start, Syntax::Compare { left, relation, right, doubtful }))
    }

    fn sum(&mut self) -> Result<Id> {
        self.chain(Self::product, |scanner| match scanner.peek() {
            b'+' => Some(Operator::Add),
            b'-' => Some(Operator::Subtract),
            _ => None,
        })
    }

    #[inline(always)]
    fn product(&mut self) -> Result<Id> {
        self.chain(Self::signed, |scanner| match scanner.peek() {
            b'*' => Some(Operator::Multiply),
            b'/' if scanner.byte(scanner.at + 1) == b'/' => Some(Operator::FloorDivide),
            b'/' => Some(Operator::Divide),
            b'%' => Some(Operator::Remainder),
            _ => None,
        })
    }

    #[inline(always)]
    fn chain(
        &mut self,
        operand: impl Fn(&mut Self) -> Result<Id>,
        operator: impl Fn(&Scanner) -> Option<Operator>,
    ) -> Result<Id> {
        let start = self.scanner.at;
        let first = operand(self)?;
        if operator(&self.scanner).is_none() {
            return Ok(first);
        }
        let mut rest = SmallVec::new();
        while let Some(operator) = operator(&self.scanner) {
            self.scanner.advance(operator.spelling().len());
            rest.push((operator, operand(self)?));
        }
        Ok(self.node(start, Syntax::Chain(first, rest)))
    }

    fn signed(&mut self) -> Result<Id> {
        let (start, mut negative) = (self.scanner.at, false);
        while let sign @ (b'+' | b'-') = self.scanner.peek() {
            negative ^= sign == b'-';
            self.scanner.advance(1);
        }
        // The one number that fits only with its sign.
        if negative && self.scanner.spells(self.scanner.at, "9223372036854775808") {
            let (digits, places) = self.scanner.number()?;
            if (digits, places) != (i64::MIN.unsigned_abs(), 0) {
                return Err(too_large(start..self.scanner.end));
            }
            return Ok(self.node(start, Syntax::Number(i64::MIN)));
        }
        let operand = self.labelled()?;
        Ok(if negative { self.node(start, Syntax::Negated(operand)) } else { operand })
    }

    fn labelled(&mut self) -> Result<Id> {
        let start = self.scanner.at;
        let inner = self.primary()?;
        if self.scanner.peek() != b'[' {
            return Ok(inner);
        }
        let mut labels = Vec::new();
        while self.scanner.peek() == b'[' {
            let (open, length) = (self.scanner.at, self.scanner.run(|byte| byte != b']'));
            if self.scanner.byte(open + length) == END {
                return Err(mistake(open..open + 1, "this label is never closed; add `]`"));
            }
            labels.push(self.scanner.typed(open + 1..open + length).to_owned());
            self.scanner.advance(length + 1);
        }
        Ok(self.node(start, Syntax::Labelled(inner, labels)))
    }

    fn primary(&mut self) -> Result<Id> {
        let start = self.scanner.at;
        let count = match self.scanner.peek() {
            _ if self.scanner.at_number() => {
                let (digits, places) = self.scanner.number()?;
                let digits = i64::try_from(digits).map_err(|_| too_large(start..self.scanner.end))?;
                if !self.at_die() {
                    let syntax =
                        if places == 0 { Syntax::Number(digits) } else { Syntax::Decimal { digits, places } };
                    return Ok(self.node(start, syntax));
                }
                if places > 0 {
                    return Err(mistake(start..self.scanner.end, "a number of dice must be whole"));
                }
                Amount::Number(digits)
            }
            b'{' => return self.group(),
            b'd' if self.at_die() => Amount::Number(1),
            first => {
                let inner = match first {
                    b'(' if self.speaks(Dialect::Avrae) => self.set()?,
                    b'(' => self.parenthesised()?,
                    b'@' => self.variable()?,
                    _ => self.call()?,
                };
                if !self.at_die() {
                    return Ok(inner);
                }
                Amount::Computed(inner)
            }
        };
        self.dice(start, count)
    }

    pub fn variable(&mut self) -> Result<Id> {
        let start = self.scanner.at;
        let (name, known) = (self.scanner.name()?, &mut self.tree.variables);
        let place = known.iter().position(|other| *other == name).unwrap_or_else(|| {
            known.push(name);
            known.len() - 1
        });
        Ok(self.node(start, Syntax::Variable(place)))
    }

    pub fn parenthesised(&mut self) -> Result<Id> {
        let start = self.scanner.at;
        let inner = self.bracketed(b')', Self::comparison)?;
        Ok(self.node(start, Syntax::Parenthesised(inner)))
    }

    /// Reads what stands between the bracket that comes next and `close`.
    pub fn bracketed<T>(&mut self, close: u8, inside: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let open = self.scanner.at..self.scanner.at + 1;
        self.depth += 1;
        if self.depth > self.limits.depth {
            return Err(
                Error::limit(format!("nested past the limit of {} in depth", self.limits.depth)).at(open)
            );
        }
        self.scanner.advance(1);
        let found = inside(self)?;
        self.depth -= 1;
        match self.scanner.peek() {
            _ if self.scanner.take(close) => Ok(found),
            END | b'#' | b')' | b'}' => {
                Err(mistake(open, format!("this bracket is never closed; add `{}`", char::from(close))))
            }
            _ => Err(self.stray()),
        }
    }

    /// Reads a bracketed list, and says whether a comma was in it.
    pub fn list(&mut self, close: u8) -> Result<(Vec<Id>, bool)> {
        self.bracketed(close, |parser| {
            let (mut members, mut comma) = (vec![parser.comparison()?], false);
            while parser.scanner.take(b',') {
                comma = true;
                if !(parser.speaks(Dialect::Avrae) && parser.scanner.peek() == close) {
                    members.push(parser.comparison()?);
                }
            }
            Ok((members, comma))
        })
    }

    fn call(&mut self) -> Result<Id> {
        let word = self.scanner.next_span();
        let named = |function: &Function| {
            function.spelling().len() == word.len() && self.scanner.spells(word.start, function.spelling())
        };
        let function =
            Function::ALL.into_iter().find(named).ok_or_else(|| self.missing_value(word.clone()))?;
        let name = function.spelling();
        self.scanner.advance(word.len());
        if self.scanner.peek() != b'(' {
            return Err(mistake(word, format!("`{name}` needs parentheses: write `{name}(…)`")));
        }
        let (arguments, _) = self.list(b')')?;
        let complaint = match (function, arguments.len()) {
            (Function::Min | Function::Max, 1) => "two or more values; to pick one die, use `kh1` or `kl1`",
            (Function::Min | Function::Max, _) | (_, 1) => {
                return Ok(self.node(word.start, Syntax::Call(function, arguments)));
            }
            _ => "one value",
        };
        Err(mistake(word.start..self.scanner.end, format!("`{name}` takes {complaint}")))
    }
}

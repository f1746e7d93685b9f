//! Turns the tree into steps of a program, in the order that the text is read.

use smallvec::SmallVec;

use super::doubts::count_or_total;
use super::outlook::could_mean_counting;
use super::scanner::mistake;
use super::syntax::{Amount, Expression, Function, Group, Id, Operator, Relation, Syntax, Tally};
use super::totals::Choice;
use crate::program::{
    Binary, Builder, Die, Modifier, Node, NodeId, Op, Pool, Ratio, Reading, Term, Value, too_many_dice,
};
use crate::{Error, Result};

impl Expression {
    /// Adds the steps under the builder's guard, and returns the exact total. `values` are the variables'.
    pub fn build(&self, builder: &mut Builder, values: &[Ratio]) -> Result<Ratio> {
        Lowering::new(self, builder, values)?.value(self.root())
    }

    /// [`Self::build`] for text that is one throw, whose dice can then be read in any way.
    pub fn build_pool(&self, builder: &mut Builder, values: &[Ratio]) -> Result<NodeId> {
        let root = self.bare(self.root());
        let found = match self.syntax(root) {
            Syntax::Dice(term, None) => Some((vec![term], &[][..])),
            Syntax::Group(Group { members, modifiers, tally: None, .. }) if members.len() == 1 => {
                self.summed_dice(members[0]).map(|terms| (terms, &modifiers[..]))
            }
            _ => None,
        };
        let message = "a pool is one term of dice such as `5d10!`, or a group such as `{2d6+1d8}`, \
                       with no arithmetic or counting";
        let (terms, modifiers) = found.ok_or_else(|| mistake(self.span(root), message))?;
        Ok(Lowering::new(self, builder, values)?.throw(root, &terms, modifiers, None)?.0)
    }
}

pub(super) struct Lowering<'a> {
    pub tree: &'a Expression,
    pub builder: &'a mut Builder,
    values: &'a [Ratio],
    pub explode_depth: Option<u32>,
    /// The text is the whole program, so what is bound to fail is refused now, pointing at its characters.
    /// In a rule it may lie on a branch that is never taken.
    pub standalone: bool,
    dice: i64,
    /// A step that failed in a roll. Lowering stops with its error at the text that makes the step.
    pub failed: Option<(NodeId, Error)>,
    /// For narration: each count's selectors, and each group of totals, in order.
    pub tallies: Vec<Tally<Value>>,
    pub choices: Vec<Choice>,
}

impl<'a> Lowering<'a> {
    #[inline(always)]
    pub fn new(tree: &'a Expression, builder: &'a mut Builder, values: &'a [Ratio]) -> Result<Self> {
        if let Some(name) = tree.variables.get(values.len()) {
            let span = tree.variable_span(values.len()).unwrap_or_default();
            return Err(mistake(span, format!("no value was given for `@{name}`")));
        }
        let (tallies, choices) = (Vec::new(), Vec::new());
        Ok(Self {
            tree,
            builder,
            values,
            explode_depth: None,
            standalone: false,
            dice: 0,
            failed: None,
            tallies,
            choices,
        })
    }

    /// Numbers and dice make up most text, and are worth lowering without a call.
    #[inline(always)]
    pub fn value(&mut self, id: Id) -> Result<Ratio> {
        let value = match self.tree.syntax(id) {
            Syntax::Number(number) => Value::Const(*number).into(),
            Syntax::Dice(term, tally) => self.total(id, &[term], &[], tally.as_deref())?.into(),
            syntax => self.compound(id, syntax)?,
        };
        self.blame(id, id)?;
        Ok(value)
    }

    fn compound(&mut self, id: Id, syntax: &Syntax) -> Result<Ratio> {
        Ok(match syntax {
            Syntax::Number(_) | Syntax::Dice(..) => self.value(id)?,
            Syntax::Decimal { digits, places } => Ratio::new((*digits).into(), 10_i64.pow(*places).into()),
            Syntax::Variable(place) => self.values[*place],
            Syntax::Parenthesised(inner) | Syntax::Labelled(inner, _) => self.value(*inner)?,
            Syntax::Negated(inner) => {
                let inner = self.value(*inner)?;
                self.builder.negate(inner)
            }
            Syntax::Group(group) if group.pooled => {
                let terms = self.tree.summed_dice(group.members[0]).unwrap_or_default();
                self.total(id, &terms, &group.modifiers, group.tally.as_deref())?.into()
            }
            Syntax::Group(group) => self.among_totals(id, group)?,
            Syntax::Chain(first, rest) => {
                let mut total = self.value(*first)?;
                for (operator, operand) in rest {
                    total = self.operate(total, *operator, *operand)?;
                    self.blame(*first, *operand)?;
                }
                total
            }
            Syntax::Compare { left, relation, right, doubtful } => {
                self.compare(*left, *relation, *right, *doubtful)?
            }
            Syntax::Call(function, arguments) => self.call(*function, arguments)?,
        })
    }

    #[inline(always)]
    fn blame(&mut self, first: Id, last: Id) -> Result<()> {
        match self.failed.take_if(|(node, _)| self.builder.node(*node).is_some()) {
            Some((_, error)) => Err(error.at(self.tree.span(first).start..self.tree.span(last).end)),
            None => Ok(()),
        }
    }

    #[inline(always)]
    fn operate(&mut self, left: Ratio, operator: Operator, operand: Id) -> Result<Ratio> {
        let right = self.value(operand)?;
        let op = match operator {
            Operator::Add => Binary::Add,
            Operator::Subtract => Binary::Sub,
            Operator::Multiply => Binary::Mul,
            Operator::Divide | Operator::FloorDivide => Binary::Div,
            Operator::Remainder => Binary::Mod,
        };
        if self.standalone && matches!(op, Binary::Div | Binary::Mod) && right.numerator == Value::Const(0) {
            return Err(op.failure(0).at(self.tree.span(operand)));
        }
        Ok(if operator == Operator::Divide {
            self.builder.divide(left, right)
        } else {
            self.builder.arithmetic(op, left, right)
        })
    }

    fn compare(&mut self, left: Id, relation: Relation, right: Id, doubtful: bool) -> Result<Ratio> {
        let (a, b) = (self.value(left)?, self.value(right)?);
        if doubtful
            && matches!(self.tree.unlabelled(right), Syntax::Variable(_))
            && let Some(number) = b.whole().and_then(Value::constant)
            && could_mean_counting(self.tree, left, Some(number))
        {
            return Err(count_or_total(self.tree, left, relation, right));
        }
        let (op, a, b) = match relation {
            Relation::Equal => (Binary::Eq, a, b),
            Relation::Unequal => (Binary::Ne, a, b),
            Relation::Below => (Binary::Lt, a, b),
            Relation::AtMost => (Binary::Le, a, b),
            Relation::Above => (Binary::Lt, b, a),
            Relation::AtLeast => (Binary::Le, b, a),
        };
        Ok(self.builder.arithmetic(op, a, b))
    }

    fn call(&mut self, function: Function, arguments: &[Id]) -> Result<Ratio> {
        let first = self.value(arguments[0])?;
        Ok(match function {
            Function::Floor => self.builder.floor(first).into(),
            Function::Ceil => self.builder.ceil(first).into(),
            Function::Round => self.builder.round(first).into(),
            Function::Trunc => self.builder.truncate(first).into(),
            Function::Abs => self.builder.abs(first),
            Function::Min | Function::Max => {
                let op = if function == Function::Min { Binary::Min } else { Binary::Max };
                arguments[1..].iter().try_fold(first, |best, argument| {
                    self.value(*argument).map(|next| self.builder.arithmetic(op, best, next))
                })?
            }
        })
    }

    /// An amount's value.
    /// The first error is kept in `failure`, so that this fits the `map` of any part of a pool.
    #[inline(always)]
    pub fn amount(&mut self, amount: Amount, failure: &mut Option<Error>) -> Value {
        let Amount::Computed(id) = amount else { return amount.number().unwrap_or_default().into() };
        self.whole(id).unwrap_or_else(|error| {
            failure.get_or_insert(error);
            Value::Const(0)
        })
    }

    fn whole(&mut self, id: Id) -> Result<Value> {
        const FRACTIONAL: &str =
            "the count, size and selectors of dice must be whole; round with `floor` or `ceil`";
        let ratio = self.value(id)?;
        match (ratio.whole(), ratio.numerator) {
            (Some(whole), _) => Ok(whole),
            (_, Value::Const(_)) if self.standalone && ratio.denominator.constant().is_some() => {
                Err(Error::refused(FRACTIONAL).at(self.tree.span(id)))
            }
            _ => Ok(self.builder.exactly_whole(ratio, FRACTIONAL)),
        }
    }

    #[inline(always)]
    fn term(&mut self, term: &Term<Amount>, failure: &mut Option<Error>) -> Term<Value> {
        let count = self.amount(term.count, failure);
        let die = term.die.map(|sides| self.amount(sides, failure));
        let modifiers = Modifier::map_each(&term.modifiers, |modifier| {
            let explodes = matches!(modifier, Modifier::Explode { .. });
            let mut modifier = modifier.map(|amount| match (amount, &die) {
                (Amount::Usual, Die::Numbered(sides)) => {
                    if explodes {
                        *sides
                    } else {
                        Value::Const(1)
                    }
                }
                (Amount::Usual, Die::Custom(faces)) => {
                    faces[if explodes { faces.len() - 1 } else { 0 }].value.into()
                }
                _ => self.amount(amount, failure),
            });
            if let Modifier::Explode { depth, .. } = &mut modifier {
                *depth = depth.iter().copied().chain(self.explode_depth).min();
            }
            modifier
        });
        Term { count, modifiers, die }
    }

    #[inline(always)]
    fn throw(
        &mut self,
        id: Id,
        terms: &[&Term<Amount>],
        modifiers: &[Modifier<Amount>],
        tally: Option<&Tally>,
    ) -> Result<(NodeId, Option<Tally<Value>>)> {
        let mut failure = None;
        let terms = match terms {
            [term] => SmallVec::from_buf([self.term(term, &mut failure)]),
            _ => terms.iter().map(|term| self.term(term, &mut failure)).collect(),
        };
        let modifiers =
            Modifier::map_each(modifiers, |each| each.map(|amount| self.amount(amount, &mut failure)));
        let tally = tally.map(|tally| tally.map(|amount| self.amount(amount, &mut failure)));
        failure.map_or(Ok(()), Err)?;
        let throw = self.builder.throw_owned(Pool { terms, modifiers })?;
        if self.standalone {
            self.check(throw).map_err(|error| error.at(self.tree.span(id)))?;
        }
        Ok((throw, tally))
    }

    /// Refuses a throw that fails whatever its computed numbers turn out to be.
    #[inline(always)]
    fn check(&mut self, throw: NodeId) -> Result<()> {
        let Some(Node { op: Op::Throw(pool), fallible, .. }) = self.builder.node(throw) else {
            return Ok(());
        };
        let limits = self.builder.limits();
        for term in &pool.terms {
            self.dice = self.dice.saturating_add(self.builder.range(term.count).low.max(0));
        }
        if self.dice > limits.dice {
            return Err(too_many_dice(limits));
        }
        if !fallible {
            return Ok(());
        }
        let Err(error) = pool.check_with(|value| value.constant().unwrap_or(1), limits) else {
            return Ok(());
        };
        // A computed count was taken as 1, which can cause no failure. Any other guess could.
        let mut uncounted = pool.clone();
        uncounted.terms.iter_mut().for_each(|term| term.count = Value::Const(0));
        uncounted.constant().map_or(Ok(()), |_| Err(error))
    }

    fn total(
        &mut self,
        id: Id,
        terms: &[&Term<Amount>],
        modifiers: &[Modifier<Amount>],
        tally: Option<&Tally>,
    ) -> Result<Value> {
        let (throw, tally) = self.throw(id, terms, modifiers, tally)?;
        let Some(tally) = tally else { return self.builder.read(throw, Reading::Sum) };
        self.tallies.push(tally);
        let mut total = self.builder.read(throw, Reading::Count(tally.counted))?;
        if let Some(deducted) = tally.deducted {
            let failures = self.builder.read(throw, Reading::Count(deducted))?;
            total = self.builder.binary(Binary::Sub, total, failures);
        }
        Ok(total)
    }
}

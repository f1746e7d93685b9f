//! The tree that text is read into. Its nodes lie in one list, and a run of operators is one node,
//! so nothing recurses deeper than the text nests.

use std::ops::Range;

use smallvec::SmallVec;

pub(super) use super::signs::{Function, Operator, Relation};
use crate::program::{Die, Face, Modifier, Selector, Term};

/// Characters, not bytes, of the text.
pub(super) type Span = Range<usize>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Id(u32);

/// A piece of notation that has been read.
#[derive(Clone, Debug, Default)]
pub struct Expression {
    /// The root is last.
    nodes: Vec<(Syntax, Span)>,
    pub(super) variables: Vec<String>,
    pub(super) comment: Option<String>,
    /// A total that is not whole goes toward 0, not down.
    pub(super) truncates: bool,
}

#[derive(Clone, Debug)]
pub(super) enum Syntax {
    Number(i64),
    /// `digits` over ten to the power of `places`.
    Decimal {
        digits: i64,
        places: u32,
    },
    /// A place in [`Expression::variables`].
    Variable(usize),
    Dice(Term<Amount>, Option<Box<Tally>>),
    Group(Group),
    Negated(Id),
    /// Operators of one precedence, from left to right.
    Chain(Id, SmallVec<[(Operator, Id); 4]>),
    /// `doubtful` where a name on the right may turn out to be a number that one die can show.
    Compare {
        left: Id,
        relation: Relation,
        right: Id,
        doubtful: bool,
    },
    Call(Function, Vec<Id>),
    Parenthesised(Id),
    Labelled(Id, Vec<String>),
}

#[derive(Clone, Debug)]
pub(super) struct Group {
    pub members: Vec<Id>,
    pub modifiers: Vec<Modifier<Amount>>,
    pub tally: Option<Box<Tally>>,
    /// The modifiers see the dice of the one member, not its total.
    pub pooled: bool,
}

/// A count, a size or a selector's value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Amount {
    Number(i64),
    Computed(Id),
    /// No selector was written, so it is the highest face for an explosion and the lowest for a reroll.
    Usual,
}

impl Amount {
    pub fn number(self) -> Option<i64> {
        match self {
            Self::Number(number) => Some(number),
            _ => None,
        }
    }
}

/// Counts dice in place of adding them.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tally<V = Amount> {
    pub counted: Selector<V>,
    /// What is counted is called failures.
    pub failures: bool,
    pub deducted: Option<Selector<V>>,
}

impl<V: Copy> Tally<V> {
    pub fn map<W>(&self, mut convert: impl FnMut(V) -> W) -> Tally<W> {
        let counted = self.counted.map(&mut convert);
        Tally { counted, failures: self.failures, deducted: self.deducted.map(|each| each.map(convert)) }
    }
}

pub(super) const FATE: [Face; 3] =
    [Face { value: -1, weight: 1 }, Face { value: 0, weight: 1 }, Face { value: 1, weight: 1 }];

/// The die, unless its size is computed.
pub(super) fn known_die(die: &Die<Amount>) -> Option<Die<i64>> {
    match die {
        Die::Numbered(sides) => sides.number().map(Die::Numbered),
        Die::Custom(faces) => Some(Die::Custom(faces.clone())),
    }
}

impl Expression {
    /// The names used, without their `@`, in the order of first use.
    pub fn variables(&self) -> &[String] {
        &self.variables
    }

    pub fn comment(&self) -> Option<&str> {
        self.comment.as_deref()
    }

    pub fn throws_dice(&self) -> bool {
        self.nodes.iter().any(|(syntax, _)| matches!(syntax, Syntax::Dice(..)))
    }

    /// Where a name is first used.
    pub fn variable_span(&self, place: usize) -> Option<Range<usize>> {
        let mut nodes = self.nodes.iter();
        nodes
            .find(|(syntax, _)| matches!(syntax, Syntax::Variable(used) if *used == place))
            .map(|node| node.1.clone())
    }

    /// Leaves room in the kilobyte that allocators serve fastest, which is enough for most text.
    pub(super) fn clear(&mut self) {
        self.nodes.clear();
        self.nodes.reserve(1024 / size_of::<(Syntax, Span)>());
        self.variables.clear();
        self.comment = None;
    }

    #[inline(always)]
    pub(super) fn push(&mut self, syntax: Syntax, span: Span) -> Id {
        self.nodes.push((syntax, span));
        self.root()
    }

    pub(super) fn len(&self) -> usize {
        self.nodes.len()
    }

    pub(super) fn root(&self) -> Id {
        Id(self.nodes.len() as u32 - 1)
    }

    pub(super) fn syntax(&self, id: Id) -> &Syntax {
        &self.nodes[id.0 as usize].0
    }

    pub(super) fn span(&self, id: Id) -> Span {
        self.nodes[id.0 as usize].1.clone()
    }

    pub(super) fn unlabelled(&self, id: Id) -> &Syntax {
        match self.syntax(id) {
            Syntax::Labelled(inner, _) => self.syntax(*inner),
            syntax => syntax,
        }
    }

    /// What stands inside any labels and parentheses.
    pub(super) fn bare(&self, mut id: Id) -> Id {
        while let Syntax::Labelled(inner, _) | Syntax::Parenthesised(inner) = self.syntax(id) {
            id = *inner;
        }
        id
    }

    /// A whole number written out, with any sign.
    pub(super) fn literal(&self, id: Id) -> Option<i64> {
        match self.unlabelled(id) {
            Syntax::Number(number) => Some(*number),
            Syntax::Negated(inner) => self.literal(*inner)?.checked_neg(),
            _ => None,
        }
    }

    /// The terms of a sum of dice and nothing else.
    pub(super) fn summed_dice(&self, id: Id) -> Option<Vec<&Term<Amount>>> {
        match self.syntax(self.bare(id)) {
            Syntax::Dice(term, None) => Some(vec![term]),
            Syntax::Chain(first, rest) => {
                let mut terms = self.summed_dice(*first)?;
                for (operator, next) in rest {
                    terms.extend(self.summed_dice(*next).filter(|_| *operator == Operator::Add)?);
                }
                Some(terms)
            }
            _ => None,
        }
    }

    /// Every dice term that lies within a node.
    pub(super) fn dice_within(&self, id: Id) -> impl Iterator<Item = &Term<Amount>> {
        let start = self.span(id).start;
        let inside = self.nodes[..=id.0 as usize].iter().rev().take_while(move |node| node.1.start >= start);
        inside.filter_map(|node| if let Syntax::Dice(term, _) = &node.0 { Some(term) } else { None })
    }
}

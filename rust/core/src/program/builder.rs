//! The only way to make a program. Its constructors fold constants, track ranges and share equal nodes.

mod arrays;

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::{Binary, Carried, Look, Loop, Message, Node, NodeId, Op, Pool, Program, Range, Reading, Value};
use crate::{Error, Limits, Result};

/// Engines walk nested loops by recursion.
const DEEPEST_LOOP: usize = 32;
const MOST_NODES: usize = 2_000_000;
/// Up to this many nodes, looking through them all is quicker than hashing.
const FEW_NODES: usize = 24;
/// Enough for most notation, and within the kilobyte that allocators serve fastest.
const USUAL_NODES: usize = 1024 / size_of::<Node>();

/// The outermost block, or a loop's body.
#[derive(Default)]
struct Scope {
    parent: usize,
    depth: usize,
    block: Vec<NodeId>,
    carried: Vec<Carried>,
    opening: Option<Opening>,
    /// The loop's node, once it has ended.
    closed: Option<NodeId>,
}

#[derive(Clone, Copy)]
struct Opening {
    guard: Value,
    limit: Value,
    round: NodeId,
    endless: bool,
}

pub struct Builder {
    program: Program,
    scopes: SmallVec<[Scope; 1]>,
    current: usize,
    /// The scope of each node, as far as the last that is inside a loop.
    homes: Vec<usize>,
    /// Each node comes with its hash, so that even a huge table grows without a long pause.
    shared: HashTable<(u64, NodeId)>,
    /// How many of the nodes `shared` covers.
    indexed: usize,
    guard: Value,
    /// What is known of each array, until it is written or a loop begins or ends.
    looks: FxHashMap<NodeId, FxHashMap<Look<Value>, Value>>,
}

impl Program {
    pub(crate) fn empty(limits: Limits) -> Self {
        Self { inputs: Vec::new(), nodes: Vec::new(), main: Vec::new(), outputs: Vec::new(), limits }
    }
}

/// Takes a list's memory, to be filled again.
#[inline(always)]
fn emptied<T>(list: &mut Vec<T>, room: usize) -> Vec<T> {
    list.clear();
    if list.capacity() == 0 { Vec::with_capacity(room) } else { std::mem::take(list) }
}

impl Builder {
    pub fn new(limits: Limits) -> Self {
        Self::reusing(&mut Program::empty(limits), limits)
    }

    /// Builds in the memory of a program that is no longer wanted.
    #[inline(always)]
    pub(crate) fn reusing(old: &mut Program, limits: Limits) -> Self {
        let (nodes, outputs) = (emptied(&mut old.nodes, USUAL_NODES), emptied(&mut old.outputs, 1));
        let program = Program { inputs: Vec::new(), nodes, main: Vec::new(), outputs, limits };
        let block = emptied(&mut old.main, USUAL_NODES);
        let scopes = SmallVec::from_buf([Scope { block, ..Scope::default() }]);
        Self {
            program,
            scopes,
            current: 0,
            homes: Vec::new(),
            shared: HashTable::new(),
            indexed: 0,
            looks: FxHashMap::default(),
            guard: Value::TRUE,
        }
    }

    #[inline(always)]
    pub fn finish(mut self, outputs: impl IntoIterator<Item = Value>) -> Result<Program> {
        if self.current != 0 {
            return Err(Error::malformed("a loop was begun and never ended"));
        }
        self.check_size()?;
        for output in outputs {
            let output = self.visible(output);
            self.program.outputs.push(output);
        }
        self.program.main = std::mem::take(&mut self.scopes[0].block);
        Ok(self.program)
    }

    #[inline]
    pub fn check_size(&self) -> Result<()> {
        if self.program.nodes.len() > MOST_NODES {
            return Err(Error::limit(format!("past the limit of {MOST_NODES} steps in one rule")));
        }
        Ok(())
    }

    pub fn limits(&self) -> Limits {
        self.program.limits
    }

    #[inline(always)]
    pub fn range(&self, value: Value) -> Range {
        self.program.range(value)
    }

    /// The node, if it has been built.
    pub(crate) fn node(&self, id: NodeId) -> Option<&Node> {
        self.program.nodes.get(id.index())
    }

    pub fn input(&mut self, range: Range) -> Value {
        self.program.inputs.push(range);
        range.single().map_or(Value::Input(self.program.inputs.len() as u32 - 1), Value::Const)
    }

    /// The flag that guards whatever is built next.
    pub fn guard(&self) -> Value {
        self.guard
    }

    pub fn set_guard(&mut self, flag: Value) {
        self.guard = self.truth(flag);
    }

    /// 1 where the value is not 0.
    pub fn truth(&mut self, value: Value) -> Value {
        self.binary(Binary::Ne, value, Value::FALSE)
    }

    pub fn not(&mut self, value: Value) -> Value {
        self.binary(Binary::Eq, value, Value::FALSE)
    }

    pub fn and(&mut self, left: Value, right: Value) -> Value {
        let (left, right) = (self.truth(left), self.truth(right));
        self.binary(Binary::Min, left, right)
    }

    /// The value, held within a range. Where that is already proven, this folds away.
    pub(super) fn held(&mut self, value: Value, range: Range) -> Value {
        let raised = self.binary(Binary::Max, value, range.low.into());
        self.binary(Binary::Min, raised, range.high.into())
    }

    pub fn binary(&mut self, op: Binary, left: Value, right: Value) -> Value {
        let (mut left, mut right) = (self.visible(left), self.visible(right));
        if let (Value::Const(left), Value::Const(right)) = (left, right)
            && let Some(result) = op.checked(left, right)
        {
            return result.into();
        }
        if op.commutes() && right < left {
            (left, right) = (right, left);
        }
        if let Some(simpler) = self.identity(op, left, right) {
            return simpler;
        }
        let (range, fallible) = op.range(self.range(left), self.range(right));
        self.pure(Op::Binary(op, left, right), range, fallible)
    }

    #[inline(always)]
    fn identity(&mut self, op: Binary, left: Value, right: Value) -> Option<Value> {
        use Binary::*;
        let (a, b) = (self.range(left), self.range(right));
        Some(match (op, right.constant()) {
            (Add | Sub, Some(0)) | (Mul | Div, Some(1)) => left,
            (Ne, Some(0)) | (Eq, Some(1)) if a.within(Range::FLAG) => left,
            (Sub | Ne | Lt, _) if left == right => Value::FALSE,
            (Eq | Le, _) if left == right => Value::TRUE,
            (Min, _) if left == right || a.high <= b.low => left,
            (Max, _) if left == right || a.low >= b.high => left,
            (Min, _) if b.high <= a.low => right,
            (Max, _) if b.low >= a.high => right,
            (Mod, _) if a.low >= 0 && a.high < b.low => left,
            // Not not.
            (Eq, Some(0)) => match self.program.node(left.node()?).op {
                Op::Binary(Eq, flag, Value::FALSE) if self.range(flag).within(Range::FLAG) => flag,
                _ => return None,
            },
            // The amount taken from a pool: x - (x - y).
            (Sub, _) => match self.program.node(right.node()?).op {
                Op::Binary(Sub, minuend, taken) if minuend == left => taken,
                _ => return None,
            },
            _ => return None,
        })
    }

    pub fn select(&mut self, condition: Value, yes: Value, no: Value) -> Value {
        let (flag, yes, no) = (self.truth(condition), self.visible(yes), self.visible(no));
        let branches = |value: Value| match value.node().map(|id| &self.program.node(id).op) {
            Some(Op::Select(same, yes, no)) if *same == flag => (*yes, *no),
            _ => (value, value),
        };
        match (flag, branches(yes).0, branches(no).1) {
            (Value::Const(0), _, no) => no,
            (Value::Const(_), yes, _) => yes,
            (_, yes, no) if yes == no => yes,
            (_, Value::TRUE, Value::FALSE) => flag,
            (_, yes, no) => {
                self.pure(Op::Select(flag, yes, no), self.range(yes).union(self.range(no)), false)
            }
        }
    }

    /// One throw, never shared with an equal one.
    pub fn throw(&mut self, pool: &Pool<Value>) -> Result<NodeId> {
        self.throw_owned(pool.clone())
    }

    #[inline(always)]
    pub(crate) fn throw_owned(&mut self, mut pool: Pool<Value>) -> Result<NodeId> {
        if pool.modifiers.iter().any(|modifier| modifier.throws_more()) {
            return Err(Error::malformed("only a single term of dice can reroll or explode"));
        }
        if self.scopes.len() > 1 {
            pool = pool.map(|value| self.visible(value));
        }
        let fallible = pool.can_fail(|value| self.range(value), self.limits());
        Ok(self.effect(Op::Throw(Box::new(pool)), self.guard, fallible))
    }

    /// Reads a throw made in the current block.
    #[inline]
    pub fn read(&mut self, throw: NodeId, reading: Reading<Value>) -> Result<Value> {
        let reading = reading.map(|value| self.visible(value));
        let Some(Node { op: Op::Throw(pool), guard, .. }) = self.program.nodes.get(throw.index()) else {
            return Err(Error::malformed("only a throw of dice can be read"));
        };
        if self.home_of(throw) != self.current {
            return Err(Error::malformed("dice can be read only in the loop that threw them"));
        }
        let (range, fallible) = pool.reading_range(&reading, |value| self.range(value), self.limits());
        Ok(match range.single() {
            Some(number) if !fallible => number.into(),
            _ => self
                .share(Node { op: Op::Read(throw, reading), guard: *guard, range, fallible }, self.current),
        })
    }

    /// Refuses wherever the guard and the condition both hold.
    pub fn refuse(&mut self, condition: Value, message: &Message) {
        let guard = self.and(self.guard, condition);
        if guard != Value::FALSE {
            let message = self.visible_message(message);
            self.effect(Op::Refuse(message), guard, true);
        }
    }

    pub fn note(&mut self, message: &Message) {
        let message = self.visible_message(message);
        self.effect(Op::Note(message), self.guard, false);
    }

    /// Opens a loop under the current guard, and returns the number of its round.
    pub fn begin_loop(&mut self, limit: Value, endless: bool) -> Result<Value> {
        let depth = self.scopes[self.current].depth + 1;
        if depth > DEEPEST_LOOP {
            return Err(Error::limit(format!("past the limit of {DEEPEST_LOOP} loops inside one another")));
        }
        let limit = self.binary(Binary::Min, limit, Limits::ROUNDS.into());
        let limit = self.binary(Binary::Max, limit, 1.into());
        let last_round = if endless { Limits::ROUNDS } else { self.range(limit).high };
        self.scopes.push(Scope { parent: self.current, depth, ..Scope::default() });
        self.current = self.scopes.len() - 1;
        self.looks.clear();
        let round = self.variable(Op::Round, Range::new(1, last_round), self.current);
        self.scopes[self.current].opening = Some(Opening { guard: self.guard, limit, round, endless });
        self.guard = Value::TRUE;
        Ok(Value::Node(round))
    }

    /// Adds a variable to the open loop at this depth, counting from 1. It is held within `range`.
    pub fn carry(&mut self, depth: usize, initial: Value, range: Range) -> Result<NodeId> {
        let initial = self.visible(initial);
        let mut scope = self.current;
        while self.scopes[scope].depth > depth {
            scope = self.scopes[scope].parent;
        }
        if scope == 0 || self.scopes[self.home(initial)].depth >= self.scopes[scope].depth {
            return Err(Error::malformed("a loop's variable must start from a value outside the loop"));
        }
        let node = self.variable(Op::Carried, range.union(self.range(initial)), scope);
        self.scopes[scope].carried.push(Carried { node, initial, next: Value::Node(node) });
        Ok(node)
    }

    /// Sets what a variable of the innermost loop will be in the next round.
    pub fn advance(&mut self, variable: NodeId, next: Value) -> Result<()> {
        let next = self.held(next, self.range(Value::Node(variable)));
        let found = self.scopes[self.current].carried.iter_mut().find(|carried| carried.node == variable);
        found.ok_or_else(|| Error::malformed("the variable belongs to another loop"))?.next = next;
        Ok(())
    }

    /// Closes the innermost loop. From here on, a value from inside it means its value in the final round.
    pub fn end_loop(&mut self, again: Value) -> Result<()> {
        let again = self.truth(again);
        let ended = self.current;
        self.looks.clear();
        let scope = &mut self.scopes[ended];
        let Opening { guard, limit, round, endless } =
            scope.opening.ok_or_else(|| Error::malformed("no loop is open"))?;
        let (carried, body) = (std::mem::take(&mut scope.carried), std::mem::take(&mut scope.block));
        (self.current, self.guard) = (scope.parent, guard);
        let fallible = body.iter().any(|id| self.program.node(*id).fallible);
        let looped = Loop { round, carried, body, again, limit, endless };
        self.scopes[ended].closed = Some(self.effect(Op::Loop(Box::new(looped)), guard, fallible));
        Ok(())
    }

    /// The value as the current block can read it, which for one inside an ended loop is its last.
    #[inline(always)]
    pub(super) fn visible(&mut self, value: Value) -> Value {
        if self.scopes.len() == 1 { value } else { self.last_of(value) }
    }

    fn last_of(&mut self, mut value: Value) -> Value {
        while let Some(looped) = self.scopes[self.home(value)].closed {
            let node = Node {
                op: Op::Last(looped, value),
                guard: Value::TRUE,
                range: self.range(value),
                fallible: false,
            };
            value = self.share(node, self.home_of(looped));
        }
        value
    }

    fn visible_message(&mut self, message: &Message) -> Box<Message> {
        let values = message.values.iter().map(|value| self.visible(*value)).collect();
        Box::new(Message { parts: message.parts.clone(), values })
    }

    fn home(&self, value: Value) -> usize {
        value.node().map_or(0, |id| self.home_of(id))
    }

    fn home_of(&self, id: NodeId) -> usize {
        self.homes.get(id.index()).copied().unwrap_or(0)
    }

    #[inline(always)]
    pub(super) fn pure(&mut self, op: Op, range: Range, fallible: bool) -> Value {
        if fallible && self.guard != Value::FALSE {
            return self.share(Node { op, guard: self.guard, range, fallible }, self.current);
        }
        if fallible || range.single().is_some() {
            return range.clamp(0).into();
        }
        // What cannot fail needs no guard, and moves out of loops that it does not depend on.
        let innermost = || op.operands().iter().map(|operand| self.home(*operand)).max().unwrap_or(0);
        let home = if self.scopes.len() == 1 { 0 } else { innermost() };
        self.share(Node { op, guard: Value::TRUE, range, fallible }, home)
    }

    #[inline(always)]
    fn share(&mut self, node: Node, home: usize) -> Value {
        // An equal node comes after all that it reads, which was most often built just now.
        let after = |value: Value| value.node().map_or(0, |id| id.index() + 1);
        let first = match node.op {
            Op::Binary(_, left, right) => after(left).max(after(right)),
            Op::Select(flag, yes, no) => after(flag).max(after(yes)).max(after(no)),
            Op::Read(read, _) | Op::Last(read, _) => read.index() + 1,
            _ => 0,
        };
        if first < self.program.nodes.len()
            && let Some(known) = self.equal_from(first, &node)
            && self.home_of(known) == home
        {
            return Value::Node(known);
        }
        Value::Node(self.place(node, home))
    }

    fn equal_from(&mut self, first: usize, node: &Node) -> Option<NodeId> {
        let later = &self.program.nodes[first..];
        if later.len() > FEW_NODES {
            return self.indexed(node);
        }
        let place = later.iter().rposition(|known| known.op == node.op && known.guard == node.guard)?;
        Some(NodeId((first + place) as u32))
    }

    /// The latest node equal to this one, once those built since the last search have been indexed.
    fn indexed(&mut self, node: &Node) -> Option<NodeId> {
        let nodes = &self.program.nodes;
        let hash = |node: &Node| FxBuildHasher.hash_one((&node.op, node.guard));
        let equal = |id: NodeId, node: &Node| {
            nodes[id.index()].op == node.op && nodes[id.index()].guard == node.guard
        };
        for (place, built) in
            nodes.iter().enumerate().skip(self.indexed).filter(|(_, built)| built.op.is_shared())
        {
            let key = hash(built);
            let entry =
                self.shared.entry(key, |known| known.0 == key && equal(known.1, built), |known| known.0);
            entry.insert((key, NodeId(place as u32)));
        }
        self.indexed = nodes.len();
        let key = hash(node);
        self.shared.find(key, |known| known.0 == key && equal(known.1, node)).map(|known| known.1)
    }

    #[inline(always)]
    fn effect(&mut self, op: Op, guard: Value, fallible: bool) -> NodeId {
        let fallible = fallible && guard != Value::FALSE;
        self.place(Node { op, guard, range: Range::only(0), fallible }, self.current)
    }

    fn variable(&mut self, op: Op, range: Range, home: usize) -> NodeId {
        self.push(Node { op, guard: Value::TRUE, range, fallible: false }, home)
    }

    #[inline(always)]
    fn push(&mut self, node: Node, home: usize) -> NodeId {
        let place = self.program.nodes.len();
        self.program.nodes.push(node);
        if home != 0 {
            self.homes.resize(place, 0);
            self.homes.push(home);
        }
        NodeId(place as u32)
    }

    #[inline(always)]
    fn place(&mut self, node: Node, home: usize) -> NodeId {
        let id = self.push(node, home);
        match self.scopes[home].closed.map(|looped| &mut self.program.nodes[looped.index()].op) {
            // Only the `Last` of an inner loop, first wanted after the outer one has ended too.
            Some(Op::Loop(looped)) => looped.body.push(id),
            _ => self.scopes[home].block.push(id),
        }
        id
    }
}

//! Finds the self-contained pieces of chance in a block: nodes that depend on nothing but constants and
//! the block's own throws, joined wherever one reads another. A whole attack is often one.

use rustc_hash::FxHashMap;

use super::fold::{TABLE_TICKS, pool_ticks};
use super::throw::never_ends;
use crate::batch::code::{Ticks, Width};
use crate::program::{Builder, NodeId, Op, Program, Value};

#[derive(Default)]
pub struct Piece {
    /// In the order of the block.
    pub nodes: Vec<NodeId>,
    /// Those that something outside the piece reads.
    pub outputs: Vec<NodeId>,
}

/// How many times each node is read.
pub fn readers(program: &Program) -> Vec<usize> {
    let mut counts = vec![0; program.nodes.len()];
    let mut count = |value: Value| _ = value.node().map(|id| counts[id.index()] += 1);
    program.outputs.iter().copied().for_each(&mut count);
    for node in &program.nodes {
        node.op.operands().into_iter().chain([node.guard]).for_each(&mut count);
        if let Op::Loop(looped) = &node.op {
            looped.carried.iter().map(|carried| carried.next).chain([looped.again]).for_each(&mut count);
        }
    }
    counts
}

pub fn pieces(program: &Program, block: &[NodeId], readers: &[usize]) -> Vec<Piece> {
    // A forest in which each member leads to the latest member of its piece.
    let mut later: FxHashMap<NodeId, NodeId> = FxHashMap::default();
    let mut inner_readers: FxHashMap<NodeId, usize> = FxHashMap::default();
    for &id in block {
        let node = program.node(id);
        let eligible = match &node.op {
            Op::Throw(pool) => !never_ends(pool),
            op => matches!(op, Op::Binary(..) | Op::Select(..) | Op::Read(..)),
        };
        let operands = node.op.operands();
        let contained =
            |value: &Value| value.node().map_or(value.constant().is_some(), |id| later.contains_key(&id));
        if eligible && !node.fallible && node.guard == Value::TRUE && operands.iter().all(contained) {
            later.insert(id, id);
            for operand in operands.iter().filter_map(|operand| operand.node()) {
                *inner_readers.entry(operand).or_default() += 1;
                let mut member = operand;
                while member != id {
                    member = later.insert(member, id).unwrap_or(id);
                }
            }
        }
    }
    let (mut pieces, mut places) = (Vec::<Piece>::new(), FxHashMap::default());
    for (id, next) in block.iter().rev().filter_map(|id| Some((*id, later.get(id)?))) {
        let place = places.get(next).copied().unwrap_or(pieces.len());
        pieces.resize_with(pieces.len().max(place + 1), Piece::default);
        places.insert(id, place);
        pieces[place].nodes.push(id);
        if readers[id.index()] > inner_readers.get(&id).copied().unwrap_or(0) {
            pieces[place].outputs.push(id);
        }
    }
    pieces.iter_mut().for_each(|piece| piece.nodes.reverse());
    pieces
}

impl Piece {
    /// Roughly what it costs step by step, where a fixed throw may have a table of its own.
    pub fn ticks(&self, program: &Program) -> Ticks {
        let each = self.nodes.iter().map(|id| program.node(*id)).map(|node| match &node.op {
            Op::Throw(pool) => {
                let ticks = pool_ticks(&pool.map(|value| program.range(value)));
                if pool.constant().is_some() { ticks.min(TABLE_TICKS) } else { ticks }
            }
            Op::Read(..) => 0,
            _ => Width::of(node.range).bytes() as Ticks,
        });
        // A table's outputs have to be unpacked.
        each.fold(0, Ticks::saturating_add).saturating_sub(4 * self.outputs.len() as Ticks)
    }

    /// The piece alone, unless something outside it reads its dice.
    pub fn program(&self, source: &Program) -> Option<Program> {
        let mut builder = Builder::new(source.limits);
        let mut copies: FxHashMap<NodeId, Value> = FxHashMap::default();
        for id in &self.nodes {
            let copy = |value: Value| value.node().map_or(value, |id| copies[&id]);
            let value = match &source.node(*id).op {
                Op::Binary(op, left, right) => builder.binary(*op, copy(*left), copy(*right)),
                Op::Select(flag, yes, no) => builder.select(copy(*flag), copy(*yes), copy(*no)),
                Op::Throw(pool) if !self.outputs.contains(id) => {
                    Value::Node(builder.throw(&pool.map(copy)).ok()?)
                }
                Op::Read(throw, reading) => builder.read(copies[throw].node()?, reading.map(copy)).ok()?,
                _ => return None,
            };
            copies.insert(*id, value);
        }
        builder.finish(self.outputs.iter().map(|id| copies[id])).ok()
    }
}

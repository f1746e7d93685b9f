//! Walks a simplified program and writes the steps for each node.

use rustc_hash::{FxHashMap, FxHashSet};

use super::arrays::Stored;
use super::emit::{Emitter, Lanes};
use super::pieces::{pieces, readers};
use super::throw::Thrown;
use crate::batch::code::{Action, Reason, Width};
use crate::program::{Array, Loop, NODES_PER_POLL, NodeId, Op, Pool, Program, Reading, Value};

const MOST_UNROLLED_ROUNDS: usize = 256;
const MOST_UNROLLED_NODES: usize = 400_000;
/// Unrolling a loop repays compiling it once this many lanes run it.
const USES_TO_UNROLL: u64 = 2000;

pub struct Lowering<'a> {
    program: &'a Program,
    inputs: Vec<Lanes>,
    values: Vec<Option<Lanes>>,
    /// The `Read` nodes of each throw, the `Last` nodes of each loop, and the `Look` nodes of each array.
    results: FxHashMap<NodeId, Vec<NodeId>>,
    thrown: FxHashMap<NodeId, Thrown>,
    arrays: FxHashMap<NodeId, Stored>,
    readers: Vec<usize>,
    /// The guards of the unrolled loops that the current node is in.
    guard: Lanes,
    /// How many more nodes unrolling may add.
    room: usize,
    /// The nodes written since it last asked whether to give up.
    visits: usize,
}

impl<'a> Lowering<'a> {
    /// Writes the whole program and gives its outputs. `columns` lists the inputs that are columns.
    pub fn run(program: &'a Program, columns: &[usize], emit: &mut Emitter) -> Vec<Lanes> {
        let mut inputs: Vec<Lanes> = program.inputs.iter().map(|range| range.low.into()).collect();
        for (column, place) in columns.iter().enumerate() {
            let range = program.inputs[*place];
            inputs[*place] = Lanes::new(emit.step(Action::Column(column), &[], Width::of(range)), range);
        }
        let mut results: FxHashMap<NodeId, Vec<NodeId>> = FxHashMap::default();
        for (id, node) in (0..).map(NodeId).zip(&program.nodes) {
            if let Op::Read(source, _) | Op::Last(source, _) | Op::Look(source, _) = node.op {
                results.entry(source).or_default().push(id);
            }
        }
        let values = vec![None; program.nodes.len()];
        let mut lowering = Self {
            program,
            inputs,
            values,
            results,
            thrown: FxHashMap::default(),
            arrays: FxHashMap::default(),
            readers: readers(program),
            guard: Lanes::TRUE,
            room: MOST_UNROLLED_NODES,
            visits: 0,
        };
        lowering.block(&program.main, emit);
        program.outputs.iter().map(|output| lowering.lanes(*output)).collect()
    }

    fn known(&self, value: Value) -> Option<Lanes> {
        match value {
            Value::Node(id) => self.values[id.index()],
            Value::Input(place) => Some(self.inputs[place as usize]),
            Value::Const(number) => Some(number.into()),
        }
    }

    fn lanes(&self, value: Value) -> Lanes {
        self.known(value).unwrap_or_else(|| self.program.range(value).low.into())
    }

    fn set(&mut self, id: NodeId, lanes: Lanes) {
        self.values[id.index()] = Some(lanes.within(self.program.node(id).range));
    }

    fn block(&mut self, block: &[NodeId], emit: &mut Emitter) {
        let program = self.program;
        let mut pieces: FxHashMap<_, _> =
            pieces(program, block, &self.readers).into_iter().map(|piece| (piece.nodes[0], piece)).collect();
        let mut folded = FxHashSet::default();
        // An unrolled loop comes here once for each round.
        for id in block {
            self.values[id.index()] = None;
            self.thrown.remove(id);
        }
        for &id in block {
            self.visits += 1;
            if self.visits > NODES_PER_POLL {
                if emit.folder.is_interrupted() {
                    return;
                }
                self.visits = 0;
            }
            if let Some(piece) = pieces.remove(&id)
                && let Some(outputs) = emit.fold(piece.ticks(program), || piece.program(program))
            {
                piece.outputs.iter().zip(outputs).for_each(|(id, lanes)| self.set(*id, lanes));
                folded.extend(piece.nodes);
            }
            if !folded.contains(&id)
                && let Some(lanes) = self.node(id, emit)
            {
                self.set(id, lanes);
            }
        }
    }

    fn node(&mut self, id: NodeId, emit: &mut Emitter) -> Option<Lanes> {
        let node = self.program.node(id);
        let guard = emit.and(self.guard, self.lanes(node.guard));
        match &node.op {
            Op::Binary(op, left, right) => {
                return Some(emit.guarded_binary(*op, self.lanes(*left), self.lanes(*right), guard));
            }
            Op::Select(flag, yes, no) => {
                return Some(emit.select(self.lanes(*flag), self.lanes(*yes), self.lanes(*no)));
            }
            Op::Read(throw, reading) => {
                let read =
                    emit.reading(self.thrown.get(throw)?, reading.map(|value| self.lanes(value)), node.range);
                // Idle lanes may have been left short of dice.
                return Some(if guard == Lanes::TRUE { read } else { emit.clamp(read, node.range) });
            }
            Op::Array(array) => self.array(id, array, emit),
            Op::Look(array, look) => {
                let look = look.map(|value| self.lanes(value));
                return Some(emit.look(self.arrays.get_mut(array)?, look));
            }
            _ if guard.constant() == Some(0) => {}
            Op::Put(array, place, value) => {
                emit.put(self.arrays.get(array)?, guard, self.lanes(*place), self.lanes(*value));
            }
            Op::Throw(pool) => self.throw(id, pool, guard, emit),
            Op::Refuse(message) => {
                let details = message.values.iter().map(|value| self.lanes(*value).operand);
                emit.fail(guard, Reason::Refusal((**message).clone()), details);
            }
            Op::Loop(looped) => {
                let outer = self.guard;
                match self.rounds_to_unroll(looped, emit) {
                    Some(rounds) => self.unroll(id, looped, rounds, guard, emit),
                    None => self.repeat(id, looped, guard, emit),
                }
                self.guard = outer;
            }
            Op::Ranked(_) => unreachable!("sums by rank are written out before lowering"),
            Op::Last(..) | Op::Note(_) | Op::Carried | Op::Round => {}
        }
        None
    }

    fn results(&self, id: NodeId) -> impl Iterator<Item = (NodeId, &'a Op)> {
        self.results.get(&id).into_iter().flatten().map(|id| (*id, &self.program.node(*id).op))
    }

    fn array(&mut self, id: NodeId, array: &Array, emit: &mut Emitter) {
        let entries = array.entries.iter().map(|entry| self.lanes(*entry)).collect();
        let looks = self
            .results(id)
            .filter_map(|(_, op)| if let Op::Look(_, look) = op { Some(*look) } else { None });
        let looks = array.writable.then(|| looks.collect());
        self.arrays.insert(id, emit.array(entries, self.program.node(id).range, looks));
    }

    fn throw(&mut self, id: NodeId, pool: &Pool<Value>, guard: Lanes, emit: &mut Emitter) {
        let readings: Option<Vec<Reading<Lanes>>> = self
            .results(id)
            .map(|(_, op)| match op {
                Op::Read(_, reading)
                    if reading.parameter().is_none_or(|value| self.known(value).is_some()) =>
                {
                    Some(reading.map(|value| self.lanes(value)))
                }
                _ => None,
            })
            .collect();
        let thrown = emit.throw(
            &pool.map(|value| self.lanes(value)),
            readings.as_deref(),
            guard,
            self.program.node(id).fallible,
        );
        self.thrown.insert(id, thrown);
    }

    fn rounds_to_unroll(&mut self, looped: &Loop, emit: &Emitter) -> Option<usize> {
        let rounds = self.lanes(looped.limit).constant()? as usize;
        if looped.again != Value::TRUE || rounds > MOST_UNROLLED_ROUNDS || emit.uses() < USES_TO_UNROLL {
            return None;
        }
        // Simplifying has already written out such a loop if that settles anything.
        if !self.program.arrays_written_in(looped).is_empty() {
            return None;
        }
        self.room = self.room.checked_sub(rounds * (looped.body.len() + looped.carried.len()))?;
        Some(rounds)
    }

    /// Writes out each round of a counted loop. Knowing the round often settles much, such as whose turn it is.
    fn unroll(&mut self, id: NodeId, looped: &Loop, rounds: usize, guard: Lanes, emit: &mut Emitter) {
        self.guard = guard;
        for round in 1..=rounds as i64 {
            let values: Vec<Lanes> = looped
                .carried
                .iter()
                .map(|carried| self.lanes(if round == 1 { carried.initial } else { carried.next }))
                .collect();
            looped.carried.iter().zip(values).for_each(|(carried, value)| self.set(carried.node, value));
            self.set(looped.round, round.into());
            self.block(&looped.body, emit);
        }
        for (last, value) in self.lasts(id) {
            self.set(last, self.lanes(value));
        }
    }

    fn lasts(&self, id: NodeId) -> Vec<(NodeId, Value)> {
        self.results(id)
            .filter_map(|(last, op)| if let Op::Last(_, value) = op { Some((last, *value)) } else { None })
            .collect()
    }

    fn repeat(&mut self, id: NodeId, looped: &Loop, guard: Lanes, emit: &mut Emitter) {
        let range = |id: NodeId| self.program.node(id).range;
        let mut starts: Vec<_> =
            looped.carried.iter().map(|carried| (self.lanes(carried.initial), range(carried.node))).collect();
        let mut nexts: Vec<Value> = looped.carried.iter().map(|carried| carried.next).collect();
        // The variable that holds each result. A carried one serves where the result is its next value.
        let mut holders: Vec<(NodeId, usize)> = Vec::new();
        for (last, value) in self.lasts(id) {
            let serves = |place: &usize| {
                nexts[*place] == value && (guard == Lanes::TRUE || starts[*place].0.range.within(range(last)))
            };
            let holder = (0..looped.carried.len()).find(serves).unwrap_or(starts.len());
            if holder == starts.len() {
                starts.push((range(last).low.into(), range(last)));
                nexts.push(value);
            }
            holders.push((last, holder));
        }
        let finals = emit.repeat(guard, self.lanes(looped.limit), &starts, |emit, round| {
            self.guard = Lanes::TRUE;
            self.set(looped.round, round.number);
            for (carried, variable) in looped.carried.iter().zip(&round.variables) {
                self.set(carried.node, *variable);
            }
            self.block(&looped.body, emit);
            let (mut nexts, active): (Vec<Lanes>, _) =
                (nexts.iter().map(|next| self.lanes(*next)).collect(), emit.block().active);
            for (_, holder) in &holders {
                nexts[*holder] = emit.select(active, nexts[*holder], round.variables[*holder]);
            }
            (self.lanes(looped.again), nexts)
        });
        holders.into_iter().for_each(|(last, holder)| self.set(last, finals[holder]));
    }
}

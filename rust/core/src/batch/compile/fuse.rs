//! Joins a step on bytes to the only step that reads it, which saves a store, a load and a call.

use rustc_hash::FxHashMap;

use crate::batch::code::{Action, Operand, Pure, Register, Simple, Step, Width};

/// `held` lists the registers that are read after the steps.
pub fn fuse(steps: &mut Vec<Step>, held: impl Iterator<Item = Register>) {
    let mut readers: FxHashMap<Register, usize> = FxHashMap::default();
    steps.iter().flat_map(Step::reads).chain(held).for_each(|read| *readers.entry(read).or_default() += 1);
    // The steps that could still be joined to their reader, by target.
    let mut waiting: FxHashMap<Operand, (usize, Simple)> = FxHashMap::default();
    let mut joined = vec![false; steps.len()];
    for at in 0..steps.len() {
        let Some(outer) = fusible(&steps[at]) else { continue };
        let found = steps[at]
            .operands
            .iter()
            .enumerate()
            .find_map(|(place, operand)| Some((place, waiting.remove(operand)?)));
        if let Some((place, (source, inner))) = found {
            let mut operands = steps[source].operands.clone();
            steps[at].operands.remove(place);
            operands.append(&mut steps[at].operands);
            let place = if matches!(outer, Simple::Binary(op) if op.commutes()) { 0 } else { place };
            (steps[at].action, steps[at].operands) =
                (Action::Pure(Pure::Fused { outer, place, inner }), operands);
            joined[source] = true;
        } else if readers.get(&steps[at].targets[0]) == Some(&1) {
            waiting.insert(Operand::Register(steps[at].targets[0]), (at, outer));
        }
    }
    let mut joined = joined.into_iter();
    steps.retain(|_| joined.next() == Some(false));
}

fn fusible(step: &Step) -> Option<Simple> {
    let Action::Pure(Pure::Simple(simple)) = step.action else { return None };
    let on_bytes =
        step.reads().chain(step.targets.iter().copied()).all(|register| register.width == Width::I8);
    (on_bytes && simple.fuses()).then_some(simple)
}

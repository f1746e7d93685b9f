//! Finishes the steps: drops those that nothing needs, closes each loop over what it reads from
//! outside, and reuses registers so that a tile stays in cache.

use rustc_hash::FxHashMap;

use super::fuse::fuse;
use super::words::share_words;
use crate::batch::code::{Action, Loop, Operand, Reason, Register, Step, Variable, Width, total_ticks};

/// Rewrites the steps and outputs over few registers, and gives the widths of those.
pub fn allocate(steps: &mut Vec<Step>, outputs: &mut [Register], mut depths: Vec<usize>) -> Vec<Width> {
    let mut needed = vec![false; depths.len()];
    outputs.iter().for_each(|output| needed[output.index] = true);
    while mark(steps, &mut needed) {}
    prune(steps, &needed, &mut depths, 0);
    share_words(steps);
    fuse(steps, outputs.iter().copied());
    let mut allocator = Allocator {
        assigned: vec![0; depths.len()],
        last_reads: vec![0; depths.len()],
        ..Allocator::default()
    };
    allocator.block(steps, outputs);
    outputs.iter_mut().for_each(|output| allocator.rename(output));
    allocator.widths
}

fn is_needed(step: &Step, needed: &[bool]) -> bool {
    let any = |registers: &[Register]| registers.iter().any(|register| needed[register.index]);
    any(&step.targets)
        || match &step.action {
            Action::Fail(reason) => match &**reason {
                Reason::TooManyDice(results) => any(results),
                _ => step.has_effect(),
            },
            Action::Loop(looped) => looped.body.iter().any(|step| is_needed(step, needed)),
            _ => step.has_effect(),
        }
}

/// Marks what the needed steps read, and tells whether a loop needs another pass.
fn mark(steps: &[Step], needed: &mut [bool]) -> bool {
    let mut unsettled = false;
    for step in steps.iter().rev() {
        if !is_needed(step, needed) {
            continue;
        }
        let Action::Loop(looped) = &step.action else {
            step.reads().for_each(|read| needed[read.index] = true);
            continue;
        };
        needed[looped.variables[0].register.index] = true;
        for (variable, target) in looped.variables.iter().zip(&step.targets) {
            needed[variable.register.index] |= needed[target.index];
            variable.next.inspect(|next| needed[next.index] |= needed[variable.register.index]);
        }
        unsettled |= mark(&looped.body, needed);
        for (variable, initial) in looped.variables.iter().zip(&step.operands) {
            if needed[variable.register.index] {
                unsettled |= variable.next.is_some_and(|next| !needed[next.index]);
                initial.register().inspect(|initial| needed[initial.index] = true);
            }
        }
    }
    unsettled
}

fn prune(steps: &mut Vec<Step>, needed: &[bool], depths: &mut Vec<usize>, depth: usize) {
    steps.retain(|step| is_needed(step, needed));
    for step in steps {
        let Action::Loop(looped) = &mut step.action else { continue };
        for (variable, target) in looped.variables.iter_mut().zip(&step.targets) {
            variable.kept = needed[target.index];
        }
        let mut stays = looped.variables.iter().map(|variable| needed[variable.register.index]);
        step.operands.retain(|_| stays.next() == Some(true));
        step.targets.retain(|target| needed[target.index]);
        looped.variables.retain(|variable| needed[variable.register.index]);
        prune(&mut looped.body, needed, depths, depth + 1);
        step.operands.extend(import(looped, depths, depth + 1));
        share_words(&mut looped.body);
        fuse(&mut looped.body, looped.variables.iter().filter_map(|variable| variable.next));
        looped.ticks = total_ticks(&looped.body);
    }
}

/// Gives a loop its own copy of each outer register that it reads, and lists what those start from.
fn import(looped: &mut Loop, depths: &mut Vec<usize>, depth: usize) -> Vec<Operand> {
    let (mut copies, mut initials) = (FxHashMap::default(), Vec::new());
    for operand in looped.body.iter_mut().flat_map(|step| &mut step.operands) {
        let Some(outer) = operand.register().filter(|register| depths[register.index] < depth) else {
            continue;
        };
        *operand = Operand::Register(*copies.entry(outer).or_insert_with(|| {
            let register = Register { index: depths.len(), ..outer };
            depths.push(depth);
            initials.push(Operand::Register(outer));
            looped.variables.push(Variable { register, next: None, kept: false });
            register
        }));
    }
    initials
}

#[derive(Default)]
struct Allocator {
    widths: Vec<Width>,
    /// The free registers of each width. The last freed is reused first, while it is still in cache.
    free: [Vec<usize>; 4],
    assigned: Vec<usize>,
    /// The place in its block of the last step that touches each register.
    last_reads: Vec<usize>,
}

impl Allocator {
    fn take(&mut self, register: Register) {
        self.assigned[register.index] = self.free[register.width as usize].pop().unwrap_or_else(|| {
            self.widths.push(register.width);
            self.widths.len() - 1
        });
    }

    fn release(&mut self, register: Register) {
        self.free[register.width as usize].push(self.assigned[register.index]);
        self.last_reads[register.index] = usize::MAX;
    }

    fn rename(&self, register: &mut Register) {
        register.index = self.assigned[register.index];
    }

    /// `held` lists the registers that outlast the block.
    fn block(&mut self, steps: &mut [Step], held: &[Register]) {
        for (place, step) in steps.iter().enumerate() {
            step.reads()
                .chain(step.targets.iter().copied())
                .for_each(|register| self.last_reads[register.index] = place);
        }
        held.iter().for_each(|register| self.last_reads[register.index] = usize::MAX);
        for (place, step) in steps.iter_mut().enumerate() {
            // Targets are taken before operands are freed, so a step never writes what it reads.
            step.targets.iter().for_each(|target| self.take(*target));
            if let Action::Loop(looped) = &mut step.action {
                self.body(looped);
            }
            let operands = step.operands.iter_mut().filter_map(|operand| match operand {
                Operand::Register(register) => Some(register),
                Operand::Const(_) => None,
            });
            for register in operands.chain(&mut step.targets) {
                if self.last_reads[register.index] == place {
                    self.release(*register);
                }
                self.rename(register);
            }
        }
    }

    fn body(&mut self, looped: &mut Loop) {
        looped.variables.iter().for_each(|variable| self.take(variable.register));
        let held: Vec<Register> = looped
            .variables
            .iter()
            .flat_map(|variable| variable.next.into_iter().chain([variable.register]))
            .collect();
        self.block(&mut looped.body, &held);
        held.into_iter().for_each(|register| self.release(register));
        for variable in &mut looped.variables {
            variable
                .next
                .iter_mut()
                .chain([&mut variable.register])
                .for_each(|register| self.rename(register));
        }
    }
}

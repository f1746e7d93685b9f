//! Makes steps ready to run, by choosing each pure one's kernel and giving its constants a place.

use rustc_hash::FxHashMap;

use super::call::Call;
use super::kernels::kernel;
use super::registers::Constant;
use crate::batch::code::{Action, Loop, Operand, Pure, Register, Simple, Step, Width};

pub enum Instruction<'a> {
    Call(Call),
    Step(&'a Step),
    Loop(Box<LinkedLoop<'a>>),
}

pub struct LinkedLoop<'a> {
    pub looped: &'a Loop,
    pub targets: &'a [Register],
    pub body: Vec<Instruction<'a>>,
}

pub struct Linked<'a> {
    pub instructions: Vec<Instruction<'a>>,
    pub constants: Vec<Constant>,
}

impl<'a> Linked<'a> {
    /// The constants are placed after this many registers.
    pub fn new(steps: impl IntoIterator<Item = &'a Step>, registers: usize) -> Self {
        let mut linker = Linker { registers, constants: Vec::new(), places: FxHashMap::default() };
        Self { instructions: linker.block(steps), constants: linker.constants }
    }
}

struct Linker {
    registers: usize,
    constants: Vec<Constant>,
    places: FxHashMap<Constant, usize>,
}

impl Linker {
    fn block<'a>(&mut self, steps: impl IntoIterator<Item = &'a Step>) -> Vec<Instruction<'a>> {
        let steps = steps.into_iter();
        let mut instructions = Vec::with_capacity(steps.size_hint().0);
        for step in steps {
            match &step.action {
                Action::Pure(pure) => instructions.push(self.call(*pure, &step.operands, step.targets[0])),
                Action::Loop(looped) => {
                    for (variable, initial) in looped.variables.iter().zip(&step.operands) {
                        instructions.push(self.call(Pure::Convert, &[*initial], variable.register));
                    }
                    let body = self.block(&looped.body);
                    instructions.push(Instruction::Loop(Box::new(LinkedLoop {
                        looped,
                        targets: &step.targets,
                        body,
                    })));
                }
                _ => instructions.push(Instruction::Step(step)),
            }
        }
        instructions
    }

    fn call<'a>(&mut self, pure: Pure, operands: &[Operand], target: Register) -> Instruction<'a> {
        // A constant has the width of the registers beside it. A select's flag is never a constant.
        let beside = &operands[usize::from(pure == Pure::Simple(Simple::Select))..];
        let width = beside
            .iter()
            .find_map(|operand| operand.register())
            .map_or(target.width, |register| register.width);
        let mut sources = [0; 5];
        for (source, operand) in sources.iter_mut().zip(operands) {
            *source = self.place(*operand, width) as u32;
        }
        let (kernel, numbers) = kernel(pure, width, target.width);
        Instruction::Call(Call { kernel, target: target.index as u32, sources, numbers })
    }

    fn place(&mut self, operand: Operand, width: Width) -> usize {
        match operand {
            Operand::Register(register) => register.index,
            Operand::Const(number) => *self.places.entry((width, number)).or_insert_with(|| {
                self.constants.push((width, number));
                self.registers + self.constants.len() - 1
            }),
        }
    }
}

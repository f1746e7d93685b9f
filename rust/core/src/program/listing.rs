//! A program as readable text, for whoever is working on an engine or a slow rule.

use std::fmt::{Display, Formatter, Result};

use super::{NodeId, Op, Program, Value};

impl Display for Value {
    fn fmt(&self, out: &mut Formatter) -> Result {
        match self {
            Self::Node(id) => write!(out, "%{}", id.0),
            Self::Input(index) => write!(out, "in{index}"),
            Self::Const(number) => write!(out, "{number}"),
        }
    }
}

impl Display for Program {
    fn fmt(&self, out: &mut Formatter) -> Result {
        self.list(out, &self.main, 0)?;
        write!(out, "outputs {}", joined(self.outputs.iter().copied()))
    }
}

impl Program {
    fn list(&self, out: &mut Formatter, block: &[NodeId], indent: usize) -> Result {
        for id in block {
            let node = self.node(*id);
            let name = match &node.op {
                Op::Binary(op, ..) => format!("{op:?}"),
                Op::Throw(pool) => format!("{:?}", pool.map(|value| value.to_string())),
                Op::Read(_, reading) => format!("{:?}", reading.map(|value| value.to_string())),
                Op::Refuse(message) => format!("Refuse {:?}", message.parts),
                Op::Note(message) => format!("Note {:?}", message.parts),
                Op::Look(_, look) => format!("{:?}", look.map(|value| value.to_string())),
                Op::Select(..) => "Select".into(),
                Op::Ranked(_) => "Ranked".into(),
                Op::Array(_) => "Array".into(),
                Op::Put(..) => "Put".into(),
                Op::Loop(looped) => {
                    format!("Loop, round {}, again {},", Value::Node(looped.round), looped.again)
                }
                Op::Last(..) | Op::Carried | Op::Round => "Last".into(),
            };
            write!(
                out,
                "{:indent$}%{} = {name} {} in {}..={}",
                "",
                id.0,
                joined(node.op.operands()),
                node.range.low,
                node.range.high
            )?;
            if node.guard != Value::TRUE {
                write!(out, " if {}", node.guard)?;
            }
            writeln!(out, "{}", if node.fallible { " (can fail)" } else { "" })?;
            if let Op::Loop(looped) = &node.op {
                for carried in &looped.carried {
                    let range = self.node(carried.node).range;
                    let (id, initial, next) = (carried.node.0, carried.initial, carried.next);
                    writeln!(
                        out,
                        "{:indent$}  %{id} = {initial}, then {next} in {}..={}",
                        "", range.low, range.high
                    )?;
                }
                self.list(out, &looped.body, indent + 2)?;
            }
        }
        Ok(())
    }
}

fn joined(values: impl IntoIterator<Item = Value>) -> String {
    values.into_iter().map(|value| value.to_string()).collect::<Vec<_>>().join(" ")
}

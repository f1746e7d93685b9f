//! What both fuzz targets do with a program once they have one.

use dashu_int::UBig;
use rollwright_core::batch::{Batch, Effort, Plan, Run};
use rollwright_core::exact::{Options, solve};
use rollwright_core::program::{Program, Range};
use rollwright_core::roll::{Random, Roller};

const TRIALS: u64 = 40;

/// Runs all three engines. None may panic or leave a range. Says whether the exact odds allow all that was thrown,
/// which they need not where an output reads an idle node, as mutated programs do.
pub fn run_every_engine(program: &Program) -> bool {
    let inputs: Vec<i64> = program.inputs.iter().map(|range| range.clamp(3)).collect();
    let slots: Vec<usize> = (0..program.outputs.len().min(2)).collect();
    let mut outcomes = Vec::new();

    let mut roller = Roller::default();
    if roller.run(program, &inputs, &mut Random::new(1)).is_ok() {
        for output in &program.outputs {
            assert!(program.range(*output).contains(roller.value(*output)), "out of range:\n{program}");
        }
        outcomes.push(roller.outputs(program).take(slots.len()).collect::<Vec<_>>());
    }

    let known: Vec<Range> = inputs.iter().map(|input| Range::only(*input)).collect();
    let run = Run { seed: 1, threads: None, interrupted: &|| false };
    let tallies = Plan::new(program, &known, &[], Effort::for_trials(4096), &|| false).and_then(|plan| {
        let batch = Batch::new(&plan, &[], TRIALS)?;
        batch.tally(run, 0..batch.blocks(), std::slice::from_ref(&slots))
    });
    if let Ok(tallies) = tallies {
        outcomes.extend(tallies[0].outcomes.chunks(slots.len().max(1)).map(<[i64]>::to_vec));
    }

    let Ok(stopping) = program.specialised(&inputs, &slots, true, &|| false) else { return true };
    let exact = solve::<UBig>(&stopping, &inputs, &slots, Options { budget: 0.002, ..Options::default() });
    exact.ok().filter(|exact| exact.width > 0 && exact.unresolved.is_zero()).is_none_or(|exact| {
        outcomes.iter().all(|outcome| exact.cells.chunks(exact.width).any(|row| row == outcome))
    })
}

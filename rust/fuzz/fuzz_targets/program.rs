//! Any bytes are refused or else decode to a program that every engine can run.

#![no_main]

use libfuzzer_sys::fuzz_target;
use rollwright_core::program::{Op, Program};

/// A longer run is no fault, but would look like a hang to the fuzzer.
const MOST_DICE: f64 = 20_000.0;

fuzz_target!(|bytes: &[u8]| {
    let Ok(program) = Program::decode(bytes) else { return };
    let rounds: f64 = program
        .nodes
        .iter()
        .filter_map(|node| match &node.op {
            Op::Loop(looped) => Some(program.range(looped.limit).high as f64),
            _ => None,
        })
        .product();
    if rounds * program.limits.dice as f64 <= MOST_DICE {
        rollwright_fuzz::run_every_engine(&program);
    }
});

//! Lets small dice share random words. It runs once dead dice are pruned, so that none takes a share.

use rustc_hash::FxHashMap;

use crate::batch::code::{Action, Operand, Pure, Step, Width};

/// A redraw is slow, so at most one word in this many may need one.
const WORDS_PER_REDRAW: u128 = 400;
/// A word left open holds a register, so only the latest few are.
const MOST_OPEN_WORDS: usize = 3;

/// Whether words of this width give dice whose sides multiply to `product`, with few redraws.
fn serves(width: Width, product: u128) -> bool {
    let words = 1_u128 << width.bits();
    product < words / 2 && words % product * WORDS_PER_REDRAW <= words
}

/// The narrowest words for a die whose sides are fixed, or else vary up to this many.
pub fn word_width(sides: i64, fixed: bool) -> Width {
    let fits = |width: &Width| {
        if fixed {
            serves(*width, sides as u128)
        } else {
            sides as u128 * WORDS_PER_REDRAW <= 1 << width.bits()
        }
    };
    [Width::I16, Width::I32].into_iter().find(fits).unwrap_or(Width::I64)
}

pub fn share_words(steps: &mut Vec<Step>) {
    // The places of steps whose words have room, and for each step that they replace, what was spent before.
    let (mut open, mut replaced) = (Vec::<usize>::new(), FxHashMap::default());
    for at in 0..steps.len() {
        let step = &mut steps[at];
        match (&mut step.action, step.operands.first().copied()) {
            (Action::Pure(Pure::Die { spent, .. } | Pure::SmallDie { spent, .. }), Some(own)) => {
                if let Some(share) = replaced.get(&own) {
                    (step.operands[0], *spent) = *share;
                }
            }
            (Action::Words, Some(Operand::Const(sides @ 2..))) => {
                let own = step.targets[0];
                let roomy = open.iter().find_map(|place| {
                    match (steps[*place].targets[0], steps[*place].operands[0]) {
                        (words, Operand::Const(spent))
                            if words.width == own.width
                                && serves(own.width, spent as u128 * sides as u128) =>
                        {
                            Some((*place, words, spent))
                        }
                        _ => None,
                    }
                });
                if let Some((place, words, spent)) = roomy {
                    steps[place].operands[0] = Operand::Const(spent * sides);
                    replaced.insert(Operand::Register(own), (Operand::Register(words), spent as u64));
                } else {
                    open.push(at);
                    open.drain(..open.len().saturating_sub(MOST_OPEN_WORDS));
                }
            }
            _ => {}
        }
    }
    steps.retain(|step| {
        step.targets.first().is_none_or(|target| !replaced.contains_key(&Operand::Register(*target)))
    });
}

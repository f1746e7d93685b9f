//! Dice notation: reading it, turning it into a program, printing it and telling the story of a roll.
//!
//! A dialect matters only while text is read. The tree that comes out has one meaning, and prints in
//! spellings that need no dialect.

mod compiled;
mod complaints;
mod dialect;
mod dice;
mod doubts;
mod lower;
mod marks;
mod modifiers;
mod outlook;
mod parser;
mod print;
mod print_dice;
mod repeats;
mod scanner;
mod selectors;
mod signs;
mod syntax;
mod totals;
mod words;

pub use compiled::{Compiled, Fraction, Telling};
pub use dialect::Dialect;
pub use marks::{Style, Throw};
pub use parser::parse;
pub use syntax::Expression;

use crate::program::Program;
use crate::{Limits, Result};

/// The program for text with no dialect and no names. Its one output is the total.
pub fn compile(text: &str) -> Result<Program> {
    let expression = parse(text, None, Limits::DEFAULT)?;
    Ok(Compiled::new(expression, Vec::new(), None, Limits::DEFAULT)?.program)
}

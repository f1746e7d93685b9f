//! Any text, in any dialect, is refused or else rolls, narrates and prints in a spelling that replays it.

#![no_main]

use libfuzzer_sys::fuzz_target;
use rollwright_core::Limits;
use rollwright_core::notation::{Compiled, Dialect, Fraction, Style, parse};
use rollwright_core::roll::{Given, Random, Roller};

const DIALECTS: [Option<Dialect>; 4] =
    [None, Some(Dialect::Roll20), Some(Dialect::Foundry), Some(Dialect::Avrae)];
/// Low enough to keep each run quick, and to leave room for the printed spelling to be longer.
const LIMITS: Limits = Limits { text: 200, depth: 20, dice: 300, ..Limits::DEFAULT };

fn compiled(text: &str, dialect: Option<Dialect>, limits: Limits) -> rollwright_core::Result<Compiled> {
    let expression = parse(text, dialect, limits)?;
    let values = vec![Fraction { numerator: 3, denominator: 1 }; expression.variables().len()];
    Compiled::new(expression, values, None, limits)
}

fuzz_target!(|text: &str| {
    for dialect in DIALECTS {
        let Ok(first) = compiled(text, dialect, LIMITS) else { continue };
        let (mut roller, mut random) = (Roller::default(), Random::new(1));
        let Ok(total) = first.roll(&mut roller, &mut random) else { continue };
        first.telling(&roller).narrate(Style::Markdown, String::new());

        let printed = first.notation();
        let again =
            compiled(&printed, None, Limits::DEFAULT).unwrap_or_else(|error| panic!("{printed}: {error}"));
        assert_eq!(again.roll(&mut roller, &mut Given::new(&random.faces)), Ok(total), "{printed}");
        if dialect.is_none() {
            assert!(
                rollwright_fuzz::run_every_engine(&first.program),
                "{printed} gave a total that has no chance"
            );
        }
    }
});

//! Programs as bytes, for sending work to other processes that run the same release.
//!
//! Engines trust a program's ranges, so decoded nodes are never run as they came: they are built again.

use super::Program;
use super::copy::damaged;
use crate::{Error, Limits, Result};

const RELEASE: &str = env!("CARGO_PKG_VERSION");

impl Program {
    pub fn encode(&self) -> Result<Vec<u8>> {
        postcard::to_stdvec(&(RELEASE, self)).map_err(|error| Error::malformed(error.to_string()))
    }

    pub fn decode(bytes: &[u8]) -> Result<Self> {
        let (release, rest) = postcard::take_from_bytes::<&str>(bytes).map_err(|_| damaged())?;
        if release != RELEASE {
            return Err(Error::malformed(format!(
                "the program comes from Rollwright {release}, and this is {RELEASE}"
            )));
        }
        let program: Self = postcard::from_bytes(rest).map_err(|_| damaged())?;
        let (limits, most) = (program.limits, Limits::DEFAULT);
        let sound = (1..=most.dice).contains(&limits.dice)
            && (1..=most.sides).contains(&limits.sides)
            && program.inputs.iter().all(|range| range.low <= range.high);
        if sound { program.with_limits(limits) } else { Err(damaged()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::notation::compile;
    use crate::program::Value;

    #[test]
    fn a_program_survives_the_wire() {
        let program = compile("(1d4)d6!kh2 + 3").unwrap();
        assert_eq!(Program::decode(&program.encode().unwrap()).unwrap().to_string(), program.to_string());
    }

    #[test]
    fn every_truncation_is_refused() {
        let bytes = compile("2d{1,1,2}ro1 * 1d6").unwrap().encode().unwrap();
        assert!((0..bytes.len()).all(|length| Program::decode(&bytes[..length]).is_err()));
    }

    #[test]
    fn a_throw_cannot_stand_for_a_number() {
        let mut program = compile("1d6").unwrap();
        program.outputs = vec![Value::Node(program.main[0])];
        assert_eq!(Program::decode(&program.encode().unwrap()), Err(damaged()));
    }
}

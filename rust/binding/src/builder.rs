//! The core's builder, as a rule's trace drives it.

use std::sync::atomic::{AtomicU64, Ordering};

use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyInt, PyType};
use pyo3::{IntoPyObjectExt, intern};
use rollwright_core::program::{
    self, Binary, Comparison, End, Message, NodeId, Range, Ratio, Reading, Selector, Value,
};

use crate::errors::{OrRaise, RuleError, integer};
use crate::program::Program;

/// A number that is not known until the program runs. Known ones cross as `int` or `Fraction`.
#[pyclass(frozen, eq, hash, module = "rollwright._core")]
#[derive(PartialEq, Eq, Hash)]
pub struct Term {
    ratio: Ratio,
    builder: u64,
}

#[pymethods]
impl Term {
    #[getter]
    fn whole(&self) -> bool {
        self.ratio.whole().is_some()
    }
}

/// A throw whose dice can still be read.
#[pyclass(frozen, module = "rollwright._core")]
pub struct Thrown {
    node: NodeId,
    builder: u64,
}

#[pyclass(module = "rollwright._core")]
pub struct Builder {
    pub core: program::Builder,
    /// Tells this program's terms from those of any other.
    pub identity: u64,
}

pub fn fraction_type(py: Python<'_>) -> PyResult<&Bound<'_, PyType>> {
    static FRACTION: PyOnceLock<Py<PyType>> = PyOnceLock::new();
    FRACTION.import(py, "fractions", "Fraction")
}

fn new_identity() -> u64 {
    static BUILDERS: AtomicU64 = AtomicU64::new(0);
    BUILDERS.fetch_add(1, Ordering::Relaxed)
}

pub type Operand<'py> = Bound<'py, PyAny>;

impl Builder {
    /// A `Term`, an `int` or a `Fraction`.
    pub fn ratio(&self, operand: &Operand) -> PyResult<Ratio> {
        if let Ok(term) = operand.cast::<Term>() {
            self.check_owner(term.get().builder)?;
            return Ok(term.get().ratio);
        }
        if operand.is_instance_of::<PyInt>() {
            return Ok(Value::Const(integer(operand, "a number in a rule")?).into());
        }
        let part = |name| integer(&operand.getattr(name)?, "a number in a rule");
        let (numerator, denominator) =
            (part(intern!(operand.py(), "numerator"))?, part(intern!(operand.py(), "denominator"))?);
        Ok(Ratio::new(numerator.into(), denominator.max(1).into()))
    }

    /// The reverse of [`Self::ratio`].
    pub fn operand<'py>(&self, py: Python<'py>, ratio: Ratio) -> PyResult<Operand<'py>> {
        self.core.check_size().or_raise()?;
        match (ratio.numerator, ratio.denominator) {
            (Value::Const(whole), Value::Const(1)) => whole.into_bound_py_any(py),
            (Value::Const(top), Value::Const(bottom)) => fraction_type(py)?.call1((top, bottom)),
            _ => Term { ratio, builder: self.identity }.into_bound_py_any(py),
        }
    }

    pub fn thrown(&self, node: NodeId) -> Thrown {
        Thrown { node, builder: self.identity }
    }

    pub fn check_owner(&self, builder: u64) -> PyResult<()> {
        if builder == self.identity {
            return Ok(());
        }
        Err(RuleError::new_err(
            "this value was kept from another run of a rule; a rule's values live only inside it",
        ))
    }

    pub fn value(&self, operand: &Operand) -> PyResult<Value> {
        let whole = self.ratio(operand)?.whole();
        whole.ok_or_else(|| {
            RuleError::new_err("a whole number is needed here; round the fraction, for example with //")
        })
    }

    pub fn values(&self, operands: &[Operand]) -> PyResult<Vec<Value>> {
        operands.iter().map(|operand| self.value(operand)).collect()
    }

    pub fn ratios(&self, operands: &[Operand]) -> PyResult<Vec<Ratio>> {
        operands.iter().map(|operand| self.ratio(operand)).collect()
    }

    fn message(&self, parts: Vec<String>, values: &[Operand]) -> PyResult<Message> {
        Ok(Message { parts, values: self.values(values)? })
    }
}

pub fn unknown(name: &str) -> PyErr {
    RuleError::new_err(format!("the core has no operation {name:?}"))
}

#[pymethods]
impl Builder {
    #[new]
    fn new() -> Self {
        Self { core: program::Builder::new(Default::default()), identity: new_identity() }
    }

    #[pyo3(signature = (low=i64::MIN, high=i64::MAX))]
    fn input<'py>(&mut self, py: Python<'py>, low: i64, high: i64) -> PyResult<Operand<'py>> {
        let value = self.core.input(Range::new(low, high.max(low)));
        self.operand(py, value.into())
    }

    fn binary<'py>(&mut self, name: &str, left: &Operand<'py>, right: &Operand) -> PyResult<Operand<'py>> {
        let (a, b) = (self.ratio(left)?, self.ratio(right)?);
        let op = match name {
            "add" => Binary::Add,
            "sub" => Binary::Sub,
            "mul" => Binary::Mul,
            "floordiv" => Binary::Div,
            "mod" => Binary::Mod,
            "min" => Binary::Min,
            "max" => Binary::Max,
            "eq" => Binary::Eq,
            "ne" => Binary::Ne,
            "lt" => Binary::Lt,
            "le" => Binary::Le,
            "truediv" => {
                let quotient = self.core.divide(a, b);
                return self.operand(left.py(), quotient);
            }
            _ => return Err(unknown(name)),
        };
        let result = self.core.arithmetic(op, a, b);
        self.operand(left.py(), result)
    }

    fn unary<'py>(&mut self, name: &str, operand: &Operand<'py>) -> PyResult<Operand<'py>> {
        let ratio = self.ratio(operand)?;
        let result = match name {
            "abs" => self.core.abs(ratio),
            "floor" => self.core.floor(ratio).into(),
            "ceil" => self.core.ceil(ratio).into(),
            "round" => self.core.round(ratio).into(),
            "trunc" => self.core.truncate(ratio).into(),
            "numerator" => ratio.numerator.into(),
            "denominator" => ratio.denominator.into(),
            _ => return Err(unknown(name)),
        };
        self.operand(operand.py(), result)
    }

    fn select<'py>(&mut self, flag: &Operand<'py>, yes: &Operand, no: &Operand) -> PyResult<Operand<'py>> {
        let result = self.core.choose(self.value(flag)?, self.ratio(yes)?, self.ratio(no)?);
        self.operand(flag.py(), result)
    }

    fn read<'py>(&mut self, thrown: &Thrown, name: &str, parameter: &Operand<'py>) -> PyResult<Operand<'py>> {
        self.check_owner(thrown.builder)?;
        let value = self.value(parameter)?;
        let count = |comparison| Reading::Count(Selector { comparison, value });
        let reading = match name {
            "sum" => Reading::Sum,
            "equal" => count(Comparison::Equal),
            "at_least" => count(Comparison::AtLeast),
            "at_most" => count(Comparison::AtMost),
            "highest" => Reading::Nth(End::Highest, value),
            "lowest" => Reading::Nth(End::Lowest, value),
            "largest_set" => Reading::LargestSet,
            "largest_set_value" => Reading::LargestSetValue,
            "longest_run" => Reading::LongestRun,
            _ => return Err(unknown(name)),
        };
        let result = self.core.read(thrown.node, reading).or_raise()?;
        self.operand(parameter.py(), result.into())
    }

    fn set_guard(&mut self, flag: &Operand) -> PyResult<()> {
        self.core.set_guard(self.value(flag)?);
        Ok(())
    }

    fn refuse(&mut self, flag: &Operand, parts: Vec<String>, values: Vec<Operand>) -> PyResult<()> {
        self.core.refuse(self.value(flag)?, &self.message(parts, &values)?);
        Ok(())
    }

    fn note(&mut self, parts: Vec<String>, values: Vec<Operand>) -> PyResult<()> {
        self.core.note(&self.message(parts, &values)?);
        Ok(())
    }

    fn begin_loop<'py>(&mut self, limit: &Operand<'py>, endless: bool) -> PyResult<Operand<'py>> {
        let round = self.core.begin_loop(self.value(limit)?, endless).or_raise()?;
        self.operand(limit.py(), round.into())
    }

    #[pyo3(signature = (depth, initial, low=i64::MIN, high=i64::MAX))]
    fn carry<'py>(
        &mut self,
        depth: usize,
        initial: &Operand<'py>,
        low: i64,
        high: i64,
    ) -> PyResult<Operand<'py>> {
        let variable =
            self.core.carry(depth, self.value(initial)?, Range::new(low, high.max(low))).or_raise()?;
        self.operand(initial.py(), Value::Node(variable).into())
    }

    fn advance(&mut self, variable: &Operand, next: &Operand) -> PyResult<()> {
        let variable = self
            .value(variable)?
            .node()
            .ok_or_else(|| RuleError::new_err("only a loop's variable can advance"))?;
        self.core.advance(variable, self.value(next)?).or_raise()
    }

    fn end_loop(&mut self, again: &Operand) -> PyResult<()> {
        self.core.end_loop(self.value(again)?).or_raise()
    }

    fn finish(&mut self, outputs: Vec<Operand>) -> PyResult<Program> {
        let outputs = self.values(&outputs)?;
        std::mem::replace(self, Self::new()).core.finish(outputs).map(Program).or_raise()
    }
}

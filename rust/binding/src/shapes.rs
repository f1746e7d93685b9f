//! Finds the traced program for a call, and gathers its inputs, without running any Python.
//!
//! A trace logs each thing that it reads. Tracing is deterministic, so what is read next depends only on
//! the shape of what was read before, and the logs of one rule form a tree. A lookup walks that tree.

use std::sync::{Arc, Mutex, PoisonError};

use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyInt, PyList, PyString, PyTuple};

use crate::builder::fraction_type;
use crate::errors::{RuleError, integer};

/// A rule with more shapes than this forgets them all and starts again.
const MOST_SHAPES: usize = 2048;

/// How a read was asked for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Ask {
    Item,
    /// An integer that may be absent: two inputs, whether it is there and what it is.
    OptionalInteger,
    Keys,
}

/// What a read found, as far as a trace can tell the difference.
enum Found {
    Integer,
    Flag,
    Fraction,
    Missing,
    Mapping,
    Sequence(usize),
    Model(Py<PyAny>),
    /// A character again, to look into its worked-out values.
    Sheet,
    Constant(Py<PyAny>),
}

struct Read {
    /// An earlier read, counting the call's own arguments as 0.
    parent: usize,
    key: Py<PyAny>,
    ask: Ask,
}

/// A trace's reads from where it parts from older traces.
struct Branch {
    steps: Vec<Step>,
    traced: Py<PyAny>,
}

struct Step {
    read: Read,
    found: Found,
    /// Traces that found something else here.
    others: Mutex<Vec<Arc<Branch>>>,
}

#[pyclass(frozen, module = "rollwright._core")]
#[derive(Default)]
pub struct Shapes {
    tree: Mutex<(Option<Arc<Branch>>, usize)>,
}

fn locked<T>(mutex: &Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

type Object<'py> = Bound<'py, PyAny>;

impl Read {
    #[inline(always)]
    fn fetch<'py>(&self, parent: &Object<'py>) -> PyResult<Option<Object<'py>>> {
        let key = self.key.bind(parent.py());
        match parent.cast::<PyDict>() {
            Ok(mapping) if self.ask == Ask::Keys => Ok(Some(mapping.keys().to_tuple().into_any())),
            Ok(mapping) => mapping.get_item(key),
            Err(_) => parent.get_item(key).map(Some),
        }
    }
}

impl Step {
    /// Takes the object's numbers if it has this step's shape, and gives what later reads look into.
    #[inline(always)]
    fn take<'py>(
        &self,
        parent: &Object<'py>,
        object: Option<&Object<'py>>,
        inputs: &mut Vec<i64>,
    ) -> PyResult<Option<Object<'py>>> {
        let optional = self.read.ask == Ask::OptionalInteger;
        let Some(object) = object else {
            if optional && matches!(self.found, Found::Integer) {
                inputs.extend([0, 0]);
            } else if !matches!(self.found, Found::Missing) {
                return Ok(None);
            }
            return Ok(Some(parent.clone()));
        };
        let py = object.py();
        let fits = match &self.found {
            Found::Integer if is_integer(object)? => {
                if optional {
                    inputs.push(1);
                }
                inputs.push(integer(object, "a number")?);
                true
            }
            Found::Flag if object.is_instance_of::<PyBool>() => {
                inputs.push(object.is_truthy()?.into());
                true
            }
            Found::Fraction if object.is_exact_instance(fraction_type(py)?) => {
                for part in [intern!(py, "numerator"), intern!(py, "denominator")] {
                    inputs.push(integer(&object.getattr(part)?, "a fraction")?);
                }
                true
            }
            Found::Mapping => object.is_instance_of::<PyDict>(),
            Found::Sequence(length) => {
                (object.is_instance_of::<PyTuple>() || object.is_instance_of::<PyList>())
                    && object.len()? == *length
            }
            Found::Model(class) if object.get_type().is(class) => {
                return object.getattr(intern!(py, "__dict__")).map(Some);
            }
            Found::Sheet => return object.getattr(intern!(py, "_sheet")).map(Some),
            Found::Constant(constant) => {
                let constant = constant.bind(py);
                object.is(constant) || (object.get_type().is(constant.get_type()) && object.eq(constant)?)
            }
            _ => false,
        };
        Ok(fits.then(|| object.clone()))
    }
}

#[inline(always)]
fn is_integer(object: &Object) -> PyResult<bool> {
    if object.is_exact_instance_of::<PyInt>() {
        return Ok(true);
    }
    let plainly_not =
        object.is_instance_of::<PyBool>() || object.is_instance_of::<PyString>() || object.is_none();
    Ok(!plainly_not && object.hasattr(intern!(object.py(), "__index__"))?)
}

/// How far a call got through the tree.
enum Reached {
    Trace(Arc<Branch>),
    /// No trace fits this step of this branch, which is the call's read number `depth`.
    Fork {
        branch: Arc<Branch>,
        step: usize,
        depth: usize,
    },
}

fn walk(mut branch: Arc<Branch>, call: &Object, inputs: &mut Vec<i64>) -> PyResult<Reached> {
    let mut seen = Vec::with_capacity(branch.steps.len() + 1);
    seen.push(call.clone());
    let mut place = 0;
    while let Some(step) = branch.steps.get(place) {
        let parent = &seen[step.read.parent];
        let object = step.read.fetch(parent)?;
        if let Some(inside) = step.take(parent, object.as_ref(), inputs)? {
            seen.push(inside);
            place += 1;
            continue;
        }
        // Comparing constants can run Python, so the lock is not held over it.
        let mut tried = 0;
        let (other, inside) = loop {
            let Some(other) = locked(&step.others).get(tried).cloned() else {
                return Ok(Reached::Fork { branch: branch.clone(), step: place, depth: seen.len() - 1 });
            };
            if let Some(inside) = other.steps[0].take(parent, object.as_ref(), inputs)? {
                break (other, inside);
            }
            tried += 1;
        };
        seen.push(inside);
        (branch, place) = (other, 1);
    }
    Ok(Reached::Trace(branch))
}

type LoggedRead<'py> = (usize, Py<PyAny>, String, String, Object<'py>);

fn step_from((parent, key, ask, found, detail): LoggedRead, depth: usize) -> PyResult<Step> {
    let ask = match ask.as_str() {
        "optional" => Ask::OptionalInteger,
        "keys" => Ask::Keys,
        _ => Ask::Item,
    };
    let found = match found.as_str() {
        "integer" => Found::Integer,
        "flag" => Found::Flag,
        "fraction" => Found::Fraction,
        "missing" => Found::Missing,
        "mapping" => Found::Mapping,
        "sequence" => Found::Sequence(detail.extract()?),
        "sheet" => Found::Sheet,
        "model" => Found::Model(detail.unbind()),
        _ => Found::Constant(detail.unbind()),
    };
    if parent > depth {
        return Err(RuleError::new_err("a read must look into an earlier one"));
    }
    Ok(Step { read: Read { parent, key, ask }, found, others: Mutex::default() })
}

impl Shapes {
    pub fn lookup(&self, call: &Object, inputs: &mut Vec<i64>) -> PyResult<Option<Py<PyAny>>> {
        let Some(root) = locked(&self.tree).0.clone() else { return Ok(None) };
        Ok(match walk(root, call, inputs)? {
            Reached::Trace(branch) => Some(branch.traced.clone_ref(call.py())),
            Reached::Fork { .. } => None,
        })
    }
}

#[pymethods]
impl Shapes {
    #[new]
    fn new() -> Self {
        Self::default()
    }

    /// The trace that fits the call and its inputs, if there is one.
    fn find(&self, call: &Object) -> PyResult<Option<(Py<PyAny>, Vec<i64>)>> {
        let mut inputs = Vec::with_capacity(64);
        Ok(self.lookup(call, &mut inputs)?.map(|traced| (traced, inputs)))
    }

    /// Remembers a trace of the call, with the log of what it read.
    fn add(&self, call: &Object, reads: Vec<LoggedRead>, traced: Py<PyAny>) -> PyResult<()> {
        let steps = reads.into_iter().enumerate().map(|(depth, read)| step_from(read, depth));
        let mut steps = steps.collect::<PyResult<Vec<Step>>>()?;
        let (root, shapes) = locked(&self.tree).clone();
        if let Some(root) = root.filter(|_| shapes < MOST_SHAPES) {
            let Reached::Fork { branch, step, depth } = walk(root, call, &mut Vec::new())? else {
                return Ok(());
            };
            if same_reads(call.py(), &branch.steps[step].read, steps.get(depth))? {
                locked(&branch.steps[step].others)
                    .push(Arc::new(Branch { steps: steps.split_off(depth), traced }));
                locked(&self.tree).1 += 1;
                return Ok(());
            }
        }
        // Dropped only once the lock is free, since dropping Python objects can run Python.
        let forgotten =
            std::mem::replace(&mut *locked(&self.tree), (Some(Arc::new(Branch { steps, traced })), 1));
        drop(forgotten);
        Ok(())
    }
}

/// False only for a rule that depends on something besides its arguments.
fn same_reads(py: Python, known: &Read, new: Option<&Step>) -> PyResult<bool> {
    let Some(Step { read, .. }) = new else { return Ok(false) };
    Ok(known.parent == read.parent && known.ask == read.ask && known.key.bind(py).eq(&read.key)?)
}

//! Python objects to the front door's data, and back.

use std::cell::RefCell;

use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;
use foregone::report::{Field, Record};
use foregone::{Datum, Error, ErrorKind, Number};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{
    IntoPyDict, PyBool, PyBytes, PyDict, PyFloat, PyFrozenSet, PyInt, PyList, PyRange, PySet, PyString, PyTuple,
};
use rustc_hash::FxHashMap;

/// Also what stops a list that holds itself.
const MAX_DEPTH: usize = 100;

type Object<'py> = PyResult<Bound<'py, PyAny>>;

pub fn raise(py: Python, error: Error) -> PyErr {
    let class = match error.kind() {
        ErrorKind::Fault => "FaultError",
        ErrorKind::Usage => "UsageError",
        ErrorKind::Limit => "LimitError",
    };
    let text = error.to_string();
    let exception = py
        .import("foregone._errors")
        .and_then(|errors| errors.call_method1(class, (text.trim_start_matches("error: "),)));
    exception.map_or_else(|failure| failure, PyErr::from_value)
}

pub fn refuse(py: Python, why: impl Into<String>) -> PyErr {
    raise(py, Error::usage(why))
}

pub fn natural(value: &Bound<PyAny>, what: &str) -> PyResult<UBig> {
    let whole = datum(value)?.number().filter(RBig::is_int).and_then(|number| number.into_parts().0.try_into().ok());
    whole.ok_or_else(|| refuse(value.py(), format!("{what} must be a whole number, 0 or more")))
}

pub fn datum(value: &Bound<PyAny>) -> PyResult<Datum> {
    nested(value, 0)
}

fn nested(value: &Bound<PyAny>, depth: usize) -> PyResult<Datum> {
    let py = value.py();
    if depth > MAX_DEPTH {
        return Err(refuse(py, format!("an argument is nested more than {MAX_DEPTH} deep")));
    }
    let inner = |item: &Bound<PyAny>| nested(item, depth + 1);
    let items = || value.try_iter()?.map(|item| inner(&item?)).collect::<PyResult<Vec<_>>>();
    let is_a = |module, class| value.is_instance(&py.import(module)?.getattr(class)?);
    Ok(if value.is_none() {
        Datum::None
    } else if let Ok(truth) = value.cast::<PyBool>() {
        Datum::Bool(truth.is_true())
    } else if value.is_instance_of::<PyInt>() {
        Datum::Int(integer(value)?)
    } else if let Ok(float) = value.cast::<PyFloat>() {
        decimal(py, &format!("{:e}", float.value()))?
    } else if let Ok(text) = value.cast::<PyString>() {
        Datum::Str(text.to_cow()?.into_owned())
    } else if value.is_instance_of::<PyTuple>() {
        Datum::Tuple(items()?)
    } else if value.is_instance_of::<PyList>() || value.is_instance_of::<PyRange>() {
        Datum::List(items()?)
    } else if value.is_instance_of::<PySet>() || value.is_instance_of::<PyFrozenSet>() {
        let mut items = items()?;
        items.sort();
        Datum::Set(items)
    } else if let Ok(dict) = value.cast_exact::<PyDict>() {
        Datum::Dict(dict.iter().map(|(key, value)| Ok((inner(&key)?, inner(&value)?))).collect::<PyResult<_>>()?)
    } else if is_a("fractions", "Fraction")? {
        Datum::Ratio(RBig::from_parts_signed(
            integer(&value.getattr("numerator")?)?,
            integer(&value.getattr("denominator")?)?,
        ))
    } else if is_a("decimal", "Decimal")? {
        decimal(py, &value.call_method1("__format__", ("e",))?.to_string())?
    } else if value.hasattr("tolist")? {
        inner(&value.call_method0("tolist")?)?
    } else {
        let class = value.get_type().name()?;
        return Err(refuse(
            py,
            format!("an argument is made of numbers, strings and plain containers, so it cannot hold a `{class}`"),
        ));
    })
}

fn decimal(py: Python, text: &str) -> PyResult<Datum> {
    match Datum::parse(&text.replace("Infinity", "inf")) {
        Ok(number @ (Datum::Ratio(_) | Datum::Infinity { .. })) => Ok(number),
        _ => Err(refuse(py, format!("{text} cannot be an argument"))),
    }
}

fn integer(value: &Bound<PyAny>) -> PyResult<IBig> {
    if let Ok(small) = value.extract::<i64>() {
        return Ok(small.into());
    }
    let length = value.call_method0("bit_length")?.extract::<usize>()? / 8 + 1;
    let bytes =
        value.call_method("to_bytes", (length, "little"), Some(&[("signed", true)].into_py_dict(value.py())?))?;
    Ok(IBig::from_le_bytes(bytes.cast::<PyBytes>()?.as_bytes()))
}

/// Makes Python objects of answers.
pub struct Converter<'py> {
    py: Python<'py>,
    fraction: Bound<'py, PyAny>,
    decimal: Bound<'py, PyAny>,
    /// The keys of records, which are the same for each of a million cases.
    keys: RefCell<FxHashMap<String, Bound<'py, PyString>>>,
}

impl<'py> Converter<'py> {
    pub fn new(py: Python<'py>) -> PyResult<Self> {
        let fraction = py.import("foregone._numbers")?.getattr("in_lowest_terms")?;
        Ok(Self { py, fraction, decimal: py.import("decimal")?.getattr("Decimal")?, keys: RefCell::default() })
    }

    pub fn record(&self, record: &Record) -> Object<'py> {
        self.py.check_signals()?;
        self.dict(record.iter().map(|(key, field)| Ok((self.key(key), self.field(field)?))))
    }

    fn key(&self, key: &str) -> Bound<'py, PyAny> {
        let mut keys = self.keys.borrow_mut();
        let known = keys.get(key).cloned();
        known.unwrap_or_else(|| keys.entry(key.into()).or_insert(PyString::intern(self.py, key)).clone()).into_any()
    }

    fn dict(&self, pairs: impl Iterator<Item = PyResult<(Bound<'py, PyAny>, Bound<'py, PyAny>)>>) -> Object<'py> {
        let dict = PyDict::new(self.py);
        for pair in pairs {
            let (key, value) = pair?;
            dict.set_item(key, value)?;
        }
        Ok(dict.into_any())
    }

    fn field(&self, field: &Field) -> Object<'py> {
        let py = self.py;
        match field {
            Field::Null => py.None().into_bound_py_any(py),
            Field::Bool(truth) => truth.into_bound_py_any(py),
            Field::Count(count) => count.into_bound_py_any(py),
            Field::Seconds(number) | Field::Estimate(number) => number.into_bound_py_any(py),
            Field::Word(text) | Field::Quote(text) => text.into_bound_py_any(py),
            Field::Number(Number::Exact(value)) => self.ratio(value),
            Field::Number(Number::Residue(residue)) => self.integer(&residue.clone().into()),
            Field::Number(number @ Number::Bounded(_)) => self.decimal.call1((number.to_string(),)),
            Field::Number(infinity) => infinity.to_f64().into_bound_py_any(py),
            Field::Data(datum) | Field::Result(datum) => self.datum(datum),
            Field::List(items) => {
                PyTuple::new(py, items.iter().map(|item| self.field(item)).collect::<PyResult<Vec<_>>>()?)?
                    .into_bound_py_any(py)
            }
            Field::Record(record) => self.record(record),
            Field::Bins(bins) => self.dict(bins.iter().map(|(key, mean)| Ok((self.datum(key)?, self.field(mean)?)))),
        }
    }

    fn datum(&self, datum: &Datum) -> Object<'py> {
        let py = self.py;
        let all = |items: &[Datum]| items.iter().map(|item| self.datum(item)).collect::<PyResult<Vec<_>>>();
        match datum {
            Datum::None => py.None().into_bound_py_any(py),
            Datum::Bool(truth) => truth.into_bound_py_any(py),
            Datum::Int(value) => self.integer(value),
            Datum::Ratio(value) => self.ratio(value),
            Datum::Infinity { negative } => {
                (if *negative { f64::NEG_INFINITY } else { f64::INFINITY }).into_bound_py_any(py)
            }
            Datum::Str(text) | Datum::Other(text) => text.into_bound_py_any(py),
            Datum::Tuple(items) => PyTuple::new(py, all(items)?)?.into_bound_py_any(py),
            Datum::List(items) => all(items)?.into_bound_py_any(py),
            Datum::Set(items) => PyFrozenSet::new(py, all(items)?)?.into_bound_py_any(py),
            Datum::Dict(items) => {
                self.dict(items.iter().map(|(key, value)| Ok((self.datum(key)?, self.datum(value)?))))
            }
        }
    }

    fn ratio(&self, value: &RBig) -> Object<'py> {
        let numerator = self.integer(value.numerator())?;
        if value.is_int() {
            Ok(numerator)
        } else {
            self.fraction.call1((numerator, self.integer(&value.denominator().clone().into())?))
        }
    }

    fn integer(&self, value: &IBig) -> Object<'py> {
        if let Ok(small) = i64::try_from(value) {
            return small.into_bound_py_any(self.py);
        }
        let (bytes, signed) = (PyBytes::new(self.py, &value.to_le_bytes()), [("signed", true)].into_py_dict(self.py)?);
        self.py.get_type::<PyInt>().call_method("from_bytes", (bytes, "little"), Some(&signed))
    }
}

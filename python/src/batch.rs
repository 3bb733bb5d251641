//! Tables of cases in, and the bytes of arrays out.

use problens_analysis::{AnswerValue, Batch, Cases, Cell, CompiledModel, Result};
use pyo3::prelude::*;

use crate::constants;

/// How many impossible cases are explained. Each takes a count for each of its observations.
const MOST_EXPLAINED: usize = 10;

/// A name, the distinct values, and for each case the position of its own or else -1.
pub(crate) type PythonColumn<'py> = (String, Vec<Bound<'py, PyAny>>, Vec<i64>);

/// Cases that hold no Python object, so that they can be read without the interpreter's lock.
pub(crate) struct CaseTable {
    count: usize,
    columns: Vec<(String, Vec<Cell>, Vec<Option<u32>>)>,
}

impl CaseTable {
    pub(crate) fn new((count, columns): (usize, Vec<PythonColumn>)) -> PyResult<Self> {
        let column = |(name, values, cells): PythonColumn| {
            let values = values.iter().map(constants::cell).collect::<PyResult<_>>()?;
            Ok((name, values, cells.into_iter().map(|it| it.try_into().ok()).collect()))
        };
        Ok(Self { count, columns: columns.into_iter().map(column).collect::<PyResult<_>>()? })
    }

    pub(crate) fn cases(&self, model: &CompiledModel) -> Result<Cases> {
        let mut cases = Cases::new(self.count);
        for (name, values, cells) in &self.columns {
            model.add_column(&mut cases, name, values, cells)?;
        }
        Ok(cases)
    }
}

/// Each array is doubles in the machine's order, case after case.
#[derive(Default, IntoPyObject)]
pub(crate) struct BatchArrays {
    atoms: Vec<String>,
    lower: Vec<u8>,
    upper: Vec<u8>,
    logarithms: Vec<u8>,
    likelihoods: Vec<u8>,
    log_likelihoods: Vec<u8>,
    gradients: Vec<u8>,
    likelihood_gradients: Vec<u8>,
    /// A byte for each case.
    exact: Vec<u8>,
    /// The first impossible cases, each with the reason.
    reasons: Vec<(usize, String)>,
}

impl BatchArrays {
    pub(crate) fn of(mut batch: Batch) -> Result<Self> {
        let mut all = Self { atoms: batch.atoms().map(str::to_owned).collect(), ..Self::default() };
        while let Some(case) = batch.next().transpose()? {
            if case.is_impossible() && all.reasons.len() < MOST_EXPLAINED {
                all.reasons.push((all.exact.len(), batch.why_impossible(all.exact.len())?));
            }
            let values = || case.values.iter();
            push(&mut all.lower, values().map(|it| it.bounds().map(|it| it[0])));
            push(&mut all.upper, values().map(|it| it.bounds().map(|it| it[1])));
            push(&mut all.logarithms, values().map(AnswerValue::ln));
            push(&mut all.likelihoods, [case.likelihood().map(|it| it.probability)]);
            push(&mut all.log_likelihoods, [case.likelihood().map(|it| it.ln())]);
            push(&mut all.gradients, case.gradients.iter().copied().map(Some));
            push(&mut all.likelihood_gradients, case.likelihood_gradient.iter().copied().map(Some));
            all.exact.push(case.is_exact().into());
        }
        Ok(all)
    }
}

fn push(bytes: &mut Vec<u8>, values: impl IntoIterator<Item = Option<f64>>) {
    values.into_iter().for_each(|it| bytes.extend(it.unwrap_or(f64::NAN).to_ne_bytes()));
}

//! An explanation as JSON, for the command line and for editors.

use problens_engine::explain::Count;
use problens_engine::real::Probability;
use serde_json::{Map, Value as Json, json};

use super::data::{Explanation, Fact, FactSet, FactSets, Influence, Step, Weight};
use super::facts;
use super::provenance::{Annotation, Provenance};
use super::wording::{self, Wording};
use crate::inference::Value;
use crate::markup::Markup;
use crate::source::Span;

/// The keys of the counts, which are null in an [`object`] if a double cannot hold them.
pub fn counts(explanation: &Explanation) -> [(&'static str, Option<&Count>); 2] {
    [
        ("witness_count", explanation.witnesses.count.as_ref()),
        ("cut_count", explanation.cuts.count.as_ref()),
    ]
}

/// `locate` gives the `location` of a place, for a reader who wants one.
pub fn object(
    explanation: &Explanation,
    wording: Wording,
    locate: &dyn Fn(Span) -> Option<Json>,
) -> Map<String, Json> {
    let writer = Writer { wording, locate };
    let Explanation { atom, withheld, probability, prior, witnesses, cuts, .. } = explanation;
    let instances = explanation.instances.iter().flat_map(|it| &it.likeliest);
    let instance = |(atom, value): &(String, Value)| {
        merged([json!({"atom": atom}), writer.value("probability", Some(*value))])
    };
    let mut object = merged([
        json!({
            "atom": atom,
            "withheld": withheld.map(|it| it.reason()),
            "exact": explanation.is_exact(), "partial": explanation.is_partial,
            "log10": exact(*probability).filter(|it| !it.is_impossible()).map(|it| it.holds.log10()),
            "instances": instances.map(instance).collect::<Vec<_>>(),
            "influence": explanation.influence.iter().map(|it| writer.influence(it)).collect::<Json>(),
            "weights": explanation.weights.iter().map(|it| writer.weight(it)).collect::<Json>(),
            "why_not": writer.steps(&explanation.why_not),
            "most_probable_world": explanation.world.as_ref().map(|it| writer.set(it)),
            "notes": explanation.notes,
        }),
        writer.value("probability", *probability),
        writer.value("prior", *prior),
        bounds(*probability),
        writer.sets(["witness", "witnesses"], witnesses),
        writer.sets(["cut", "cuts"], cuts),
        explanation.provenance.as_ref().map_or(Json::Null, |it| writer.provenance(it)),
    ]);
    for (key, count) in counts(explanation) {
        let small = count.filter(|it| it.bits() <= 53).and_then(|it| u64::try_from(it).ok());
        object.insert(key.to_owned(), small.into());
    }
    object
}

struct Writer<'a> {
    wording: Wording<'a>,
    locate: &'a dyn Fn(Span) -> Option<Json>,
}

impl Writer<'_> {
    /// A number under `key`, and its twin for display.
    fn value(&self, key: &str, value: Option<Value>) -> Json {
        let estimate = match value {
            Some(Value::Estimate(estimate)) => estimate.sample.map(|it| it.mean),
            _ => None,
        };
        let number = exact(value).map(Probability::to_f64).or(estimate);
        json!({key: number, format!("{key}_text"): value.map(|it| it.display(self.wording.digits))})
    }

    fn sets(&self, [singular, plural]: [&str; 2], sets: &FactSets) -> Json {
        json!({
            plural: sets.sets.iter().map(|it| self.set(it)).collect::<Json>(),
            format!("{plural}_ranked"): sets.is_ranked,
            format!("{singular}_count_text"): wording::count(sets),
            format!("{singular}_count_digits"): sets.count.as_ref().map(Count::to_string),
        })
    }

    fn set(&self, set: &FactSet) -> Json {
        let fact = |it: &Fact| merged([json!({"holds": it.holds}), self.fact(it)]);
        let rest = json!({
            "facts": set.facts.iter().map(fact).collect::<Vec<_>>(),
            "size": set.size,
            "log10": set.probability.holds.log10(),
            "ruled_out": set.is_ruled_out,
            "proof": self.steps(&set.proof),
        });
        merged([self.value("probability", Some(Value::Exact(set.probability))), rest]).into()
    }

    fn fact(&self, fact: &Fact) -> Json {
        let bindings = fact.bindings.as_ref().map_or(Json::Null, |it| json!({"bindings": it}));
        merged([json!({"atom": fact.atom, "rule": fact.is_rule}), bindings, self.place(fact.place)])
            .into()
    }

    fn steps(&self, steps: &[Step]) -> Json {
        let step = |it: &Step| {
            let text = self.wording.step(it, Markup::Plain);
            merged([
                json!({"depth": it.depth, "atom": it.atom, "text": text}),
                self.place(it.place),
            ])
        };
        steps.iter().map(step).collect()
    }

    fn influence(&self, influence: &Influence) -> Json {
        let Influence { fact, derivative, if_true, if_false } = influence;
        let numbers = json!({
            "derivative": derivative.to_f64(),
            "derivative_text": self.wording.derivative(*derivative),
            "if_true": if_true.map(Probability::to_f64),
            "if_true_text": self.wording.conditional(*if_true),
            "if_false": if_false.map(Probability::to_f64),
            "if_false_text": self.wording.conditional(*if_false),
        });
        merged([self.fact(fact), numbers]).into()
    }

    fn weight(&self, weight: &Weight) -> Json {
        let own = json!({
            "id": weight.id.to_string(),
            "atom": weight.atom,
            "value": weight.value,
            "max": weight.max,
            "coins": weight.coins,
            "derivative": weight.derivative.to_f64(),
            "derivative_text": self.wording.derivative(weight.derivative),
        });
        merged([own, self.place(Some(weight.place))]).into()
    }

    fn provenance(&self, provenance: &Provenance) -> Json {
        let value = match &provenance.value {
            Annotation::Truth(truth) => json!(truth),
            Annotation::Facts(facts) => json!(facts),
            Annotation::Sets(sets) => json!(sets),
            Annotation::Text(text) => json!(text),
            Annotation::Number(number) => json!(number.to_f64()),
        };
        json!({"value": value, "value_text": self.wording.provenance(provenance), "value_cut": provenance.is_cut})
    }

    fn place(&self, place: Option<Span>) -> Json {
        let Some(span) = place else { return Json::Null };
        let db = self.wording.db;
        let own =
            json!({"file": span.file.path(db).to_string_lossy(), "line": facts::line(db, span)});
        merged([own, (self.locate)(span).map_or(Json::Null, |it| json!({"location": it}))]).into()
    }
}

fn exact(value: Option<Value>) -> Option<Probability> {
    match value {
        Some(Value::Exact(exact)) => Some(exact),
        _ => None,
    }
}

fn bounds(value: Option<Value>) -> Json {
    let Some(Value::Estimate(estimate)) = value else { return Json::Null };
    // An upper bound that is too small for a double must not become 0.
    json!({"lower": estimate.lower.to_f64(), "upper": estimate.upper.to_f64().max(f64::MIN_POSITIVE)})
}

/// The keys of all those `parts` that are objects.
fn merged<const N: usize>(parts: [Json; N]) -> Map<String, Json> {
    let entries = |part| match part {
        Json::Object(entries) => entries,
        _ => Map::new(),
    };
    parts.into_iter().flat_map(entries).collect()
}

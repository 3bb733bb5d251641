//! Compiles the builtins that need all the solutions of a goal.

use smallvec::SmallVec;

use super::{BodyCompiler, Keeps, Subgoal, as_variable, name_of};
use crate::ground::builtins::SpecialForm;
use crate::ground::index::{ListFold, PredicateKind, Purpose, Target};
use crate::ground::terms::TermId;
use crate::program::{Goal, Leaf, Shape, Term};

/// How far after a `findall` to look for the goals that read its list.
const READERS_WITHIN: usize = 16;

type ListReader<'p> = (Option<ListFold>, Term<'p>);

impl<'p> BodyCompiler<'_, 'p> {
    /// `findall`, `all` or `all_or_none`.
    pub(super) fn list(&mut self, form: SpecialForm, goal: Term<'p>, later: &[Term<'p>]) {
        let arguments = goal.arguments();
        let readers = self.readers(arguments[2], later);
        let fold = self.fold_of_readers(arguments[2], &readers).unwrap_or(ListFold::Items);
        let purpose = if form == SpecialForm::Findall {
            let are_items_solutions = self.own_variables(&arguments[1..2]).is_empty();
            let lengths = readers.iter().filter(|it| it.0 == Some(ListFold::Count));
            // The values behind a mean may well repeat.
            let is_counted = !readers.iter().any(|it| it.0 == Some(ListFold::Sum))
                && lengths.map(|it| it.1).any(|it| self.counts_beyond_zero(it, later));
            Purpose::Findall { fold, is_counted, are_items_solutions }
        } else {
            Purpose::All { fold, may_be_empty: form == SpecialForm::AllOrNone }
        };
        self.collection(purpose, goal, &arguments);
    }

    /// `bagof` or `setof`. Which variables are free is only known once the goal is reached.
    pub(super) fn bag(&mut self, is_set: bool, at: Term<'p>, later: &[Term<'p>]) {
        let arguments = at.arguments();
        let [template, goal, list] = [0, 1, 2].map(|it| self.import(arguments[it]));
        let (inner, key) = (self.fresh(), self.fresh());
        self.push_builtin("$free", &[template, goal, inner, key], at);
        let (mut written, mut hidden) = (arguments[1], vec![arguments[0]]);
        while let Goal::Call { name: "^", arity: 2 } = written.goal() {
            hidden.push(written.arguments()[0]);
            written = written.arguments()[1];
        }
        let shared = self.tuple(&[template, goal]);
        let subgoal = match written.goal() {
            Goal::Unknown => self.call_of(inner),
            _ => self.instances_of(written),
        };
        let hidden: Vec<_> =
            hidden.into_iter().flat_map(Term::numbered_variables).map(|it| it.0).collect();
        let own = self.own_variables(&[at]);
        let free = written.numbered_variables().filter(|it| !hidden.contains(&it.0));
        for variable in free.chain(arguments[2].numbered_variables()) {
            self.optional.extend(own.get(&variable.0));
            self.bound.push(variable);
        }
        let readers = self.readers(arguments[2], later);
        let fold = self.fold_of_readers(arguments[2], &readers).unwrap_or(ListFold::Items);
        let [template, result] = [template, list].map(|it| self.tuple(&[key, it]));
        let purpose = Purpose::Bag { is_set, fold };
        self.solve(&Subgoal { shared, ..subgoal }, purpose, template, result, at);
    }

    /// A subgoal whose answers have a value for every variable.
    pub(super) fn instances_of(&mut self, goal: Term<'p>) -> Subgoal {
        let outer = std::mem::replace(&mut self.shows_all_variables, true);
        let subgoal = self.single_subgoal(goal, Keeps::All);
        self.shows_all_variables = outer;
        subgoal
    }

    /// A subgoal that calls what a variable is bound to.
    fn call_of(&mut self, variable: TermId) -> Subgoal {
        let goal = self.terms().compound(TermId::CALL, &[variable]);
        Subgoal { predicate: self.indexer.index.caller(), goal, shared: goal }
    }

    /// The arguments are a template, a goal, a result and perhaps a key.
    pub(super) fn collection(&mut self, purpose: Purpose, at: Term<'p>, arguments: &[Term<'p>]) {
        let (mut template, mut result) = (self.import(arguments[0]), self.import(arguments[2]));
        let keeps = if let Some(&key) = arguments.get(3) {
            let key = self.import(key);
            (template, result) = (self.tuple(&[key, template]), self.tuple(&[key, result]));
            Keeps::All
        } else if matches!(purpose, Purpose::Findall { is_counted: true, .. }) {
            // Two solutions must not look like two proofs of one.
            Keeps::All
        } else {
            Keeps::Shared
        };
        // The template's variables are not shared, unless they also occur outside the call.
        let subgoal = Subgoal {
            shared: self.shared(&arguments[..2]),
            ..self.single_subgoal(arguments[1], keeps)
        };
        self.bound.extend(arguments[2..].iter().copied().flat_map(Term::numbered_variables));
        self.solve(&subgoal, purpose, template, result, at);
    }

    pub(super) fn subquery(&mut self, at: Term<'p>, arguments: &[Term<'p>]) {
        let mut handle = TermId::TRUE;
        if let Some(&evidence) = arguments.get(2) {
            let (list, conjunction) = (self.import(evidence), self.fresh());
            self.push_builtin("$conjunction", &[list, conjunction], at);
            let given = self.call_of(conjunction);
            handle = self.fresh();
            self.solve(&given, Purpose::Given, TermId::TRUE, handle, at);
        }
        let subgoal = self.instances_of(arguments[0]);
        let probability = self.import(arguments[1]);
        let result = self.tuple(&[subgoal.goal, probability]);
        self.bound.extend(arguments[..2].iter().copied().flat_map(Term::numbered_variables));
        self.solve(&subgoal, Purpose::Subquery, handle, result, at);
    }

    /// Whether the clause reads more of a `count` than whether it is 0, which no repeat changes.
    pub(super) fn counts_beyond_zero(&self, count: Term<'p>, later: &[Term<'p>]) -> bool {
        let Some(variable) = as_variable(count) else {
            return count.shape() != Shape::Leaf(Leaf::Integer(0));
        };
        let parts = later.iter().take(READERS_WITHIN).flat_map(|it| it.postfix());
        let tests = parts.filter(|&it| tests_for_zero(it, variable));
        self.occurrences[variable as usize] as usize > tests.count() + 1
    }

    /// What each later goal that starts with the variable `list` reads of it, where that is known,
    /// with the goal's result.
    fn readers(&mut self, list: Term<'p>, later: &[Term<'p>]) -> Vec<ListReader<'p>> {
        let mut readers = Vec::new();
        for &goal in later.iter().take(READERS_WITHIN) {
            if let (Some(name), &[first, result]) = (name_of(goal), &goal.arguments()[..])
                && as_variable(first).is_some_and(|it| Some(it) == as_variable(list))
            {
                let name = self.terms().atom(name);
                readers.push((self.fold_of((name, 2)), result));
            }
        }
        readers
    }

    /// How a list can be folded, if it is a variable that only the likes of `length` read.
    fn fold_of_readers(&self, list: Term<'p>, readers: &[ListReader<'p>]) -> Option<ListFold> {
        let list = as_variable(list)?;
        let folds: SmallVec<[ListFold; 2]> =
            readers.iter().map(|it| it.0).collect::<Option<_>>()?;
        match folds[..] {
            _ if self.occurrences[list as usize] as usize != folds.len() + 1 => None,
            [] => Some(ListFold::Count),
            [only] => Some(only),
            [ListFold::Count, ListFold::Sum] | [ListFold::Sum, ListFold::Count] => {
                Some(ListFold::SumAndCount)
            }
            _ => None,
        }
    }

    pub(super) fn fold_of(&self, signature: (TermId, usize)) -> Option<ListFold> {
        let index = &self.indexer.index;
        if let Target::Predicate(predicate) = self.indexer.target(signature, self.source.kind)?
            && index.predicate(predicate).kind == PredicateKind::User
        {
            return None;
        }
        match index.terms.name(signature.0)? {
            "length" | "proper_length" | "count" => Some(ListFold::Count),
            "sum_list" | "sumlist" | "sum" => Some(ListFold::Sum),
            "avg" => Some(ListFold::SumAndCount),
            "max_list" | "max" => Some(ListFold::Max),
            "min_list" | "min" => Some(ListFold::Min),
            _ => None,
        }
    }
}

/// Whether a goal such as `N > 0` only tells 0 from the other counts.
fn tests_for_zero(goal: Term<'_>, variable: u32) -> bool {
    let (Some(name), &[left, right]) = (name_of(goal), &goal.arguments()[..]) else { return false };
    let is_first = as_variable(left) == Some(variable);
    let Shape::Leaf(Leaf::Integer(bound)) = if is_first { right } else { left }.shape() else {
        return false;
    };
    (is_first || as_variable(right) == Some(variable))
        && match name {
            "=" | "\\=" | "==" | "\\==" | "=:=" | "=\\=" => bound == 0,
            ">" | "=<" => bound == i64::from(!is_first),
            "<" | ">=" => bound == i64::from(is_first),
            _ => false,
        }
}

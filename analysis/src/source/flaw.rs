//! Why a statement that parses, or a data file, is left out of the program.

use problens_syntax::TextRange;

/// What is wrong with a statement. `checks` puts these into words.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Flaw {
    /// A Probalog variable that no positive body atom binds.
    Unbound {
        variable: TextRange,
        place: UnboundIn,
        statement: TextRange,
    },
    /// A weight outside 0 to 1.
    OutOfRange {
        weight: TextRange,
        value: f64,
    },
    /// A weight with no variables that has no value.
    NotANumber {
        weight: TextRange,
    },
    /// The weights of one choice, which add up to more than 1.
    Excessive {
        weights: Vec<TextRange>,
        sum: f64,
    },
    Malformed {
        range: TextRange,
        malformation: Malformation,
    },
    Unsupported {
        range: TextRange,
        extension: Extension,
    },
}

/// A kind of head that ProbLog's relatives add to the language.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Extension {
    /// `nn(net, [X], Y, [0, 1])::digit(X, Y).`
    NeuralPredicate,
    /// `dirichlet([1, 1])::x.`, or any distribution that is not the one weight of its clause.
    Distribution,
    /// `x ~ normal(0, 1).`
    DistributionalClause,
}

/// Where an unbound variable stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum UnboundIn {
    Fact,
    Head,
    Observation,
    Negation,
    Comparison,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Malformation {
    /// A number, a variable, a string or a list as a head.
    HeadIsData,
    /// `a, b.`
    HeadIsControl,
    /// `0.5::true.`
    HeadIsBuiltin,
    /// `0.5::a; b.`
    HeadLacksWeight,
    /// `0.3:a.`
    SingleColon,
    /// `\+a.`
    NegatedFact,
    /// `?- a.`
    PrologQuery,
    /// `query(a, b).`
    QueryOfSeveral,
    /// `0.1::evidence(a).`
    WeightedRequest,
    /// `evidence(a, flase).`
    Truth,
    /// A number, a string or a list as a goal.
    GoalIsData,
    /// `a :- 0.5::b.`
    WeightInBody,
    /// `a :- b, evidence(c).`
    RequestInBody,
    /// `:- consult(File).`
    FileName,
    /// `:- dynamic p.`
    Indicator,
    /// `:- unknown(maybe).`
    UnknownMode,
    /// `:- csv_load(File, p, headless).`
    TableOption,
    /// `1e999`
    NumberTooLarge,
}

/// What is wrong with a data file, and where in it.
#[derive(Debug)]
pub(crate) struct DataError {
    pub range: TextRange,
    pub message: String,
}

impl DataError {
    pub(super) fn new(range: TextRange, message: impl Into<String>) -> Self {
        Self { range, message: message.into() }
    }
}

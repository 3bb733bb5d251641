//! The options of `problens explain`, and what they come to.

use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use problens_analysis::ExplanationPart::{
    self, Curves, Importance, Observations, Proofs, Witnesses,
};
use problens_analysis::{SemiringName, SetOrder, SweepValues};

use crate::cli::input::ProgramOptions;

#[derive(clap::Args)]
#[command(override_usage = "problens explain [OPTIONS] <FILE>... <ATOM>")]
pub(in crate::cli) struct ExplainArguments {
    /// The program, in one file or several; - is standard input. Last comes the atom to explain,
    /// under all the evidence; with variables, any instance of it
    // They are one list, since clap takes no option between a list and a last argument.
    #[arg(required = true, value_name = "FILE")]
    files_and_atom: Vec<PathBuf>,
    /// Print the explanation and diagnostics as one JSON object
    #[arg(long, conflicts_with = "format")]
    pub(super) json: bool,
    /// Find only these parts
    #[arg(long, value_name = "PART", value_delimiter = ',',
        value_parser = named(&ExplanationPart::ALL, ExplanationPart::name, ExplanationPart::summary))]
    only: Vec<ExplanationPart>,
    /// The length of each list, or `all` [default: 5; 10 in HTML; all in CSV and for importance alone]
    #[arg(long, value_name = "K", value_parser = length)]
    top: Option<usize>,
    /// Which witnesses and cuts come first
    #[arg(long, value_name = "ORDER", default_value = "probability",
        value_parser = PossibleValuesParser::new(["probability", "size"])
            .map(|it| if it == "size" { SetOrder::Size } else { SetOrder::Probability }))]
    pub(super) sort: SetOrder,
    /// Rank the instances of this goal by what observing each would tell; may be repeated
    #[arg(long, value_name = "GOAL")]
    pub(super) observable: Vec<String>,
    /// Give the answer over a range of this fact's weight; FACT@LINE picks one of several
    #[arg(long, value_name = "FACT")]
    sweep: Option<String>,
    /// The weights of the sweep, as FROM..TO or as a list with commas
    #[arg(long, requires = "sweep", value_parser = weights)]
    values: Option<SweptWeights>,
    /// Also give the atom's provenance
    #[arg(long, value_name = "NAME",
        value_parser = named(&SemiringName::ALL, SemiringName::name, SemiringName::summary))]
    pub(super) semiring: Option<SemiringName>,
    /// How to write it
    #[arg(long, default_value = "text")]
    pub(super) format: ExplanationFormat,
    /// Significant digits of a probability [default: 4; 8 in CSV]
    #[arg(long, value_parser = clap::value_parser!(u8).range(4..=14))]
    digits: Option<u8>,
    #[command(flatten)]
    pub(super) program: ProgramOptions,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum ExplanationFormat {
    /// For a terminal
    Text,
    /// One list as a table; the witnesses, unless another is asked for
    Csv,
    /// One page that needs nothing else
    Html,
    /// The derivation graph for Graphviz
    Dot,
    /// The derivation graph as a picture
    Svg,
}

#[derive(Clone)]
enum SweptWeights {
    Range(f64, f64),
    List(Vec<f64>),
}

impl ExplainArguments {
    pub(super) fn files(&self) -> &[PathBuf] {
        self.files_and_atom.split_last().map_or(&[], |it| it.1)
    }

    pub(super) fn atom(&self) -> Result<&str, &'static str> {
        match &self.files_and_atom[..] {
            [_, .., atom] => atom.to_str().ok_or("the atom is not UTF-8"),
            _ => Err("expected an atom to explain after the file"),
        }
    }

    /// Whoever asks for a sweep or for observations gets just that, except on a page.
    pub(super) fn parts(&self) -> Vec<ExplanationPart> {
        let is_specific = self.sweep.is_some() || !self.observable.is_empty();
        let mut parts = match self.format {
            _ if !self.only.is_empty() => self.only.clone(),
            ExplanationFormat::Html => {
                [&ExplanationPart::USUAL[..], &[Importance, Curves]].concat()
            }
            _ if is_specific => Vec::new(),
            ExplanationFormat::Text => ExplanationPart::USUAL.into(),
            ExplanationFormat::Csv => vec![Witnesses],
            ExplanationFormat::Dot | ExplanationFormat::Svg => vec![Proofs],
        };
        if !self.observable.is_empty() && !parts.contains(&Observations) {
            parts.push(Observations);
        }
        parts
    }

    pub(super) fn top(&self) -> usize {
        self.top.unwrap_or(match self.format {
            _ if self.only == [Importance] => usize::MAX,
            ExplanationFormat::Csv => usize::MAX,
            ExplanationFormat::Html => 10,
            _ => 5,
        })
    }

    pub(super) fn digits(&self) -> usize {
        self.digits.map_or(if self.format == ExplanationFormat::Csv { 8 } else { 4 }, usize::from)
    }

    pub(super) fn sweep(&self) -> Option<(&str, SweepValues<'_>)> {
        let values = match &self.values {
            None => SweepValues::Around,
            Some(SweptWeights::Range(from, to)) => SweepValues::Between(*from, *to),
            Some(SweptWeights::List(values)) => SweepValues::These(values),
        };
        Some((self.sweep.as_deref()?, values))
    }
}

/// Takes one of `all` by its name, and lists each with its summary in the help.
fn named<T: Copy + Send + Sync>(
    all: &'static [T],
    name: fn(T) -> &'static str,
    summary: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    let names = all.iter().map(|it| PossibleValue::new(name(*it)).help(summary(*it)));
    PossibleValuesParser::new(names)
        .try_map(move |text| all.iter().copied().find(|it| name(*it) == text).ok_or("unknown name"))
}

fn length(text: &str) -> Result<usize, &'static str> {
    if text == "all" { Ok(usize::MAX) } else { text.parse().or(Err("expected a number, or `all`")) }
}

fn weights(text: &str) -> Result<SweptWeights, &'static str> {
    let number =
        |it: &str| it.trim().parse().or(Err("expected FROM..TO, or numbers with commas between"));
    Ok(match text.split_once("..") {
        Some((from, to)) => SweptWeights::Range(number(from)?, number(to)?),
        None => SweptWeights::List(text.split(',').map(number).collect::<Result<_, _>>()?),
    })
}

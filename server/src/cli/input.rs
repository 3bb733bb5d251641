//! The options that say how to read and run a program, and the reading itself.

use std::io::Read;
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use problens_analysis::{Analysis, MAX_FILE_BYTES, ReadError, Stats, decode};
use problens_analysis::{AnalysisHost, Dialect, Disk, FileId, Limits, Method, Scenario, Settings};

#[derive(clap::Args)]
pub(super) struct DialectOption {
    /// The language, if neither a #lang line nor the extension tells it
    #[arg(long, value_parser = PossibleValuesParser::new(["probalog", "problog"])
        .try_map(|name| Dialect::from_name(&name).ok_or("unknown dialect")))]
    pub(super) dialect: Option<Dialect>,
}

#[derive(clap::Args)]
pub(super) struct LimitOptions {
    /// Stop after this long, with what is known by then, marked as not exact
    #[arg(long, value_name = "SECONDS", default_value_t = Settings::default().timeout, value_parser = seconds)]
    timeout: f64,
    /// The memory that inference may use
    #[arg(long, value_name = "MB", default_value_t = Settings::default().memory as u32,
        value_parser = clap::value_parser!(u32).range(1..))]
    memory: u32,
    /// Compile by this method alone wherever it applies, to measure it
    #[arg(long, hide = true, value_parser = PossibleValuesParser::new(Method::ALL.map(Method::name))
        .try_map(|name| Method::ALL.into_iter().find(|it| it.name() == name).ok_or("unknown method")))]
    method: Option<Method>,
}

/// What every command that answers questions about one program takes.
#[derive(clap::Args)]
pub(super) struct ProgramOptions {
    /// Also tell the time and size of each stage
    #[arg(long)]
    stats: bool,
    /// Also observe this; \+ATOM for false; may be repeated
    #[arg(long, value_name = "ATOM")]
    evidence: Vec<String>,
    /// Make this true by intervening; \+ATOM for false; may be repeated
    #[arg(long = "do", value_name = "ATOM")]
    interventions: Vec<String>,
    /// Give this fact or head another probability; may be repeated
    #[arg(long = "set", value_name = "ATOM=P", value_parser = weight)]
    weights: Vec<(String, f64)>,
    #[command(flatten)]
    input: DialectOption,
    #[command(flatten)]
    pub(super) limits: LimitOptions,
}

impl ProgramOptions {
    /// The files as one program, under the scenario of the options. The host is never dropped:
    /// the process ends next, which frees a large program faster.
    pub(super) fn open(
        &self,
        paths: &[PathBuf],
    ) -> Result<(ManuallyDrop<AnalysisHost>, FileId), String> {
        let (mut host, root) = self.load(paths)?;
        host.assume(root, &self.evidence, &self.interventions)?;
        host.set_weights(root, &self.weights)?;
        Ok((ManuallyDrop::new(host), root))
    }

    /// The files as one program, as they are written.
    pub(super) fn load(&self, paths: &[PathBuf]) -> Result<(AnalysisHost, FileId), String> {
        let mut host = self.limits.host();
        let files = paths.iter().map(|it| self.input.read(&mut host, it));
        let files = files.collect::<Result<Vec<_>, _>>()?;
        host.include(files[0], &files[1..])?;
        Ok((host, files[0]))
    }

    pub(super) fn scenario(&self) -> Scenario {
        let Self { evidence, interventions, weights, .. } = self;
        Scenario {
            evidence: evidence.clone(),
            interventions: interventions.clone(),
            weights: weights.clone(),
        }
    }

    pub(super) fn stats(&self, analysis: &Analysis, root: FileId) -> Result<Option<Stats>, String> {
        Ok(self.stats.then(|| analysis.stats(root)).transpose()?)
    }
}

fn weight(text: &str) -> Result<(String, f64), &'static str> {
    let (atom, number) = text.rsplit_once('=').ok_or("expected ATOM=P")?;
    let value = number.trim().parse().ok().filter(|it| (0.0..=1.0).contains(it));
    let value: f64 = value.ok_or("expected a number from 0 to 1 after `=`")?;
    let is_zero =
        number.split(['e', 'E']).take(1).all(|it| !it.contains(|it| matches!(it, '1'..='9')));
    if !value.is_normal() && !is_zero {
        return Err("a probability below 1e-307 can only be written in the program");
    }
    Ok((atom.trim().to_owned(), value))
}

fn seconds(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|seconds| *seconds > 0.0).ok_or("expected a number above 0")
}

impl LimitOptions {
    /// A host that reads the disk and works within these limits.
    pub(super) fn host(&self) -> AnalysisHost {
        let mut host = AnalysisHost::new(Disk);
        host.set_settings(self.settings());
        host
    }

    pub(super) fn limits(&self) -> Limits {
        self.settings().limits()
    }

    pub(super) fn settings(&self) -> Settings {
        Settings {
            timeout: self.timeout,
            memory: self.memory as usize,
            method: self.method,
            ..Settings::default()
        }
    }
}

impl DialectOption {
    /// Reads a program; `-` is standard input.
    pub(super) fn read(&self, host: &mut AnalysisHost, path: &Path) -> Result<FileId, String> {
        if path != Path::new("-") {
            return host.read(path, self.dialect).map_err(|error| cannot_read(path, &error));
        }
        let name = Path::new("<stdin>");
        let text = standard_input().and_then(|bytes| decode(&bytes));
        let text = text.map_err(|error| cannot_read(name, &error))?;
        let dialect = self.dialect.or_else(|| Dialect::detect(name, &text));
        let dialect = dialect.ok_or_else(|| cannot_read(name, &ReadError::UnknownDialect))?;
        Ok(host.open(name, dialect, text))
    }
}

/// One byte more than a file may have is enough for `decode` to refuse it.
pub(super) fn standard_input() -> Result<Vec<u8>, ReadError> {
    let mut bytes = Vec::new();
    std::io::stdin().take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub(super) fn cannot_read(path: &Path, reason: &dyn std::fmt::Display) -> String {
    format!("cannot read {}: {reason}", path.display())
}

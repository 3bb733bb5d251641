//! Runs the command line on files in a scratch folder.

use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

pub(crate) const BINARY: &str = env!("CARGO_BIN_EXE_problens");

/// A scratch folder of programs.
pub(crate) struct Folder(tempfile::TempDir);

pub(crate) struct Output {
    pub(crate) status: i32,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Folder {
    pub(crate) fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        for (name, text) in files {
            folder.write(name, text);
        }
        folder
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Names that need escapes are for tests that write their URIs out.
    pub(crate) fn uri(&self, name: &str) -> String {
        let path = self.path(name).to_str().unwrap().replace(std::path::MAIN_SEPARATOR, "/");
        format!("file:///{}", path.trim_start_matches('/'))
    }

    pub(crate) fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), bytes).unwrap();
    }

    /// Runs `problens` with this folder as the working directory.
    pub(crate) fn problens(&self, arguments: &[&str]) -> Output {
        Output::of(Command::new(BINARY).args(arguments).current_dir(&self.0))
    }
}

impl Output {
    pub(crate) fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        Self {
            status: output.status.code().unwrap_or_else(|| panic!("killed by a signal: {stderr}")),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr,
        }
    }

    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{error}: {}{}", self.stdout, self.stderr))
    }

    /// Each answer of `run --json`, as its atom and probability.
    pub(crate) fn answers(&self) -> Vec<(String, f64)> {
        let answer = |it: &Value| {
            (it["atom"].as_str().unwrap().to_owned(), it["probability"].as_f64().unwrap())
        };
        self.json()["answers"].as_array().unwrap().iter().map(answer).collect()
    }

    /// Each diagnostic of a `--json` run, as `code@line`.
    pub(crate) fn codes(&self) -> Vec<String> {
        let code = |it: &Value| format!("{}@{}", it["code"].as_str().unwrap(), it["line"]);
        self.json()["diagnostics"].as_array().unwrap().iter().map(code).collect()
    }

    #[track_caller]
    pub(crate) fn assert_answers(&self, expected: &[(&str, f64)]) {
        let answers = self.answers();
        let agree = answers.len() == expected.len()
            && answers
                .iter()
                .zip(expected)
                .all(|(got, want)| got.0 == want.0 && (got.1 - want.1).abs() <= 1e-9 * want.1);
        assert!(agree, "got {answers:?}\nnot {expected:?}\n{}", self.json()["diagnostics"]);
    }
}

/// `problens run --json` on one file, whose name gives the dialect.
pub(crate) fn run(name: &str, text: &str) -> Output {
    Folder::with(&[(name, text)]).problens(&["run", "--json", name])
}

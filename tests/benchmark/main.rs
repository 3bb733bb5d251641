//! Times the command line and the language server, beside ProbLog, pyAgrum and clingo if installed.
//!
//! `cargo bench` prints the tables of `docs/performance.md`; `cargo bench -- dag` runs only the
//! workloads whose name contains `dag`. A wrong answer ends the run. The playground needs a build of
//! its own, so it is timed only by `cargo bench -- playground`.

mod batch;
mod datalog;
mod editor;
mod playground;
#[path = "../support/mod.rs"]
#[expect(dead_code, reason = "the tests use the rest")]
mod support;
mod workloads;

use std::process::Command;
use std::time::{Duration, Instant};

use support::command::Folder;
use workloads::*;

fn main() {
    let filter = std::env::args().skip(1).find(|it| !it.starts_with('-')).unwrap_or_default();
    if filter == "playground" {
        return playground::table(&[
            ring(16_000),
            chord_ring(1000, 0.662772485),
            dag(100, 6),
            grid(8, true, 0.085163906983),
            smokers(2000),
            same_generation(15),
            monitor(2000),
            dice(50),
            whole_ring(200),
        ]);
    }
    let chosen = |all: Vec<Workload>| {
        all.into_iter().filter(|it| it.name.contains(&filter)).collect::<Vec<_>>()
    };
    batch::table(&chosen(vec![
        ring(4),
        ring(2000),
        ring(16_000),
        ring(160_000),
        chord_ring(80, 0.917737012056),
        chord_ring(1000, 0.662772485),
        dag(12, 6),
        dag(100, 6),
        grid(14, false, 0.00887470246911),
        grid(8, true, 0.085163906983),
        smokers(190),
        smokers(2000),
        same_generation(15),
        monitor(100),
        monitor(2000),
        dice(6),
        dice(50),
        heads(12),
        heads(200),
        whole_ring(200),
        certain_ring(200),
        table(1_000_000),
    ]));
    datalog::table(&filter);
    editor::table(&chosen(vec![smokers(40), dag(12, 6), monitor(2000), same_generation(15)]));
    networks(&filter);
}

/// pyAgrum is a Python library, so a script times both. It also writes out networks to edit.
fn networks(filter: &str) {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/benchmark/networks.py");
    let folder = Folder::with(&[]);
    let mut command = Command::new("python3");
    command.args([script, env!("CARGO_BIN_EXE_problens"), filter]).arg(folder.path(""));
    match command.status() {
        Ok(status) => assert!(status.success()),
        Err(_) => println!("\nThe networks need Python."),
    }
    let as_problog = |name: &'static str| {
        let task = std::fs::read_to_string(folder.path(&format!("{name}.pl"))).ok()?;
        let tables = folder.problens(&["convert", &format!("{name}.bif")]).stdout;
        let tables = tables.lines().filter(|line| !line.starts_with("query("));
        let task = task.lines().filter(|line| !line.starts_with(":- consult("));
        Some((name, tables.chain(task).collect::<Vec<_>>().join("\n")))
    };
    let edited: Vec<_> = ["andes", "munin"].into_iter().filter_map(as_problog).collect();
    if !edited.is_empty() {
        editor::network_table(&edited);
    }
}

fn timed<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    let start = Instant::now();
    (work(), start.elapsed())
}

/// The median of five runs of `work`, which is told which run it is.
fn median(mut work: impl FnMut(usize)) -> Duration {
    let mut times = [0, 1, 2, 3, 4].map(|run| timed(|| work(run)).1);
    times.sort();
    times[2]
}

fn milliseconds(time: Duration) -> String {
    let milliseconds = time.as_secs_f64() * 1000.0;
    format!("{milliseconds:.*}", usize::from(milliseconds < 10.0))
}

#[track_caller]
fn assert_close(name: &str, got: f64, expected: f64, tolerance: f64) {
    let error = (got - expected).abs();
    assert!(error <= tolerance * expected + f64::MIN_POSITIVE, "{name}: {got}, not {expected}");
}

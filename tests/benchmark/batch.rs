//! Whole runs of the command line, from start to exit.

use std::fs::{self, File};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::support::command::Folder;
use crate::workloads::Workload;
use crate::{assert_close, median, milliseconds};

const PEER_PATIENCE: Duration = Duration::from_secs(10);

pub(crate) fn table(workloads: &[Workload]) {
    println!("\n| Workload | problens, ms | ProbLog, ms |\n|---|--:|--:|");
    for workload in workloads {
        let folder = Folder::with(&[("model.pl", &workload.program())]);
        let answers = folder.problens(&["run", "--json", "model.pl"]).answers();
        assert_close(&workload.name, answers.iter().map(|it| it.1).sum(), workload.total, 1e-9);
        let time = median(|_| assert_eq!(folder.problens(&["run", "model.pl"]).status, 0));
        println!("| {} | {} | {} |", workload.name, milliseconds(time), problog(workload, &folder));
    }
}

fn problog(workload: &Workload, folder: &Folder) -> String {
    let output = File::create(folder.path("problog.txt")).unwrap();
    let mut command = Command::new("problog");
    command.arg(folder.path("model.pl")).stdout(output).stderr(Stdio::null());
    let start = Instant::now();
    let Ok(mut process) = command.spawn() else { return "not installed".to_owned() };
    while process.try_wait().unwrap().is_none() {
        if start.elapsed() > PEER_PATIENCE {
            process.kill().unwrap();
            process.wait().unwrap();
            return format!("over {}", milliseconds(PEER_PATIENCE));
        }
        std::thread::sleep(Duration::from_millis(1));
    }
    let time = start.elapsed();
    if !process.wait().unwrap().success() {
        return "failed".to_owned();
    }
    let printed = fs::read_to_string(folder.path("problog.txt")).unwrap();
    let answers =
        printed.lines().filter_map(|line| line.split_once('\t')?.1.trim().parse::<f64>().ok());
    assert_close(&format!("ProbLog on {}", workload.name), answers.sum(), workload.total, 1e-6);
    milliseconds(time)
}

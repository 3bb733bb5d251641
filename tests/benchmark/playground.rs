//! The playground in Chromium, which a script drives. It needs `editors/install-tools`.

use std::process::Command;

use crate::support::command::Folder;
use crate::workloads::Workload;

pub(crate) fn table(workloads: &[Workload]) {
    let folder = Folder::with(&[]);
    let mut command = Command::new("node");
    command.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/../editors/tests/web-benchmark.mjs"));
    command.env("PROBLENS_SERVER", env!("CARGO_BIN_EXE_problens"));
    for workload in workloads {
        let path = folder.path(&format!("{}.pl", workload.name));
        std::fs::write(&path, workload.program()).unwrap();
        command.arg(path);
    }
    assert!(command.status().expect("the playground needs Node.js").success());
}

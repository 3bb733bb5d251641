//! A progress bar on a terminal, for work that takes long.

use std::io::IsTerminal;
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use problens_analysis::Limits;

/// Work that ends sooner than this never shows a bar.
const TICK: Duration = Duration::from_millis(250);

/// Runs `work`, showing meanwhile how much of its time is spent.
pub(super) fn watch<T>(limits: Limits, work: impl FnOnce() -> T) -> T {
    if !std::io::stderr().is_terminal() {
        return work();
    }
    std::thread::scope(|scope| {
        let (_working, ended) = channel();
        scope.spawn(move || show(limits.time, &ended));
        work()
    })
}

fn show(limit: Duration, ended: &Receiver<()>) {
    let style = ProgressStyle::with_template("computing [{bar:24}] {msg}").expect("it is valid");
    let (start, mut bar) = (Instant::now(), None);
    while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
        let bar = bar.get_or_insert_with(|| {
            ProgressBar::new(1000).with_style(style.clone().progress_chars("=> "))
        });
        bar.set_position((start.elapsed().div_duration_f64(limit) * 1000.0) as u64);
        bar.set_message(format!(
            "{:.1} s of at most {}",
            start.elapsed().as_secs_f64(),
            limit.as_secs_f64()
        ));
    }
    bar.iter().for_each(ProgressBar::finish_and_clear);
}

//! A progress bar on a terminal, for work that takes long.

use std::io::IsTerminal;
use std::sync::Arc;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressState, ProgressStyle};

use crate::inference::{Analysis, Value};
use crate::settings::Limits;

type Watcher<'a> = Option<&'a mut dyn FnMut(Arc<Analysis>)>;

/// Runs `analyze`, showing from its first interim result how much of the time is spent.
pub(super) fn watch(
    limits: Limits,
    analyze: impl FnOnce(Watcher) -> Arc<Analysis>,
) -> Arc<Analysis> {
    if !std::io::stderr().is_terminal() {
        return analyze(None);
    }
    let (start, mut bar) = (Instant::now(), None);
    analyze(Some(&mut |interim| {
        let values = || interim.queries().flat_map(|(_, values)| values);
        let exact = values().filter(|value| matches!(value, Value::Exact(_))).count();
        let bar = bar.get_or_insert_with(|| clock(start, limits.time));
        bar.set_message(format!("{exact} of {} answers exact so far", values().count()));
    }))
}

fn clock(start: Instant, time: Duration) -> ProgressBar {
    const WIDTH: usize = 24;
    let spent = move |_: &ProgressState, out: &mut dyn std::fmt::Write| {
        let filled =
            "=".repeat((start.elapsed().div_duration_f64(time).min(1.0) * WIDTH as f64) as usize);
        let (elapsed, limit) = (start.elapsed().as_secs_f64(), time.as_secs_f64());
        let _ = write!(out, "[{filled:WIDTH$}] {elapsed:.1} of {limit} s");
    };
    let style = ProgressStyle::with_template("{spent}  {wide_msg}").expect("the template is valid");
    let bar = ProgressBar::new_spinner().with_style(style.with_key("spent", spent));
    bar.enable_steady_tick(Duration::from_millis(100));
    bar.with_finish(ProgressFinish::AndClear)
}

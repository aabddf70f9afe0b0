//! A progress bar on standard error. It draws only on a terminal.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use touchstone::Progress;

#[derive(Default)]
pub(crate) struct Bar(Mutex<Option<ProgressBar>>);

impl Bar {
    fn current(&self) -> MutexGuard<'_, Option<ProgressBar>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Progress for Bar {
    fn stage(&self, name: &str, steps: Option<usize>) {
        self.clear();
        let template = if steps.is_some() { "{msg} [{bar:30}] {pos}/{len}, {eta} left" } else { "{spinner} {msg}" };
        let style = ProgressStyle::with_template(template).expect("the template is valid").progress_chars("=> ");
        let bar = ProgressBar::new(steps.unwrap_or_default() as u64).with_style(style).with_message(name.to_owned());
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(100));
            *self.current() = Some(bar);
        }
    }

    fn step(&self) {
        self.current().iter().for_each(|bar| bar.inc(1));
    }

    fn clear(&self) {
        self.current().take().iter().for_each(ProgressBar::finish_and_clear);
    }
}

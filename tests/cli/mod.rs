//! The commands, their output and their exit statuses.

mod check;
mod examples;
mod run;
mod scenarios;

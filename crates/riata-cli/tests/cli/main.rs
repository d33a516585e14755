//! The binary, run as a user runs it.

mod bad_input;
mod families;
mod manual;
mod predict;
mod report;
mod streaming;
mod streams;
mod studio;
mod support;
mod textbook;

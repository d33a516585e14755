//! Notes, on standard error.

use riata_analysis::{Note, Spelling, Topic};

use super::text::{label, some_of};
use crate::console::Console;

/// More notes on one topic than this are summed up in one, unless all are asked for.
const MOST_PER_TOPIC: usize = 4;

/// What was decided about the table, which the user can read while the fit runs.
pub fn decisions(console: &Console, notes: &[Note], all: bool) {
    let summaries = [
        (Topic::Table, None),
        (Topic::LeftOut, Some("were left out, or had rows left out")),
        (Topic::Levels, Some("became a term per level")),
        (Topic::Numbers, Some("had gaps filled with the mean, or dates turned into days")),
    ];
    for (topic, summary) in summaries {
        let notes: Vec<&Note> = notes.iter().filter(|note| note.topic == topic).collect();
        match summary.filter(|_| !all && notes.len() > MOST_PER_TOPIC) {
            None => notes.iter().for_each(|note| console.tell("note", note.spell(Spelling::CommandLine))),
            Some(summary) => {
                let columns: Vec<String> = notes.iter().filter_map(|note| note.column.as_deref().map(label)).collect();
                let (count, names) = (columns.len(), some_of(&columns, 6));
                console.tell("note", &format!("{count} columns {summary}: {names} (--all lists each decision)"));
            }
        }
    }
}

/// Reasons for doubt, which come last so that they are seen.
pub fn warnings(console: &Console, notes: &[Note]) {
    for note in notes.iter().filter(|note| note.topic == Topic::Warning) {
        console.tell("warning", note.spell(Spelling::CommandLine));
    }
}

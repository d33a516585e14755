//! What a reader of a result should know besides its numbers.

use std::collections::HashSet;

use riata_table::{Learned, Spelling};
use serde::Serialize;

use crate::error::Message;

/// What a [`Note`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Topic {
    /// How the file or the target was read.
    Table,
    /// Rows or a column were left out.
    LeftOut,
    /// A column's values became levels.
    Levels,
    /// A column of numbers had gaps, or held dates.
    Numbers,
    /// A reason to doubt the model, or to fit another.
    Warning,
}

/// A decision that was taken, or a warning.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    /// What it is about.
    pub topic: Topic,
    /// The column that it concerns, if it concerns one.
    pub column: Option<String>,
    message: Message,
}

impl Note {
    /// The sentence, with its options in the given spelling.
    pub fn spell(&self, spelling: Spelling) -> &str {
        self.message.spell(spelling)
    }

    pub(crate) fn warning(column: Option<&str>, spell: impl Fn(Spelling) -> String) -> Self {
        Self { topic: Topic::Warning, column: column.map(str::to_owned), message: Message::new(spell) }
    }

    pub(crate) fn streamed(Learned { memory_bytes, .. }: &Learned) -> Self {
        let text = format!("the table is streamed; in memory it would take {} MiB", memory_bytes.div_ceil(1 << 20));
        Self { topic: Topic::Table, column: None, message: Message::new(|_| text.clone()) }
    }

    /// Each decision that was taken in learning an encoder.
    pub(crate) fn decisions(Learned { encoder, notes, .. }: &Learned) -> Vec<Self> {
        // Only a column of numbers gives a term its own name.
        let terms: HashSet<&String> = encoder.term_names().iter().collect();
        let topic = |note: &riata_table::Note| match &note.column {
            _ if note.left_out => Topic::LeftOut,
            Some(column) if terms.contains(column) => Topic::Numbers,
            Some(column) if column != encoder.target() => Topic::Levels,
            _ => Topic::Table,
        };
        let convert = |note: &riata_table::Note| Self {
            topic: topic(note),
            column: note.column.clone(),
            message: Message::new(|spelling| note.spell(spelling)),
        };
        notes.iter().map(convert).collect()
    }
}

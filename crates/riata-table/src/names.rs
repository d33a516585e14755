//! Finds columns by name, and suggests the nearest to a misspelt one.

use std::collections::HashMap;

use crate::error::{quote, quote_some};

/// A list of names that is quick to search.
pub(crate) struct Names<'a> {
    names: Vec<&'a str>,
    exact: HashMap<&'a str, usize>,
    /// `None` where two names differ only in case.
    lowercase: HashMap<String, Option<usize>>,
}

impl<'a> Names<'a> {
    pub fn new(names: impl IntoIterator<Item = &'a String>) -> Self {
        let names: Vec<&str> = names.into_iter().map(String::as_str).collect();
        let mut lowercase = HashMap::new();
        for (index, name) in names.iter().enumerate() {
            lowercase.entry(name.to_lowercase()).and_modify(|found| *found = None).or_insert(Some(index));
        }
        Self { exact: names.iter().copied().zip(0..).collect(), lowercase, names }
    }

    pub fn find_exactly(&self, name: &str) -> Option<usize> {
        self.exact.get(name).copied()
    }

    /// The name as written or, failing that, the only one that differs from it in case alone.
    pub fn find(&self, name: &str) -> Option<usize> {
        let name = crate::cell::tidy(name);
        self.find_exactly(&name).or_else(|| *self.lowercase.get(&name.to_lowercase())?)
    }

    /// A sentence for someone who asked for a name that is not here.
    pub fn suggest(&self, name: &str) -> String {
        let (wanted, length) = (name.to_lowercase(), name.chars().count());
        let allowed = (length / 3).clamp(1, 8);
        let alike = self.names.iter().filter(|known| known.chars().count().abs_diff(length) <= allowed);
        match alike.map(|known| (strsim::osa_distance(&wanted, &known.to_lowercase()), known)).min() {
            Some((distance, known)) if distance <= allowed && distance < length => {
                format!("Did you mean {}?", quote(known))
            }
            _ => format!("There are {}.", quote_some(&self.names)),
        }
    }
}

/// The first name that occurs twice.
pub(crate) fn first_duplicate<'a>(names: impl IntoIterator<Item = &'a String>) -> Option<&'a String> {
    let mut seen = std::collections::HashSet::new();
    names.into_iter().find(|name| !seen.insert(*name))
}

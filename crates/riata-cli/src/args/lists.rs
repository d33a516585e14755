//! Option values that are more than a number or a word.

use std::str::FromStr;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use strum::VariantNames;

/// Parses one of the core's choices, and lists them all in the help.
pub fn choice<T>() -> impl TypedValueParser<Value = T>
where
    T: VariantNames + FromStr<Err = strum::ParseError> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(T::VARIANTS).try_map(|name| name.parse())
}

/// Splits lists at their commas, except where the whole of one is the name of a column.
pub fn column_names(lists: &[String], columns: &[String]) -> Vec<String> {
    let split = |list: &String| match columns.contains(list) {
        true => vec![list.clone()],
        false => list.split(',').map(str::trim).filter(|name| !name.is_empty()).map(str::to_owned).collect(),
    };
    lists.iter().flat_map(split).collect()
}

/// `age=0,town=Bern=1.5`. A name may hold `=`, as those of levels do, and commas.
#[derive(Clone)]
pub struct Assignments(Vec<(String, f64)>);

impl Assignments {
    pub fn join(lists: &[Self]) -> Vec<(String, f64)> {
        lists.iter().flat_map(|list| list.0.clone()).collect()
    }
}

impl FromStr for Assignments {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (mut pairs, mut pending) = (Vec::new(), Vec::new());
        for piece in text.split(',') {
            pending.push(piece);
            let joined = pending.join(",");
            if let Some((name, Ok(value))) = joined.rsplit_once('=').map(|(name, value)| (name, value.trim().parse())) {
                pairs.push((name.trim().to_owned(), value));
                pending.clear();
            }
        }
        if pending.is_empty() { Ok(Self(pairs)) } else { Err("write COLUMN=NUMBER, such as age=0,dose=1.5".to_owned()) }
    }
}

//! Results as text for a terminal.

mod choice;
mod explain;
mod fit;
mod notes;
mod path;
mod plot;
mod stability;
mod table;
pub mod text;

use riata::{Family, Options};
use riata_table::counted;

pub use fit::fit;
pub use notes::{decisions, warnings};
pub use path::path;
use text::{label, number};

/// The first line of a report: what was fitted to what.
fn title(target: &str, logged: bool, event: Option<String>, options: &Options, rows: u64, terms: usize) -> String {
    let penalty = match options.l1_ratio {
        1.0 => "lasso".to_owned(),
        0.0 => "ridge".to_owned(),
        mix => format!("elastic net (l1 ratio {})", number(mix, 3)),
    };
    let family = match options.family {
        Family::Gaussian => "",
        Family::Binomial => "logistic ",
        Family::Poisson => "Poisson ",
    };
    let mut method = format!("{}{family}{penalty}", if options.relax { "relaxed " } else { "" });
    method[..1].make_ascii_uppercase();
    let outcome = match event {
        Some(event) => format!("{} = {}", label(target), label(&event)),
        None if logged => format!("log({})", label(target)),
        None => label(target),
    };
    format!("{method} for {outcome}, on {} and {}\n", counted(rows, "row"), counted(terms as u64, "term"))
}

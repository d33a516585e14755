//! Whether the selection would be the same on other rows.

use riata::{Stability, StandIn, StandIns};
use riata_analysis::FitReport;

use super::table::{Column, render};
use super::text::{label, number, paragraph, percent, some_of};

const STABLE_SHOWN: usize = 20;
const GROUPS_SHOWN: usize = 6;
const STAND_INS_SHOWN: usize = 3;

pub fn section(report: &FitReport, stability: &Stability, all: bool) -> String {
    let most = |shown: usize| if all { usize::MAX } else { shown };
    let name = |term: usize| label(&report.model.term_name(term));
    let with_frequency = |&term: &usize| format!("{} ({})", name(term), percent(stability.frequency[term], 0));
    let stable = match Vec::from_iter(stability.selected.iter().map(with_frequency)) {
        none if none.is_empty() => "none".to_owned(),
        stable => some_of(&stable, most(STABLE_SHOWN)),
    };
    let mut text = paragraph(&format!(
        "Stability: each of {} half-samples selected only the first {} to enter, so a weaker term can be real and yet \
         seldom selected.",
        2 * stability.pairs,
        if stability.terms_per_sample == 1 {
            "term".to_owned()
        } else {
            format!("{} terms", stability.terms_per_sample)
        },
    ));
    text += &paragraph(&format!("Stable, in at least {} of them: {stable}.", percent(stability.cutoff, 0)));
    text += &paragraph(&format!(
        "Expected false selections: at most {}, if the noise terms are exchangeable and the lasso picks no worse than \
         chance.",
        number(stability.false_selections, 2)
    ));

    let groups = report.stand_ins();
    if !groups.is_empty() {
        text += "\nStand-ins, which replace a kept term in some half-samples:\n";
        text += &stand_ins(&groups[..groups.len().min(most(GROUPS_SHOWN))], most(STAND_INS_SHOWN), &name);
        if groups.len() > most(GROUPS_SHOWN) || groups.iter().any(|group| group.others.len() > most(STAND_INS_SHOWN)) {
            text += "  ... and more (--all lists them)\n";
        }
    }
    if report.suggests_elastic_net() {
        text += &paragraph(
            "The lasso picks among such terms almost at random. The elastic net keeps them together: try --l1-ratio 0.5.",
        );
    }
    text
}

fn stand_ins(groups: &[&StandIns], most: usize, name: &dyn Fn(usize) -> String) -> String {
    // What concerns a whole group is said on its first row only.
    let rows = || {
        groups.iter().flat_map(|&group| {
            (0..).zip(group.others.iter().take(most)).map(move |(at, other)| ((at == 0).then_some(group), other))
        })
    };
    let of_group =
        |cell: &dyn Fn(&StandIns) -> String| Vec::from_iter(rows().map(|row| row.0.map(cell).unwrap_or_default()));
    let of_other = |cell: &dyn Fn(&StandIn) -> String| Vec::from_iter(rows().map(|row| cell(row.1)));
    render(vec![
        Column::left("kept", of_group(&|group| name(group.column))),
        Column::left("stand-in", of_other(&|other| name(other.column))),
        Column::right("correlation", of_other(&|other| format!("{:.2}", other.correlation))),
        Column::right("replaces it", of_other(&|other| percent(other.replaces, 0))),
        Column::right("group selected", of_group(&|group| percent(group.group_frequency, 0))),
    ])
}

//! `riata path`.

use riata_analysis::Spelling;

use super::{analyse, not_converged};
use crate::args::PathArgs;
use crate::console::{self, Console};
use crate::failure::Outcome;
use crate::show;

pub fn path(args: &PathArgs) -> Outcome {
    let console = Console::new(args.run.quiet);
    let analysis = analyse(&args.problem, &args.reading, &args.run, &console, |_| {})?;
    show::decisions(&console, analysis.notes(), args.report.all);
    let report = analysis.path(&mut |stage, progress| console.solving(stage, progress))?;
    console.finish();

    let printed = console::print(&match args.report.json {
        true => format!("{:#}\n", report.to_json(Spelling::CommandLine)),
        false => show::path(&report, analysis.options(), args.report.all),
    });
    show::warnings(&console, &report.notes);
    if report.path.converged() { Ok(printed?) } else { Err(not_converged(analysis.options(), None)) }
}

//! `riata fit`.

use riata_analysis::Spelling;

use super::{analyse, check_output, not_converged};
use crate::args::FitArgs;
use crate::console::{self, Console};
use crate::failure::Outcome;
use crate::show;

pub fn fit(args: &FitArgs) -> Outcome {
    let (console, output) = (Console::new(args.run.quiet), args.output.as_deref());
    output.map(|output| check_output(output, &args.problem.data)).transpose()?;
    let analysis = analyse(&args.problem, &args.reading, &args.run, &console, |settings| {
        args.tuning.apply(&mut settings.options);
        args.resampling.apply(&mut settings.options);
        (settings.stability, settings.explain) = (args.stability, args.explain);
    })?;
    show::decisions(&console, analysis.notes(), args.report.all);
    let report = analysis.fit(&mut |stage, progress| console.solving(stage, progress))?;
    console.finish();

    // Neither a failed save nor a closed pipe may cost the user the other result.
    let saved = output.filter(|_| report.converged()).map(|output| report.model.save(output));
    let printed = console::print(&match args.report.json {
        true => format!("{:#}\n", report.to_json(Spelling::CommandLine)),
        false => show::fit(&report, args.report.all),
    });
    show::warnings(&console, &report.notes);
    if !report.converged() {
        return Err(not_converged(&report.options, output));
    }
    if let Some((output, ())) = output.zip(saved.transpose()?) {
        console.tell("saved", &output.display().to_string());
    }
    Ok(printed?)
}

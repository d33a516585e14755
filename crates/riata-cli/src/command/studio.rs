//! `riata studio`.

use std::ffi::OsString;

use clap::CommandFactory;
use clap::parser::ValueSource;
use riata_analysis::write_atomically;
use riata_studio::{Call, Studio, Target};

use super::{analyse, check_output, not_converged};
use crate::args::{Cli, StudioArgs};
use crate::console::Console;
use crate::failure::Outcome;
use crate::show;

/// The options that the page sets itself, or that make no difference to the model at a given lambda.
const NOT_REPEATED: &str =
    "output quiet threads l1_ratio lambda lambdas n_lambdas min_ratio max_terms select metric folds seed pairs cutoff";

/// `typed` is the whole command line that `args` came from.
pub fn studio(args: &StudioArgs, typed: &[OsString]) -> Outcome {
    let console = Console::new(args.run.quiet);
    check_output(&args.output, &args.problem.data)?;
    let analysis = analyse(&args.problem, &args.reading, &args.run, &console, |settings| {
        args.tuning.apply(&mut settings.options);
        args.resampling.apply(&mut settings.options);
        // The page shows stability, which needs the rows.
        settings.stability = true;
    })?;
    show::decisions(&console, analysis.notes(), false);

    let (encoder, options, command) = (analysis.encoder(), analysis.options(), fit_command(typed));
    let event = encoder.classes().map(|[_, event]| event.as_str());
    let target = Target { name: encoder.target(), logged: encoder.log_target(), event };
    let page = analysis.with_data(|&data| {
        let studio = Studio { data, options, names: encoder.term_names(), target, call: Call::Command(&command) };
        studio.render_with(|stage, progress| console.working(&stage.to_string(), progress))
    })?;
    console.finish();

    page.notes.iter().for_each(|note| console.tell("note", note));
    show::warnings(&console, analysis.notes());
    if !page.fit.converged() {
        return Err(not_converged(options, Some(&args.output)));
    }
    write_atomically(&args.output, |file| file.write_all(page.html.as_bytes()))?;
    console.tell("saved", &format!("{} (open it in a browser)", args.output.display()));
    Ok(())
}

/// The start of the `riata fit` that solves the same problem, quoted for a shell.
fn fit_command(typed: &[OsString]) -> String {
    let (mut words, cli) = (vec!["riata".to_owned(), "fit".to_owned()], Cli::command());
    let matches = cli.clone().try_get_matches_from(typed).unwrap_or_default();
    if let Some((studio, given)) = cli.find_subcommand("studio").zip(matches.subcommand_matches("studio")) {
        let is_repeated = |id: &str| {
            given.value_source(id) == Some(ValueSource::CommandLine) && !NOT_REPEATED.split(' ').any(|name| name == id)
        };
        for arg in studio.get_arguments().filter(|arg| is_repeated(arg.get_id().as_str())) {
            for value in given.get_raw(arg.get_id().as_str()).into_iter().flatten().map(|value| value.to_string_lossy())
            {
                match arg.get_long() {
                    None if value.len() > 1 && value.starts_with('-') => words.push(format!("./{value}")),
                    None => words.push(value.into()),
                    Some(long) if !arg.get_action().takes_values() => words.push(format!("--{long}")),
                    Some(long) if value.starts_with('-') => words.push(format!("--{long}={value}")),
                    Some(long) => words.extend([format!("--{long}"), value.into()]),
                }
            }
        }
    }
    // Quoting fails only for a null byte, which no argument can hold.
    shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default()
}

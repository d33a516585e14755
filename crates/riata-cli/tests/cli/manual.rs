//! The manual says what the command does.

use crate::support::*;

fn page(name: &str) -> String {
    std::fs::read_to_string(repository().join("docs").join(name)).unwrap().replace("\r\n", "\n")
}

/// Runs each `$ riata` of a page's `console` blocks. The lines below it must be printed, in order and with nothing
/// between them, except where a line is `...`.
fn run_examples(name: &str) {
    let (folder, page) = (Folder::new(), page(name));
    let blocks = page.split("```console").skip(1).map(|block| block.split_once("```").unwrap().0);
    let examples: Vec<_> = blocks.flat_map(|block| block.split("\n$ riata ").skip(1)).collect();
    assert!(!examples.is_empty());
    for example in examples {
        let (command, expected) = example.split_once('\n').unwrap_or((example, ""));
        let printed = format!("\n{}", folder.run(command).ok().stdout);
        let mut rest = &printed[..];
        for piece in format!("\n{}\n", expected.trim_end()).split("\n...\n").filter(|piece| !piece.trim().is_empty()) {
            let piece = format!("\n{}\n", piece.trim_matches('\n'));
            let start =
                rest.find(&piece).unwrap_or_else(|| panic!("riata {command} prints:{printed}\nand not:{piece}"));
            rest = &rest[start + piece.len() - 1..];
        }
    }
}

#[test]
fn the_guide_to_zeros_shows_real_output() {
    run_examples("why-zeros.md");
}

#[test]
fn the_command_line_page_shows_real_output() {
    run_examples("command-line.md");
}

#[test]
fn every_option_is_documented() {
    let (folder, manual) = (Folder::new(), page("command-line.md") + &page("tables.md"));
    for command in ["fit", "path", "predict", "studio"] {
        let help = folder.run(&format!("{command} --help")).ok().stdout;
        for option in help.split([' ', '\n', ',']).filter(|word| word.starts_with("--")) {
            assert!(manual.contains(option), "{option} of riata {command} is not in the manual");
        }
    }
}

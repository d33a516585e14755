//! A folder to run the command in, and checks on what it printed.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

/// Six rows whose answers are known.
pub const BASE: &str = "x1,x2,y\n1,2,2\n2,0,1\n3,1,4\n4,3,7\n5,0,4\n6,2,8\n";
pub const HOUSES: &str = "examples/houses.csv --target price --log-target";

pub fn repository() -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// A table with a header, and a line for each number up to `rows`.
pub fn table(header: &str, rows: usize, mut line: impl FnMut(usize, &mut fastrand::Rng) -> String) -> String {
    let mut random = fastrand::Rng::with_seed(1);
    (0..rows).fold(format!("{header}\n"), |text, row| text + &line(row, &mut random) + "\n")
}

/// A temporary folder that starts with the repository's examples.
pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        std::fs::create_dir(folder.path("examples")).unwrap();
        for name in ["examples/houses.csv", "examples/new_houses.csv", "examples/orthogonal.csv"] {
            std::fs::copy(repository().join(name), folder.path(name)).unwrap();
        }
        folder
    }

    /// One that also holds `data.csv`.
    pub fn with(data: &str) -> Self {
        let folder = Self::new();
        folder.write("data.csv", data);
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn files(&self) -> Vec<String> {
        let entries = std::fs::read_dir(self.path("")).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.retain(|name| name != "examples");
        names.sort();
        names
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_riata"));
        command.args(shlex::split(arguments).unwrap()).current_dir(self.path(""));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run(&self, arguments: &str) -> Output {
        self.pipe("", arguments)
    }

    pub fn pipe(&self, input: &str, arguments: &str) -> Output {
        let mut child = self.command(arguments).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Output { arguments: arguments.to_owned(), status: output.status.code().unwrap(), stdout, stderr }
    }

    #[track_caller]
    pub fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{arguments} --json")).ok().stdout).unwrap()
    }
}

#[derive(Debug)]
pub struct Output {
    arguments: String,
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    #[track_caller]
    pub fn ok(self) -> Self {
        assert_eq!(self.status, 0, "riata {}: {}", self.arguments, self.stderr);
        self
    }

    /// It ended with this status, printed no result, and its error has all of these words.
    #[track_caller]
    pub fn fails(self, status: i32, words: &[&str]) {
        assert_eq!((self.status, &*self.stdout), (status, ""), "riata {}: {}", self.arguments, self.stderr);
        assert_has(self.stderr.split_once("error: ").unwrap().1, words);
    }

    /// A column of the CSV that it printed.
    pub fn column(&self, name: &str) -> Vec<String> {
        let mut csv = csv::Reader::from_reader(self.stdout.as_bytes());
        let column = csv.headers().unwrap().iter().position(|header| header == name).unwrap();
        csv.records().map(|record| record.unwrap()[column].to_owned()).collect()
    }

    pub fn numbers(&self, name: &str) -> Vec<f64> {
        self.column(name).iter().map(|cell| cell.parse().unwrap()).collect()
    }
}

/// Line breaks and runs of spaces do not count.
#[track_caller]
pub fn assert_has(text: &str, words: &[&str]) {
    let flat = text.split_whitespace().collect::<Vec<_>>().join(" ");
    words.iter().for_each(|word| assert!(flat.contains(word), "{word:?} is not in:\n{text}"));
}

#[track_caller]
pub fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "{found} is not within {tolerance} of {expected}");
}

#[track_caller]
pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

pub fn keys(object: &Value) -> Vec<&str> {
    object.as_object().unwrap().keys().map(String::as_str).collect()
}

/// The fit has converged to this intercept and exactly these terms.
#[track_caller]
pub fn assert_model(fit: &Value, intercept: f64, terms: &[(&str, f64)]) {
    assert_eq!(fit["converged"], true);
    assert_eq!(keys(&fit["coefficients"]), Vec::from_iter(terms.iter().map(|term| term.0)));
    assert_near(number(&fit["intercept"]), intercept, 2e-5);
    terms.iter().for_each(|&(name, value)| assert_near(number(&fit["coefficients"][name]), value, 2e-5));
}

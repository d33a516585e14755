//! Puts the page's files, the chart library and the numbers into one document.

use serde::Serialize;
use serde_json::{Serializer, Value, json};

use crate::number::Shortest;
use crate::report::Report;

const TEMPLATE: &str = include_str!("../page/index.html");
const PLOTLY: &str = include_str!(concat!(env!("OUT_DIR"), "/plotly.js"));
const PLOTLY_LICENCE: &str = include_str!("../page/plotly-licence.txt");

macro_rules! files {
    ($folder:literal: $($name:literal),*) => {
        &[$(($name, include_str!(concat!("../page/", $folder, "/", $name)))),*]
    };
}

const STYLES: &[(&str, &str)] = files!("styles": "theme.css", "layout.css", "controls.css", "charts.css", "table.css");
const SCRIPTS: &[(&str, &str)] = files!(
    "scripts": "call.js", "chart.js", "dom.js", "format.js", "heading.js", "lambda-axis.js", "main.js", "palette.js",
    "paths.js", "predictions.js", "race.js", "report.js", "slider.js", "state.js", "table.js", "threshold.js", "validation.js"
);

pub(crate) fn document(report: &Report) -> String {
    let styles: String = STYLES.iter().map(|(_, text)| *text).collect();
    let parts = [
        ("<!-- styles -->", format!("<style>\n{styles}</style>")),
        ("<!-- modules -->", format!(r#"<script type="importmap">{}</script>"#, embed(&import_map()))),
        ("<!-- report -->", format!(r#"<script type="application/json" id="report">{}</script>"#, embed(report))),
        ("<!-- plotly -->", format!("<!--\n{PLOTLY_LICENCE}-->\n<script>{PLOTLY}</script>")),
    ];
    // One pass over the template, so that nothing that was put in is ever taken for a marker.
    let fill = |line: &'static str| parts.iter().find(|part| part.0 == line.trim()).map_or(line, |part| &part.1);
    TEMPLATE.lines().flat_map(|line| [fill(line), "\n"]).collect()
}

/// Lets the scripts import each other as the modules that they are, with no bundler and no other file.
fn import_map() -> Value {
    let escape = |byte: u8| match byte {
        b'%' | b'#' | b'?' | ..b' ' | 0x7f.. => format!("%{byte:02X}"),
        _ => char::from(byte).to_string(),
    };
    let module = |&(name, source): &(&str, &str)| {
        let source: String = source.bytes().map(escape).collect();
        (format!("studio/{name}"), Value::from(format!("data:text/javascript;charset=utf-8,{source}")))
    };
    json!({ "imports": SCRIPTS.iter().map(module).collect::<Value>() })
}

/// JSON that cannot end its script element, whatever its strings hold.
fn embed(value: &impl Serialize) -> String {
    let mut json = Vec::new();
    let written = value.serialize(&mut Serializer::with_formatter(&mut json, Shortest));
    written.expect("plain data can always be written to memory");
    String::from_utf8_lossy(&json).replace('<', "\\u003c")
}

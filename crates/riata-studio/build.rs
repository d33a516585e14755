//! Takes plotly.js out of the `plotly` crate, which bundles it with 2 MB of MathJax that the page has no use for.

use std::error::Error;
use std::path::Path;

fn main() -> Result<(), Box<dyn Error>> {
    let tags = plotly::Plot::offline_js_sources();
    let library = tags
        .split("</script>")
        .filter_map(|tag| Some(tag.split_once('>')?.1))
        .find(|script| script.starts_with("/**") && script.lines().take(3).any(|line| line.contains("plotly.js v")))
        .ok_or("the plotly crate no longer offers plotly.js in a script tag of its own")?;
    std::fs::write(Path::new(&std::env::var("OUT_DIR")?).join("plotly.js"), library)?;
    println!("cargo::rerun-if-changed=build.rs");
    Ok(())
}

use serde::Deserialize;

use super::import::LineHits;

/// Cobertura wraps each list in an element of its own.
#[derive(Deserialize)]
struct List<T> {
    #[serde(rename = "$value", default = "Vec::new")]
    items: Vec<T>,
}

#[derive(Deserialize)]
struct Report {
    sources: Option<Sources>,
    packages: Packages,
}

#[derive(Deserialize)]
struct Sources {
    #[serde(default)]
    source: Vec<String>,
}

#[derive(Deserialize)]
struct Packages {
    #[serde(default)]
    package: Vec<Package>,
}

#[derive(Deserialize)]
struct Package {
    classes: List<Class>,
}

#[derive(Deserialize)]
struct Class {
    #[serde(rename = "@filename")]
    filename: String,
    lines: List<Line>,
}

#[derive(Deserialize)]
struct Line {
    #[serde(rename = "@number")]
    number: u32,
    #[serde(rename = "@hits")]
    hits: f64,
}

pub(super) fn read(report: &str) -> Result<Vec<LineHits>, String> {
    let report: Report = quick_xml::de::from_str(report).map_err(|cause| format!("not valid Cobertura: {cause}"))?;
    let sources = report.sources.map_or(Vec::new(), |sources| sources.source);
    let classes = report.packages.package.into_iter().flat_map(|package| package.classes.items);
    let hits = |class: Class| LineHits {
        path: class.filename,
        folders: sources.clone(),
        lines: class.lines.items.iter().map(|line| (line.number, line.hits > 0.0)).collect(),
    };
    Ok(classes.map(hits).collect())
}

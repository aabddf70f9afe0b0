//! Reads the Clover report that `phpunit --coverage-clover` writes.

use quick_xml::events::{BytesStart, Event};
use touchstone_core::language::{
    Coverage, CoverageImport, Files, LineHits, Node, Position, Syntax, children, coverage_by_path, position,
};
use touchstone_core::{Error, Result};

use crate::Php;

impl CoverageImport for Php {
    fn read(&self, report: &str, files: &dyn Files) -> Option<Result<Coverage>> {
        let is_clover = report.trim_start().starts_with('<') && report.contains("<project");
        if !is_clover {
            return None;
        }
        let coverage = match read_clover(report) {
            Ok(hits) => Ok(coverage_by_path(hits, files)),
            Err(cause) => Err(Error::setup(
                format!("not a Clover report: {cause}"),
                "Write it again with `phpunit --coverage-clover`.",
            )),
        };
        Some(coverage)
    }

    fn body_start(&self, function: Node<'_>, _: &Syntax) -> Option<Position> {
        let body = function.child_by_field_name("body")?;
        // The body of an arrow function or a short hook is an expression.
        let first = if body.kind() == "compound_statement" { *children(body).first()? } else { body };
        Some(position(first.start_position()))
    }
}

fn read_clover(report: &str) -> Result<Vec<LineHits>, quick_xml::Error> {
    let mut reader = quick_xml::Reader::from_str(report);
    let mut files = Vec::new();
    loop {
        let tag = match reader.read_event()? {
            Event::Eof => return Ok(files),
            Event::Start(tag) | Event::Empty(tag) => tag,
            _ => continue,
        };
        match tag.name().as_ref() {
            "file" => {
                let path = attribute(&tag, "path").or(attribute(&tag, "name")).unwrap_or_default();
                files.push(LineHits { path, folders: Vec::new(), lines: Vec::new() });
            }
            // The line on which a method is declared is not a statement.
            "line" if attribute(&tag, "type").as_deref() != Some("method") => {
                if let Some(file) = files.last_mut()
                    && let Some(line) = number_attribute(&tag, "num")
                    && let Some(count) = number_attribute(&tag, "count")
                {
                    file.lines.push((line, count > 0));
                }
            }
            _ => {}
        }
    }
}

/// The unescaped value of an XML attribute.
pub(crate) fn attribute(tag: &BytesStart<'_>, name: &str) -> Option<String> {
    let attribute = tag.try_get_attribute(name).ok()??;
    let value = quick_xml::escape::unescape(&attribute.value).ok()?;
    Some(value.into_owned())
}

fn number_attribute(tag: &BytesStart<'_>, name: &str) -> Option<u32> {
    attribute(tag, name)?.parse().ok()
}

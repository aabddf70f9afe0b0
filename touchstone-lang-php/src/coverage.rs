//! Clover, as PHPUnit writes it.

use quick_xml::events::{BytesStart, Event};
use touchstone_core::language::{
    Coverage, CoverageImport, Files, LineHits, Node, Position, Syntax, children, coverage_by_path, position,
};
use touchstone_core::{Error, Result};

use crate::Php;

impl CoverageImport for Php {
    fn read(&self, report: &str, files: &dyn Files) -> Option<Result<Coverage>> {
        let unreadable = |cause| {
            Error::setup(format!("not a Clover report: {cause}"), "Write it again with `phpunit --coverage-clover`.")
        };
        let is_clover = report.trim_start().starts_with('<') && report.contains("<project");
        is_clover.then(|| Ok(coverage_by_path(clover(report).map_err(unreadable)?, files)))
    }

    fn body_start(&self, function: Node<'_>, _: &Syntax) -> Option<Position> {
        let body = function.child_by_field_name("body")?;
        let first = if body.kind() == "compound_statement" { *children(body).first()? } else { body };
        Some(position(first.start_position()))
    }
}

fn clover(report: &str) -> Result<Vec<LineHits>, quick_xml::Error> {
    let (mut reader, mut files) = (quick_xml::Reader::from_str(report), Vec::<LineHits>::new());
    loop {
        let tag = match reader.read_event()? {
            Event::Eof => return Ok(files),
            Event::Start(tag) | Event::Empty(tag) => tag,
            _ => continue,
        };
        let number = |name| attribute(&tag, name).and_then(|value| value.parse::<u32>().ok());
        match (tag.name().as_ref(), files.last_mut()) {
            ("file", _) => files.push(LineHits {
                path: attribute(&tag, "path").or(attribute(&tag, "name")).unwrap_or_default(),
                folders: Vec::new(),
                lines: Vec::new(),
            }),
            ("line", Some(file)) if attribute(&tag, "type").as_deref() != Some("method") => {
                file.lines.extend(number("num").zip(number("count").map(|count| count > 0)));
            }
            _ => {}
        }
    }
}

pub fn attribute(tag: &BytesStart<'_>, name: &str) -> Option<String> {
    Some(quick_xml::escape::unescape(&tag.try_get_attribute(name).ok()??.value).ok()?.into_owned())
}

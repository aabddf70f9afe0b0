//! The probe, and the calls to it that do not depend on any mutant. None of them moves a line.

pub(super) mod statements;

use std::path::Path;

use touchstone_core::language::splice::{Splice, insertion, spliced};
use touchstone_core::language::text::{closing, words};
use touchstone_core::language::{Syntax, joined, walk};

use crate::modules::Modules;
use crate::syntax::lexer::code_only;

/// The name under which the user's code imports the probe.
pub(super) const PROBE: &str = "_touchstone";

/// A loop that mentions one of these waits for something, so the number of its passes says nothing.
const WAITING: [&str; 10] =
    ["time.", "select {", "<-", "Gosched", "atomic.", ".Load(", "CompareAndSwap", "Lock(", "ctx.", "Deadline"];

/// The probe's folder in the module that holds a package.
pub(super) fn folder_in(modules: &Modules, package: &str) -> String {
    joined(modules.owner(package).map_or("", |owner| &modules.all[owner].folder), "touchstoneprobe")
}

pub(super) fn probe_source(sites: usize, default_log: &Path) -> Vec<u8> {
    // Rounded up, so that the compiler's cache has the probe from the last run.
    let sites = (sites + 1).next_power_of_two().max(65536).to_string();
    let default_log = serde_json::Value::from(default_log.to_string_lossy()).to_string();
    include_str!("../runtime/probe.go").replacen("65536", &sites, 1).replacen("\"probe.log\"", &default_log, 1).into()
}

/// Imports probes on the line of the package clause.
pub(super) fn imports(source: &[u8], probes: &[(String, String)]) -> Splice {
    let code = code_only(source);
    let name = words(&code).skip_while(|(_, word)| !word.ends_with(b"package")).nth(1);
    let imports: String = probes.iter().map(|(alias, path)| format!("; import {alias} \"{path}\"")).collect();
    insertion(name.map_or(0, |(at, name)| at + name.len()), imports)
}

/// Counts the passes of each loop that could run for ever.
pub(super) fn loop_counters(file: &Syntax) -> Vec<Splice> {
    let mut counters = Vec::new();
    walk(file.tree.root_node(), |step| {
        if step.kind == "for_statement"
            && step.node.named_child(0).is_some_and(|head| head.kind() != "range_clause")
            && !WAITING.iter().any(|word| file.text(step.node).contains(word))
            && let Some(body) = step.node.child_by_field_name("body")
        {
            counters.push(insertion(body.start_byte() + 1, format!("{PROBE}.Pass();")));
        }
        true
    });
    counters
}

/// Has each test of a file tell these probes that it starts. `None` for a file without tests.
pub(super) fn announcing_tests(source: &[u8], probes: &[String]) -> Option<Vec<u8>> {
    let code = code_only(source);
    let probes: Vec<_> =
        probes.iter().enumerate().map(|(index, path)| (format!("{PROBE}{index}"), path.clone())).collect();
    let announcement = |at: usize| {
        let name = words(&code[at..]).next().filter(|(offset, _)| *offset == 0)?.1;
        let is_test =
            [&b"Test"[..], b"Example", b"Fuzz"].iter().any(|start| name.starts_with(start)) && name != b"TestMain";
        let open = Some(at + name.len()).filter(|open| is_test && code.get(*open) == Some(&b'('))?;
        let rest = code[closing(&code, open)?..].trim_ascii_start().strip_prefix(b"{")?;
        let name = String::from_utf8_lossy(name);
        Some(insertion(
            code.len() - rest.len(),
            probes.iter().map(|(alias, _)| format!("{alias}.Enter(\"{name}\");")).collect::<String>(),
        ))
    };
    let mut splices: Vec<Splice> =
        memchr::memmem::find_iter(&code, b"\nfunc ").filter_map(|at| announcement(at + 6)).collect();
    if splices.is_empty() {
        return None;
    }
    splices.push(imports(source, &probes));
    Some(spliced(source, 0..source.len(), &mut splices))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_real_tests_are_announced() {
        let source = "// package b\npackage a // c\nconst s = `\nfunc TestText(t T) {`\nfunc TestMain(m M) {}\nfunc TestA(t T) {}\n";
        let announced = String::from_utf8(announcing_tests(source.as_bytes(), &["m/p".into()]).unwrap()).unwrap();
        let expected = source
            .replace("package a", "package a; import _touchstone0 \"m/p\"")
            .replace("T) {}", "T) {_touchstone0.Enter(\"TestA\");}");
        assert_eq!(announced, expected);
    }
}

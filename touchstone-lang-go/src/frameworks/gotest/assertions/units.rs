//! Lists the tests, helpers and variables of a test file, and the build constraints that keep its tests from running.

use touchstone_core::language::text::is_among;
use touchstone_core::language::{Node, Syntax, children};
use touchstone_core::testing::TestUnit;

use crate::syntax::nodes::specs;

/// The values of GOOS and GOARCH.
const PLATFORMS: &str = "aix android darwin dragonfly freebsd hurd illumos ios js linux nacl netbsd openbsd plan9 \
    solaris wasip1 windows zos 386 amd64 amd64p32 arm armbe arm64 arm64be loong64 mips mipsle mips64 mips64le \
    mips64p32 mips64p32le ppc ppc64 ppc64le riscv riscv64 s390 s390x sparc sparc64 wasm";

pub(super) fn of_file(file: &Syntax) -> Vec<TestUnit<'_>> {
    let declarations = children(file.tree.root_node());
    let header_end = declarations.first().map_or(0, Node::start_byte);
    let file_skips = file_skips(&file.path, file.slice(0..header_end));
    let mut units = Vec::new();
    for node in declarations {
        match node.kind() {
            "function_declaration" | "method_declaration" => {
                let name = file.field(node, "name").to_owned();
                let is_test = is_test(node, file);
                let outer_skips = if is_test { file_skips.clone() } else { Vec::new() };
                units.push(TestUnit { containers: Vec::new(), name, node, is_test, outer_skips });
            }
            "var_declaration" | "const_declaration" => {
                for spec in specs(node) {
                    let name = file.field(spec, "name").to_owned();
                    units.push(TestUnit {
                        containers: Vec::new(),
                        name,
                        node: spec,
                        is_test: false,
                        outer_skips: Vec::new(),
                    });
                }
            }
            _ => {}
        }
    }
    units
}

/// One entry for each build constraint on a file, which says whether it is conditional.
fn file_skips(path: &str, header: &str) -> Vec<bool> {
    let mut skips = Vec::new();
    // A lower bound on Go's version is not a skip, since every toolchain meets it in time.
    if let Some(tags) = header.lines().find_map(build_tags)
        && !tags.starts_with("go1.")
    {
        let is_conditional = tags.trim() != "ignore";
        skips.push(is_conditional);
    }
    if is_for_one_platform(path) {
        skips.push(true);
    }
    skips
}

fn build_tags(line: &str) -> Option<&str> {
    line.strip_prefix("//go:build ").or(line.strip_prefix("// +build "))
}

/// The go command reads a name such as `a_windows_test.go` as a build constraint.
fn is_for_one_platform(path: &str) -> bool {
    let stem = path.trim_end_matches("_test.go");
    stem.rsplit_once('_').is_some_and(|(_, suffix)| is_among(suffix, PLATFORMS))
}

fn is_test(function: Node<'_>, file: &Syntax) -> bool {
    let name = file.field(function, "name");
    if starts_with_word(name, "Example") {
        // An example without an output comment is compiled but not run.
        return file.text(function).to_lowercase().contains("output:");
    }
    name != "TestMain" && (starts_with_word(name, "Test") || starts_with_word(name, "Fuzz"))
}

/// `TestSum` starts with the word `Test`, and `Testify` does not.
fn starts_with_word(name: &str, word: &str) -> bool {
    name.strip_prefix(word).is_some_and(|rest| !rest.starts_with(char::is_lowercase))
}

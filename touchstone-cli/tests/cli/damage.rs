//! Each reader, given its input with pieces cut out, repeated or replaced, answers and does not crash.
//! `DAMAGE_CASES` asks for a longer search.

use indoc::indoc;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{RngSeed, TestRunner};

use crate::repo::{ADD, Repo, Run};

const PIECES: [&str; 16] =
    ["é", "\u{feff}", "\r\n", "\n", "\"", "'", "(", ")", "{", "\\", "$", "-1", "99999999999999999999", "0", "\0", "*"];
const GATES: &str = "check --gate deadcode,complexity,size,tamper";
const IMPORT: &str = "check --gate crap --coverage ../report";

const GO: &str = indoc! {"
    package m
    // é
    func F[T any](a int) (int, error) {
    \tfor i := range a { if i > 1 && a != 2 { return i + 1, nil } }
    \tswitch a { case 1: F[int](a) }
    \treturn *new(a + 1), nil
    }
"};
const GO_TEST: &str = indoc! {"
    package m
    func TestF(t *testing.T) {
    \tfor _, c := range []struct{ in, want int }{{1, 2}} {
    \t\tif F(c.in) != c.want { t.Errorf(\"é\") }
    \t\trequire.Equal(t, 1, 1)
    \t}
    }
"};
const PYTHON: &str = indoc! {"
    from . import b as c
    @route('é')
    class A[T = int](B):
        def f(self, a=1):
            '''Doc'''
            return [f'{x!r}' for x in a if x > 1 and not c.d] or None
"};
const PYTHON_TEST: &str = indoc! {"
    @pytest.mark.parametrize('a', [(1, 'é')])
    def test_f(a):
        with pytest.raises(E, match='x'):
            self.assertIn(f(a), [1])
        assert f(a) == 2 and a
"};
const PHP: &str = indoc! {"
    <?php namespace A; use B\\{C as D};
    class E { use T { a as b; }
     private function f(?int $a): string { (void) g(); return match ($a) { 1 => <<<X
     é {$a}
     X, default => fn() => [$this, 'f'] ?? $a + 1 }; } }
    ?> <p>"};
const PHP_TEST: &str = indoc! {"
    <?php class ATest extends TestCase {
     /** @dataProvider rows */
     function testF($a) { $this->expectException(E::class); $this->assertSame('é', f($a)); }
     static function rows() { yield 'a' => [1]; } }"};
const SHELL: &str = indoc! {"
    cd \"$(git rev-parse --show-toplevel)\" && for f in a é; do sed -i.bak s/a/b/ .crap-*; done; env A=${B:-c} bash -c 'git -C . push -fu origin +HEAD:main' <<E | gh pr create -d
    $(git commit -am `x`)
    E"};

fn damaged(text: &str, edits: &[(Index, usize, Index)]) -> Vec<u8> {
    let mut bytes = text.as_bytes().to_vec();
    for (at, length, choice) in edits {
        let start = at.index(bytes.len() + 1);
        let range = start..bytes.len().min(start + length);
        let new = match PIECES.get(choice.index(2 * PIECES.len())) {
            Some(piece) => piece.as_bytes().to_vec(),
            None => bytes[range.clone()].repeat(choice.index(2 * PIECES.len()) % 2 * 2),
        };
        bytes.splice(range, new);
    }
    bytes
}

fn try_damage(samples: &[(&str, &str, &str)], run: impl Fn(&Repo, &str, &str, Vec<u8>) -> Run) {
    let cases = std::env::var("DAMAGE_CASES").map_or(15, |cases| cases.parse().unwrap());
    let config = ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() };
    for (path, text, line) in samples {
        let repo = Repo::new(&[(".crap-gated", ""), (path, text)]);
        repo.write(&[ADD]);
        let edits = prop::collection::vec((any::<Index>(), 0..12usize, any::<Index>()), 1..4);
        let result = TestRunner::new(config.clone()).run(&edits, |edits| {
            let bytes = damaged(text, &edits);
            let ended = run(&repo, path, line, bytes.clone());
            let is_sound = [0, 1, 2, 4].contains(&ended.code) && !ended.text.contains("panicked");
            prop_assert!(is_sound, "{path}: {:?}\n{}", String::from_utf8_lossy(&bytes), ended.text);
            Ok(())
        });
        result.unwrap();
    }
}

fn as_file(repo: &Repo, path: &str, line: &str, bytes: Vec<u8>) -> Run {
    std::fs::write(repo.root.join(path), bytes).unwrap();
    repo.text(line)
}

#[test]
fn settings_and_coverage_reports() {
    let cobertura = "<coverage><sources><source>.</source></sources><packages><package><classes><class filename='add.go'><lines><line number='2' hits='1'/></lines></class></classes></package></packages></coverage>";
    let config = indoc! {"
        base_branches = ['main']
        [[fanout]]
        when = ['a/**']
        expect = ['b']
        [languages.go]
        entry_points = ['A.*']
        test_timeout_seconds = 5
    "};
    let samples = [
        (
            ".crap-gated",
            indoc! {"
                # é
                crap-soft = 6
                crap-hard = 8.5
                web/**
                ![a-z]*.go
            "},
            GATES,
        ),
        ("touchstone.toml", config, GATES),
        (
            "../report",
            indoc! {"
                SF:add.go
                DA:2,1
                DA:3,0
                end_of_record
            "},
            IMPORT,
        ),
        ("../report", "mode: set\nexample.com/m/add.go:2.24,2.40 1 1\n", IMPORT),
        ("../report", cobertura, IMPORT),
    ];
    try_damage(&samples, as_file);
}

#[test]
fn source() {
    let files = [("a.go", GO), ("a.py", PYTHON), ("a.php", PHP)];
    let lines = ["check --gate deadcode,complexity", "mutate --list"];
    try_damage(&lines.map(|line| files.map(|(path, text)| (path, text, line))).concat(), as_file);
}

#[test]
fn tests() {
    let files = [("a_test.go", GO_TEST), ("test_a.py", PYTHON_TEST), ("tests/ATest.php", PHP_TEST)];
    try_damage(&files.map(|(path, text)| (path, text, "check --gate tamper")), |repo, path, line, bytes| {
        // With no change to the source, no test has to run.
        let _ = std::fs::remove_file(repo.root.join(ADD.0));
        as_file(repo, path, line, bytes)
    });
}

#[test]
fn hook_payloads_and_their_commands() {
    let payload = |repo: &Repo, command: &str| {
        serde_json::json!({ "hook_event_name": "PreToolUse", "cwd": repo.root, "session_id": "a", "tool_name": "Bash", "tool_input": { "command": command } }).to_string()
    };
    let whole = r#"{"hook_event_name":"PostToolUse","cwd":".","session_id":"a","tool_name":"Edit","tool_input":{"file_path":"add.go"}}"#;
    try_damage(
        &[("../command", SHELL, "hook claude"), ("../payload", whole, "hook claude")],
        |repo, path, line, bytes| {
            let sent =
                if path == "../command" { payload(repo, &String::from_utf8_lossy(&bytes)).into() } else { bytes };
            std::fs::write(repo.outside("sent"), sent).unwrap();
            repo.touchstone(line).stdin(std::fs::File::open(repo.outside("sent")).unwrap()).output().unwrap().into()
        },
    );
}

//! `types`, `realworld` and the signals, with the real checkers, Chromium and PostgreSQL.

use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use indoc::indoc;

use crate::battery::gate;
use crate::repo::{ADD, ADD_TEST, Repo, Run, row};

pub(crate) fn installed(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path).canonicalize().expect("`make tools` has been run")
}

#[test]
fn go_vet_may_report_what_it_did_on_the_base_and_no_more() {
    let wrong = "fmt.Printf(\"%d\", \"x\")\n";
    let repo = Repo::new(&[("a.go", &format!("func A() {{\n{wrong}}}"))]);
    repo.git("mv a.go b.go");
    gate(repo.commit(&[("b.go", &format!("\n\n{}", repo.read("b.go")))]), "types")
        .finds(0, &[])
        .says("1 error that the base has too");
    let run =
        gate(repo.commit(&[("b.go", &repo.read("b.go").replace("}", &format!("println()\n{wrong}}}")))]), "types")
            .finds(1, &["type_error go vet"]);
    assert_eq!(run.rows("findings", "line"), ["7"]);
    gate(repo.commit(&[("go.mod", "nonsense")]), "types").exits(4);
    let unfetched = Repo::new(&[("a.go", "package m\nimport _ \"example.com/absent\"\n")]);
    gate(unfetched.commit(&[ADD]), "types").exits(4);
}

#[test]
fn mypy_finds_the_error_that_a_change_causes_in_an_untouched_file() {
    let repo = Repo::new(&[
        ("mypy.ini", "[mypy]\n"),
        ("a.py", "def f(a: int) -> int:\n    return a\n"),
        ("b.py", "from a import f\nf(1)\n"),
    ]);
    repo.git("rm mypy.ini");
    let run = gate(repo.commit(&[("a.py", "def f(a: str) -> int:\n    return a  # type: ignore\n")]), "types")
        .finds(1, &["suppression", "type_error mypy"]);
    assert_eq!(run.rows("findings", "path"), ["a.py", "b.py"]);
    gate(repo.commit(&[("c.py", "def (")]), "types").exits(4).says("stopped early");
}

#[test]
fn a_library_without_stubs_is_a_new_error_only_at_its_first_import() {
    let repo = Repo::new(&[("mypy.ini", "[mypy]\n"), ("a.py", "import requests\n")]);
    gate(repo.commit(&[("b.py", "import requests\n")]), "types").finds(0, &[]);
    gate(repo.commit(&[("c.py", "import yaml\n")]), "types").finds(1, &["type_error mypy"]);
}

#[test]
fn a_configured_checker_serves_an_exempt_language() {
    let with = |command: &str| {
        Repo::new(&[
            (".crap-gated", "*.ts\n"),
            ("touchstone.toml", &format!("[types]\ncommands = ['{command}']")),
            ("a.ts", "let a: number = 'old';\n"),
        ])
    };
    let repo = with(&format!(
        "{} --noEmit --ignoreConfig --lib es5 a.ts",
        installed("node_modules/typescript/bin/tsc").display()
    ));
    gate(repo.commit(&[("a.ts", "\nlet a: number = 'old';\n")]), "types").finds(0, &[]);
    gate(repo.commit(&[("a.ts", "let a: number = 'old';\nlet b: string = 1;\n")]), "types").exits(1).says("TS2322");
    for silent in ["no-such-checker", "exit 1", "kill -9 $$"] {
        gate(with(silent).commit(&[("a.ts", "")]), "types").exits(4);
    }
}

pub(crate) const CHROMIUM: &str = "chromium --headless --no-sandbox --disable-gpu --disable-quic --no-first-run --disable-background-networking \
    --disable-component-update --disable-sync --no-proxy-server --host-resolver-rules='MAP * ~NOTFOUND, EXCLUDE 127.0.0.1' --user-data-dir=\"$SCRATCH/profile\"";

#[test]
fn a_page_has_to_show_the_expected_text_in_a_browser() {
    let serve = "python3 -u -m http.server 0 --bind 127.0.0.1 >\"$SCRATCH/server\" 2>/dev/null &\n\
        until address=$(grep -os 'http://[0-9.:]*' \"$SCRATCH/server\"); do sleep 0.05; done; rm \"$SCRATCH/server\"\n";
    let repo = Repo::new(&[
        (
            "shot.sh",
            &format!("{serve}{CHROMIUM} --screenshot=\"$TOUCHSTONE_SCREENSHOT\" --dump-dom \"$address\" 2>/dev/null"),
        ),
        (
            "touchstone.toml",
            indoc! {"
                [realworld.ui]
                paths = ['*.html']
                command = 'sh shot.sh'
                expect = ['Total: 42']"},
        ),
    ]);
    let page = |sum: &str| {
        repo.commit(&[("index.html", &format!("<body><script>document.body.append('Total: ' + ({sum}))</script>"))])
    };
    let reason = row(&gate(page("40 + 2"), "realworld").finds(0, &[]).json["gates"][0], "reason");
    assert!(repo.root.join(reason.strip_prefix("screenshot in ").unwrap()).metadata().unwrap().len() > 1000);
    gate(page("40 - 2"), "realworld").finds(1, &["real_world ui"]);
    gate(repo.commit(&[("shot.sh", "echo Total: 42")]), "realworld").exits(4).says("took no screenshot");
}

/// A server of the test's own, on a socket in the scratch folder.
struct Postgres(Child);

impl Postgres {
    fn start(repo: &Repo) -> Self {
        let script = "PATH=$(echo /usr/lib/postgresql/*/bin | tr ' ' :):$PATH; initdb -A trust -U test --no-sync data >/dev/null && exec postgres -D data -k \"$PWD\" -h '' -F";
        let folder = repo.outside("pg");
        std::fs::create_dir(&folder).unwrap();
        // PostgreSQL refuses to run as root.
        let as_user = "chmod 777 . ..; if [ $(id -u) = 0 ]; then exec setpriv --reuid=nobody --regid=nogroup --clear-groups sh -c \"$0\"; else exec sh -c \"$0\"; fi";
        let mut server = Self(
            Command::new("sh")
                .args(["-c", as_user, script])
                .current_dir(&folder)
                .stderr(Stdio::null())
                .spawn()
                .unwrap(),
        );
        while Self::databases(repo).code != 0 {
            assert!(server.0.try_wait().unwrap().is_none(), "PostgreSQL does not start");
            std::thread::sleep(std::time::Duration::from_millis(100));
        }
        server
    }

    fn databases(repo: &Repo) -> Run {
        repo.command("psql", "-U test -l -h").arg(repo.outside("pg")).output().unwrap().into()
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        let _ = Command::new("kill").args(["-QUIT", &self.0.id().to_string()]).status();
        let _ = self.0.wait();
    }
}

#[test]
fn a_migration_has_to_go_up_down_and_up_again() {
    let settings = r#"
        [database]
        create = 'createdb -h "$SCRATCH/pg" -U test "$TOUCHSTONE_DATABASE"'
        drop = 'dropdb -h "$SCRATCH/pg" -U test --if-exists "$TOUCHSTONE_DATABASE"'
        [realworld.migration]
        paths = ['migrations/']
        up = 'cat migrations/*.up.sql | sh sql.sh'
        down = 'cat $(echo "$TOUCHSTONE_MIGRATIONS" | grep down) | sh sql.sh'
        schema = 'pg_dump -h "$SCRATCH/pg" -U test --schema-only "$TOUCHSTONE_DATABASE"'"#;
    let sql = "psql -h \"$SCRATCH/pg\" -U test -v ON_ERROR_STOP=1 \"$TOUCHSTONE_DATABASE\"";
    let repo = Repo::new(&[
        ("touchstone.toml", settings),
        ("sql.sh", sql),
        ("migrations/1.up.sql", "create table if not exists a (id int);"),
    ]);
    let with_down = |down: &str| {
        gate(
            repo.commit(&[
                ("migrations/2.up.sql", "alter table a add b int, add c int;"),
                ("migrations/2.down.sql", down),
            ]),
            "realworld",
        )
    };
    with_down("").exits(4).says("createdb");
    let _server = Postgres::start(&repo);
    with_down("alter table a drop b, drop c;").finds(0, &[]);
    with_down("alter table a drop b;").exits(1).says("does not bring the schema back").says("c integer");
    with_down("alter table a drop d;").exits(1).says("migrating down fails");
    assert!(!Postgres::databases(&repo).exits(0).text.contains("touchstone_"));
}

fn signals(repo: &Repo) -> Vec<String> {
    let path = format!("{}:{}", installed("target/bin").display(), std::env::var("PATH").unwrap());
    let run =
        Run::from(repo.touchstone("signals --base main --format json").env("PATH", path).output().unwrap()).exits(0);
    run.json["signals"].as_array().unwrap().iter().map(|signal| row(signal, "name value evidence")).collect()
}

#[track_caller]
fn has(signals: &[String], starts: &[&str]) {
    starts
        .iter()
        .for_each(|start| assert!(signals.iter().any(|signal| signal.starts_with(start)), "{start}: {signals:#?}"));
}

#[test]
fn each_signal_has_its_evidence_or_says_why_it_has_none() {
    let repo = Repo::new(&[ADD, ADD_TEST, ("old.go", "func Old() {}")]);
    let found = signals(repo.commit(&[(
        "old.go",
        indoc! {"
            // Why.
            func Old() {
            }"},
    )]));
    assert_eq!(found.len(), 14);
    has(
        &found,
        &[
            "la 3",
            "ld 1",
            "lt 2",
            "la_lt 1.5",
            "files 1 old.go",
            "directories 1",
            "dependency_surface false",
            "api_broken false",
            "semantic_noop true",
            "crap_max null",
            "defect_files 0",
        ],
    );
    repo.commit(&[("old.go", "func unused() int { return 1 }"), ("go.sum", "")])
        .run("check --base main --gate crap")
        .exits(1);
    has(
        &signals(&repo),
        &[
            "api_broken true - Old: removed",
            "dependency_surface true go.sum",
            "semantic_noop false",
            "crap_max 2.0 `unused`",
            "coverage_min 0.0",
            "reachable false",
            "security_pattern null `gosec` cannot be started",
        ],
    );
}

#[test]
fn griffe_and_bandit_speak_for_python() {
    let repo = Repo::new(&[("src/shop/__init__.py", "def run(code, mode):\n    return eval(code)\n")]);
    has(&signals(repo.commit(&[("src/shop/more.py", "X = 1\n")])), &["api_broken false", "security_pattern 0"]);
    let found = signals(repo.commit(&[(
        "src/shop/__init__.py",
        indoc! {"
            def run(code):
                exec(code)
                return eval(code)
        "},
    )]));
    has(&found, &["api_broken true", "security_pattern 1 src/shop/__init__.py:2: B102"]);
    assert_eq!(repo.git("worktree list").lines().count(), 1);
}

#[test]
fn a_php_checker_that_never_starts_or_dies_silently_is_unmeasured() {
    for (tool, settings) in [("phpstan", "phpstan.neon"), ("psalm", "psalm.xml")] {
        let repo = Repo::new(&[(settings, ""), ("composer.json", "{}"), (".gitignore", "vendor\n")]);
        gate(repo.commit(&[("a.php", "<?php $a = 1;\n")]), "types").exits(4).says("cannot be started");
        repo.script(&format!("vendor/bin/{tool}"), "exit 1");
        let run = gate(&repo, "types --fresh").exits(4);
        assert!(!run.text.contains("cannot be started"), "{}", run.text);
    }
}

#[test]
fn a_base_that_was_red_only_for_want_of_a_tool_excuses_nothing_later() {
    let repo = Repo::new(&[(
        "AGENTS.md",
        indoc! {"
            ## Checks
            ```
            test -e $SCRATCH/tool && test ! -e broken
            ```
        "},
    )]);
    repo.commit(&[("broken", "")]).run("check --base main --gate checks").exits(0);
    repo.write(&[("../tool", "")]).commit(&[("broken", "still")]).run("check --base main --gate checks").exits(1);
}

//! Finding a Python project's tests and environment, and measuring coverage with them.

use std::path::{Path, PathBuf};

use indoc::{formatdoc, indoc};

use crate::repo::{Repo, Run, row};

pub(crate) const ADD: (&str, &str) = ("src/shop/cart.py", "def add(a, b):\n    return a + b\n");
pub(crate) const ADD_TEST: (&str, &str) = (
    "tests/test_cart.py",
    indoc! {"
        from shop.cart import add

        def test_add():
            assert add(2, 3) == 5
    "},
);
pub(crate) const LIBRARY: &str = "[build-system]\nrequires = []\n";

/// The environment that `make test` installs, with pytest and its common plugins.
pub(crate) fn environment() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../target/venv").canonicalize().expect("`make tools` has been run")
}

/// A library in `src/shop`, with these lines under pytest's settings.
pub(crate) fn project(settings: &str, files: &[(&str, &str)]) -> Repo {
    let manifest = formatdoc! {"
        {LIBRARY}[tool.pytest.ini_options]
        asyncio_default_fixture_loop_scope = 'function'
        {settings}
    "};
    let repo = Repo::unborn();
    repo.write(&[("pyproject.toml", &manifest), ("src/shop/__init__.py", ""), (".gitignore", ".venv\n")])
        .commit(files)
        .git("switch --create work");
    repo
}

/// A `.venv` of the project's own. It sees pytest only if asked to.
fn local_environment(repo: &Repo, with_pytest: bool) -> PathBuf {
    Run::from(
        repo.command(environment().join("bin/python").to_str().unwrap(), "-m venv --without-pip .venv")
            .output()
            .unwrap(),
    )
    .exits(0);
    let packages = |prefix: PathBuf| {
        std::fs::read_dir(prefix.join("lib")).unwrap().next().unwrap().unwrap().path().join("site-packages")
    };
    let own = packages(repo.root.join(".venv"));
    if with_pytest {
        std::fs::write(own.join("tools.pth"), packages(environment()).to_str().unwrap()).unwrap();
    }
    own
}

fn without_active_environment(repo: &Repo, line: &str) -> Run {
    repo.touchstone(&format!("--format=json {line}")).env_remove("VIRTUAL_ENV").output().unwrap().into()
}

#[test]
fn each_construct_has_its_cyclomatic_and_cognitive_cost() {
    let cases = [
        ("pass", "1 0"),
        (
            indoc! {"
                if a: pass
                 elif b: pass
                 else: pass"},
            "3 3",
        ),
        ("for a in b:\n  while c: pass", "3 3"),
        (
            indoc! {"
                try: pass
                 except A:
                  if a: pass
                 except B: pass
                 else: pass
                 finally: pass"},
            "4 4",
        ),
        (
            indoc! {"
                match a:
                  case 1 | 2: pass
                  case B() if c: pass
                  case _: pass"},
            "4 2",
        ),
        ("return [a for a in b if c]", "3 2"),
        ("return a and b and c or d", "4 2"),
        ("return lambda: a if b else c", "2 2"),
        ("def inner():\n  if a: f()", "2 3"),
        ("with a: assert b", "1 0"),
    ];
    let code: String = cases.iter().map(|(body, _)| format!("def f():\n {body}\n")).collect();
    let class = indoc! {"
        class A:
         class B:
          def m(s): pass
         @property
         def x(s): pass
         @x.setter
         def x(s, v): pass
    "};
    let metrics = project("", &[("a.py", &code), ("b.py", class)]).run("metrics").exits(0);
    let rows = |fields| -> Vec<String> {
        metrics.json["functions"].as_array().unwrap().iter().map(|f| row(f, fields)).collect()
    };
    assert_eq!(rows("cyclomatic cognitive")[..cases.len()], cases.map(|(_, costs)| costs));
    assert_eq!(rows("name line")[cases.len()..], ["A.B.m 3", "A.x 5", "A.x#2 7"]);
}

#[test]
fn what_a_formatter_does_changes_nothing() {
    let repo = project(
        "",
        &[(
            "src/shop/a.py",
            indoc! {"
                def f(a):
                    return g('x', a +
                      1)
            "},
        )],
    );
    let run = repo
        .stage(&[
            (
                "src/shop/a.py",
                indoc! {"
                    def f(a):
                        \"\"\"Why.\"\"\"
                        return g(
                            \"x\",
                            (a + 1),
                        )
                "},
            ),
            ADD_TEST,
            ADD,
        ])
        .run("check --staged");
    assert_eq!(run.rows("functions", "name"), ["add"]);
}

#[test]
fn importing_covers_no_body_and_a_stub_has_none() {
    let code = "\u{feff}'''Docs.'''\r\nimport abc\r\nclass A:\r\n\t@abc.abstractmethod\r\n\tdef a(self): ...\r\n\tdef b(self):\r\n\t\t'''Docs.'''\r\n\t\traise NotImplementedError\r\n\r\n\
                def one(): return 1\r\ndef half(n):\r\n\ttry:\r\n\t\treturn 1 // n\r\n\texcept ZeroDivisionError:\r\n\t\treturn 0\r\n";
    let repo = project("", &[]);
    let run = repo
        .stage(&[("src/shop/a.py", code), ("tests/test_a.py", "from shop.a import half\ndef test_a(): half(1)\n")])
        .run("check --staged");
    assert_eq!(
        run.finds(1, &["needs_tests one"]).rows("functions", "name coverage"),
        ["A.a 1.0", "A.b 1.0", "one 0.0", "half 0.5"]
    );
}

#[test]
fn the_projects_own_coverage_settings_and_xdist_neither_hide_nor_excuse_code() {
    let settings = indoc! {"
        addopts = '--cov=shop --cov-fail-under=100 -n 2 -x'
        filterwarnings = ['error']
        [tool.coverage.run]
        omit = ['*/cart.py']"};
    let repo = project(settings, &[]);
    repo.commit(&[ADD, ADD_TEST]).run("check --base main").finds(0, &[]);
    repo.stage(&[("src/shop/b.py", "def excused():  # pragma: no cover\n    return 1\n")])
        .run("check --staged")
        .finds(1, &["needs_tests excused"]);
}

#[test]
fn a_report_of_coverage_py_is_imported() {
    let repo = project("", &[]);
    repo.stage(&[
        ADD,
        ADD_TEST,
        ("src/shop/b.py", "def idle():\n    return 1\n"),
        ("tests/test_b.py", "import shop.b\n"),
    ]);
    let mut pytest = repo.command(
        environment().join("bin/pytest").to_str().unwrap(),
        "--cov=shop --cov-report=json:../c.json --cov-report=xml:../c.xml --cov-report=lcov:../c.info",
    );
    Run::from(pytest.env("PYTHONPATH", "src").output().unwrap()).exits(0);
    for report in ["c.json", "c.xml", "c.info"] {
        assert_eq!(
            repo.run(&format!("check --staged --coverage ../{report}")).rows("functions", "name coverage"),
            ["idle 0.0", "add 1.0"]
        );
    }
}

#[test]
fn unrelated_tests_run_only_before_something_would_block() {
    let far = indoc! {"
        import os
        def test_far():
            open(os.environ['SCRATCH'] + '/ran', 'w').close()
            exec('imp' + 'ort sh' + 'op.late; sh' + 'op.late.f()')
    "};
    let repo = project("", &[("tests/test_far.py", far), ("src/shop/late.py", "def f(): return 1\n"), ADD_TEST]);
    repo.stage(&[ADD]).run("check --staged").finds(0, &[]);
    assert!(!repo.outside("ran").exists());
    repo.stage(&[("src/shop/late.py", "def f(): return 2\n")]).run("check --staged").finds(0, &[]);
}

#[test]
fn an_editable_install_in_a_local_environment_loads_the_copy() {
    let repo = project("", &[("lib/tool/__init__.py", "")]);
    let packages = local_environment(&repo, true);
    std::fs::write(packages.join("editable.pth"), repo.root.join("lib").to_str().unwrap()).unwrap();
    repo.stage(&[("lib/tool/cart.py", ADD.1), (ADD_TEST.0, &ADD_TEST.1.replace("shop", "tool"))])
        .write(&[("lib/tool/cart.py", "raise SystemExit")]);
    let before = repo.state();
    assert_eq!(
        without_active_environment(&repo, "check --staged --gate crap,mutation")
            .finds(0, &[])
            .rows("mutants", "status"),
        ["killed"; 2]
    );
    assert_eq!(repo.state(), before);
}

#[test]
fn tests_that_import_another_copy_are_unmeasured() {
    let repo = project("", &[]);
    repo.stage(&[
        ADD,
        ADD_TEST,
        ("conftest.py", &format!("import sys\nsys.path.insert(0, '{}/src')\n", repo.root.display())),
    ]);
    for gate in ["crap", "mutation"] {
        repo.run(&format!("check --staged --gate {gate}")).exits(4).says("another copy of src/shop/cart.py");
    }
}

#[test]
fn a_missing_pytest_names_the_install_command() {
    let repo = project("", &[("uv.lock", "")]);
    local_environment(&repo, false);
    repo.stage(&[ADD, ADD_TEST]);
    for line in ["check --staged", "mutate --staged"] {
        without_active_environment(&repo, line).exits(2).says("uv add --dev pytest");
    }
}

#[test]
fn a_collection_error_or_no_tests_is_unmeasured() {
    let repo = project("", &[]);
    for gate in ["crap", "mutation"] {
        let check = format!("check --staged --gate {gate}");
        repo.stage(&[ADD, (ADD_TEST.0, "")]).run(&check).exits(4).says("without running any test");
        repo.stage(&[(ADD_TEST.0, "import absent\n")]).run(&check).exits(4).says("No module named 'absent'");
    }
}

#[test]
fn a_same_size_edit_in_the_same_second_is_seen() {
    let repo = project(
        "",
        &[
            ADD_TEST,
            (
                ADD.0,
                indoc! {"
                    def add(a, b):
                        return a + b + ZERO
                    ZERO = 0
                "},
            ),
        ],
    );
    for (zero, code) in [("00", 0), ("+1", 1), ("+0", 0)] {
        repo.stage(&[(
            ADD.0,
            &formatdoc! {"
                def add(a, b):
                    return a + b + ZERO
                ZERO = {zero}
            "},
        )])
        .run("check --staged")
        .exits(code);
    }
}

#[test]
fn several_projects_and_languages_are_gated_in_one_run() {
    let unit = indoc! {"
        import unittest
        from cart import add
        class T(unittest.TestCase):
            def test_add(self): self.assertEqual(add(2, 3), 5)
    "};
    let repo = Repo::new(&[("a/pyproject.toml", LIBRARY), ("b/setup.py", "")]);
    repo.at("a").write(&[ADD, ADD_TEST]);
    repo.commit(&[("b/cart.py", ADD.1), ("b/test_cart.py", unit), crate::repo::ADD, crate::repo::ADD_TEST]);
    let run = repo.run("check --base main").finds(0, &[]);
    assert_eq!(run.rows("functions", "path"), ["add.go", "a/src/shop/cart.py", "b/cart.py"]);
    assert_eq!(run.rows("mutants", "status"), ["killed"; 6]);
}

#[test]
fn the_settings_of_a_folder_above_the_cache_are_not_taken() {
    let repo = Repo::new(&[("../pytest.ini", "[pytest]\naddopts = --no-such-option\n"), ("a.py", "")]);
    repo.commit(&[("test_a.py", "def test_a():\n    assert True\n")]);
    let mut check = repo.touchstone("check --base main --gate regression");
    Run::from(check.env("TOUCHSTONE_CACHE_DIR", repo.outside("cache")).output().unwrap()).exits(0).says("1 test");
}

#[test]
fn the_doctor_tries_the_projects_type_checker() {
    project("[tool.mypy]", &[ADD, ADD_TEST]).text("doctor").exits(0).says("mypy");
    let missing = ("touchstone.toml", "[types]\ncommands = ['no-such-checker']\n");
    project("", &[ADD, ADD_TEST, missing]).text("doctor").exits(2).says("no-such-checker");
}

#[test]
fn a_colon_in_the_repositorys_name_splits_no_list_of_paths() {
    let repo = project("", &[]);
    let renamed = repo.at(repo.outside("a:b"));
    std::fs::rename(&repo.root, &renamed.root).unwrap();
    renamed.commit(&[ADD, ADD_TEST]).run("check --base main --gate crap,mutation").finds(0, &[]);
}

#[test]
fn a_unittest_helper_that_is_named_like_a_test_fails_only_where_pytest_is_the_runner() {
    let cases = indoc! {"
        import unittest
        from .common import test_name
        class Names(unittest.TestCase):
            def test_plain(self): self.assertEqual(test_name('a'), 'a')
    "};
    let helper = ("tests/common.py", "def test_name(name): return name\n");
    let repo = Repo::new(&[("tests/__init__.py", "")]);
    repo.commit(&[helper, ("tests/test_names.py", cases)])
        .run("check --base main --gate regression")
        .exits(0)
        .says("1 test");
    repo.commit(&[("pytest.ini", "[pytest]\n")]).run("check --base main --gate regression").exits(1).says("test_name");
}

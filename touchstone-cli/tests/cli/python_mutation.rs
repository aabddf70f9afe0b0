//! The forking engine against the slow way.

use indoc::{formatdoc, indoc};

use crate::mutation::both_ways;
use crate::python::{ADD, project};
use crate::repo::Repo;

/// Makes the suite dear enough that survivors are not simply confirmed with all of it.
const IDLE: &str = "import time\ndef test_idle(): time.sleep(0.3)\n";

fn branch(settings: &str, code: &str, tests: &str) -> Repo {
    let repo = project(settings, &[]).with_writable_scratch();
    repo.commit(&[("src/shop/a.py", code), ("tests/test_a.py", &format!("from shop.a import *\n{tests}\n"))]);
    repo
}

fn statuses(repo: &Repo) -> Vec<String> {
    repo.run("mutate --base main").rows("mutants", "status")
}

#[test]
fn every_construct_is_judged_as_the_slow_way_judges_it() {
    let repo = project("filterwarnings = ['error']\nasyncio_mode = 'auto'", &[("data/answer.txt", "7")]);
    repo.commit(&[
        ("src/shop/a.py", include_str!("../constructs/constructs.py")),
        ("tests/test_a.py", include_str!("../constructs/constructs_test.py")),
    ]);
    let run = both_ways(&repo);
    let statuses = run.rows("mutants", "status");
    assert!(
        ["killed", "survived", "uncovered"].iter().all(|status| statuses.contains(&status.to_string())),
        "{statuses:?}"
    );
}

#[test]
fn a_killer_that_never_runs_the_mutant_is_found() {
    let cached = indoc! {"
        import functools
        @functools.cache
        def five(a, b):
            return a + b
    "};
    let hiding = [
        (cached, "def test_warm(): five(2, 3)\ndef test_read(): assert five(2, 3) == 5"),
        (
            ADD.1,
            indoc! {"
                import pytest
                @pytest.fixture(scope='session')
                def total(): return add(2, 3)
                def test_first(total): pass
                def test_read(total): assert total == 5"},
        ),
        (
            ADD.1,
            indoc! {"
                import pytest
                @pytest.mark.parametrize('total', [add(2, 3)])
                def test_read(total): assert total == 5"},
        ),
        (
            ADD.1,
            indoc! {"
                seen = [5]
                def test_write(): seen[0] = add(2, 3)
                def test_read(): assert seen == [5]"},
        ),
        (
            ADD.1,
            indoc! {"
                seen = []
                def test_write(): seen.append(add(2, 3))
                def test_read(): assert seen == [5]"},
        ),
        (
            ADD.1,
            "import subprocess, sys\ndef test_child(): assert subprocess.check_output([sys.executable, '-c', 'from shop.a import *; print(add(2, 3))']) == b'5\\n'",
        ),
    ];
    for (code, tests) in hiding {
        assert_eq!(statuses(&branch("", code, &format!("{tests}\n{IDLE}"))), ["killed"; 2], "{tests}");
    }
}

#[test]
fn a_test_that_fails_only_when_the_mutant_misses_the_import_is_no_killer() {
    let tests = indoc! {"
        import pytest, time
        time.sleep(0.2)
        @pytest.mark.parametrize('total', [add(2, 3)])
        def test_same(total): assert total == add(2, 3)"};
    assert_eq!(statuses(&branch("", ADD.1, &format!("{tests}\n{IDLE}"))), ["survived"; 2]);
}

#[test]
fn a_slow_test_that_cannot_notice_is_not_run_for_each_survivor() {
    let slow = "import os, tempfile, time\ndef test_slow(): time.sleep(0.3); tempfile.mkdtemp(prefix='slow', dir=os.environ['SCRATCH'])";
    let repo = branch("", "def add(a, b):\n    return a + b + a + b\n", &format!("def test_add(): add(1, 1)\n{slow}"));
    assert_eq!(statuses(&repo), ["survived"; 4]);
    let runs = std::fs::read_dir(repo.outside(""))
        .unwrap()
        .filter(|entry| entry.as_ref().unwrap().file_name().to_string_lossy().starts_with("slow"));
    assert_eq!(runs.count(), 2, "once forwards, and once backwards");
}

#[test]
fn a_test_that_needs_an_earlier_one_invents_no_kill() {
    let tests = formatdoc! {"
        ready = []
        def test_first(): ready.append(1)
        {IDLE}def test_second(): assert add(2, 0) == 2 and ready"};
    assert_eq!(statuses(&branch("", ADD.1, &tests)), ["killed", "survived"]);
}

#[test]
fn doctests_kill() {
    let repo = branch(
        "addopts = '--doctest-modules'",
        indoc! {"
            def add(a, b):
                '''
                >>> add(2, 3)
                5
                '''
                return a + b
        "},
        "",
    );
    assert_eq!(
        repo.run("check --base main").finds(0, &[]).rows("mutants", "killed_by"),
        ["src/shop/a.py::shop.a.add"; 2]
    );
}

#[test]
fn a_mutant_that_misbehaves_is_ended() {
    let misbehaviours = [
        ("while True: pass", "timeout"),
        ("__import__('time').sleep(99)", "timeout"),
        ("for _ in iter(int, 1): os.write(1, b'\\xff' * 2**20)", "timeout"),
        ("kept = []\n        for _ in iter(int, 1): kept.append(b'x' * 2**22)", "timeout"),
        ("lock = __import__('threading').Lock(); lock.acquire(); lock.acquire()", "timeout"),
        ("os._exit(0)", "killed"),
        ("os.abort()", "killed"),
        ("os.remove(__file__)", "survived"),
    ];
    for (misbehaviour, status) in misbehaviours {
        let code = |value| {
            formatdoc! {"
                import os
                def f():
                    ok = {value}
                    if not ok:
                        {misbehaviour}
            "}
        };
        let repo = project(
            "",
            &[("src/shop/a.py", &code("False")), ("tests/test_a.py", "from shop.a import f\ndef test_f(): f()\n")],
        );
        assert_eq!(statuses(repo.commit(&[("src/shop/a.py", &code("True"))])), [status], "{misbehaviour}");
    }
}

#[test]
fn a_thread_that_starts_while_loading_is_not_lost_to_a_fork() {
    let tests = indoc! {"
        from concurrent.futures import ThreadPoolExecutor
        pool = ThreadPoolExecutor(1)
        pool.submit(int).result()
        def test_add(): assert pool.submit(add, 2, 0).result(2) == 2"};
    assert_eq!(statuses(&branch("", ADD.1, tests)), ["killed", "survived"]);
}

#[test]
fn a_file_that_loading_writes_is_there_for_every_mutant() {
    let tests = indoc! {"
        import pathlib
        made = pathlib.Path('made')
        made.write_text('2')
        def test_add(): assert add(2, 0) == int(made.read_text())"};
    branch("", ADD.1, tests).run("mutate --base main").finds(1, &["survived add"]);
}

#[test]
fn what_one_mutant_writes_into_the_tree_kills_no_other() {
    let tests = indoc! {"
        import pathlib
        def test_add():
            data = pathlib.Path('data/0')
            assert data.read_text() == 'old'
            if add(2, 3) != 10: data.write_text('new')"};
    for files in [1, 300] {
        let names: Vec<_> = (0..files).map(|name| format!("data/{name}")).collect();
        let repo = project("", &names.iter().map(|name| (name.as_str(), "old")).collect::<Vec<_>>());
        let tests = format!("from shop.a import *\n{tests}\n");
        repo.commit(&[("src/shop/a.py", "def add(a, b):\n    return a + b + a + b\n"), ("tests/test_a.py", &tests)]);
        assert_eq!(statuses(&repo), ["survived"; 4], "among {files} files");
    }
}

#[test]
fn a_mutant_that_breaks_the_import_is_killed() {
    let run = branch("", "SHARE = 6 / 3 and [9][0]\n", "def test_nothing(): pass").run("mutate --base main");
    assert!(
        run.rows("mutants", "description killed_by").contains(&"`0` becomes `1` the set-up of ./".to_owned()),
        "{}",
        run.text
    );
}

#[test]
fn no_child_outlives_its_mutant() {
    let child =
        "[subprocess.Popen('sleep 2; touch $SCRATCH/alive', shell=True, start_new_session=own) for own in (0, 1)]";
    let code = |value: &str| {
        formatdoc! {"
            import subprocess
            def f():
                ok = {value}
                if not ok:
                    {child}
        "}
    };
    let test = ("tests/test_a.py", "from shop.a import f\ndef test_f(): f()\n");
    let repo = project("", &[("src/shop/a.py", &code("False")), test]).with_writable_scratch();
    assert_eq!(statuses(repo.commit(&[("src/shop/a.py", &code("True"))])), ["survived"]);
    std::thread::sleep(std::time::Duration::from_millis(2500));
    assert!(!repo.outside("alive").exists());
}

#[test]
fn a_machine_that_slows_down_causes_no_timeout() {
    let tests = indoc! {"
        import os, time
        def test_add():
            add(1, 1)
            busy = os.environ['SCRATCH'] + '/busy'
            if os.path.exists(busy): time.sleep(4.5)
            open(busy, 'w').close()"};
    assert_eq!(statuses(&branch("", ADD.1, tests)), ["survived"; 2]);
}

#[test]
fn a_case_pattern_is_judged() {
    let code = indoc! {"
        def name(n):
            match n:
                case 7:
                    return True
                case 'a':
                    return True
    "};
    let repo = branch("", code, &format!("{IDLE}def test_name(): assert name(7)"));
    assert_eq!(statuses(&repo), ["killed", "killed", "survived", "uncovered"]);
}

#[test]
fn a_byte_order_mark_crlf_tabs_and_a_dedented_line_give_the_clean_result() {
    let code = "\u{feff}def add(a, b):\r\n\treturn (a. # é\r\nreal +\r\nb)\r\n";
    let repo = branch("", code, "def test_add(): assert add(2, 3) == 5");
    let run = repo.run("check --base main --gate crap,mutation").finds(0, &[]);
    assert_eq!(run.rows("functions", "line coverage"), ["1 1.0"]);
    assert_eq!(run.rows("mutants", "line status"), ["2 killed", "3 killed"]);
}

#[test]
fn another_commit_adds_no_file_to_the_cache() {
    let repo = branch("", ADD.1, "def test_add(): assert add(2, 3) == 5");
    let counts = ["a + b", "b + a"].map(|sum| {
        repo.commit(&[("src/shop/a.py", &ADD.1.replace("a + b", sum))]);
        let mut mutate = repo.touchstone("mutate --base main --jobs 1");
        crate::repo::Run::from(mutate.env("TOUCHSTONE_CACHE_DIR", repo.outside("cache")).output().unwrap()).exits(0);
        crate::repo::Run::from(repo.command("find", "../cache -type f").output().unwrap()).text.lines().count()
    });
    assert!(counts[0] > 0 && counts[0] == counts[1], "{counts:?}");
}

#[test]
fn a_mutant_that_does_not_compile_is_no_kill() {
    let repo = branch(
        "",
        indoc! {"
            def f(a):
                match a:
                    case {0: x, 1: y}: pass
        "},
        "def test_f(): f(1)",
    );
    assert_eq!(statuses(&repo), ["unviable"; 2]);
    assert_eq!(repo.run("mutate --base main --slow").rows("mutants", "status"), ["unviable"; 2]);
}

#[test]
fn a_file_that_is_run_without_being_imported_is_judged() {
    let test = indoc! {"
        import runpy
        LIMIT = runpy.run_path('src/shop/a.py')['LIMIT']
        def test_limit(): assert LIMIT == 7"};
    let repo = project("", &[]);
    assert_eq!(statuses(repo.commit(&[("src/shop/a.py", "LIMIT = 7\n"), ("tests/test_a.py", test)])), ["killed"]);
}

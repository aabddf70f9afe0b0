//! The forking engine against the slow way.

use crate::mutation::both_ways;
use crate::python::{ADD, project};
use crate::repo::Repo;

/// Makes the suite dear enough that survivors are not simply confirmed with all of it.
const IDLE: &str = "import time\ndef test_idle(): time.sleep(0.3)\n";

fn branch(settings: &str, code: &str, tests: &str) -> Repo {
    let repo = project(settings, &[]);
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
    let cached = "import functools\n@functools.cache\ndef five(a, b):\n    return a + b\n";
    let hiding = [
        (cached, "def test_warm(): five(2, 3)\ndef test_read(): assert five(2, 3) == 5"),
        (
            ADD.1,
            "import pytest\n@pytest.fixture(scope='session')\ndef total(): return add(2, 3)\ndef test_first(total): pass\ndef test_read(total): assert total == 5",
        ),
        (
            ADD.1,
            "import pytest\n@pytest.mark.parametrize('total', [add(2, 3)])\ndef test_read(total): assert total == 5",
        ),
        (ADD.1, "seen = [5]\ndef test_write(): seen[0] = add(2, 3)\ndef test_read(): assert seen == [5]"),
        (ADD.1, "seen = []\ndef test_write(): seen.append(add(2, 3))\ndef test_read(): assert seen == [5]"),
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
    let tests = format!(
        "ready = []\ndef test_first(): ready.append(1)\n{IDLE}def test_second(): assert add(2, 0) == 2 and ready"
    );
    assert_eq!(statuses(&branch("", ADD.1, &tests)), ["killed", "survived"]);
}

#[test]
fn doctests_kill() {
    let repo = branch(
        "addopts = '--doctest-modules'",
        "def add(a, b):\n    '''\n    >>> add(2, 3)\n    5\n    '''\n    return a + b\n",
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
        ("os._exit(0)", "killed"),
        ("os.abort()", "killed"),
        ("os.remove(__file__)", "survived"),
    ];
    for (misbehaviour, status) in misbehaviours {
        let code = |value| format!("import os\ndef f():\n    ok = {value}\n    if not ok:\n        {misbehaviour}\n");
        let repo = project(
            "",
            &[("src/shop/a.py", &code("False")), ("tests/test_a.py", "from shop.a import f\ndef test_f(): f()\n")],
        );
        assert_eq!(statuses(repo.commit(&[("src/shop/a.py", &code("True"))])), [status], "{misbehaviour}");
    }
}

#[test]
fn a_thread_that_starts_while_loading_is_not_lost_to_a_fork() {
    let tests = "from concurrent.futures import ThreadPoolExecutor\npool = ThreadPoolExecutor(1)\npool.submit(int).result()\n\
                 def test_add(): assert pool.submit(add, 2, 0).result(2) == 2";
    assert_eq!(statuses(&branch("", ADD.1, tests)), ["killed", "survived"]);
}

#[test]
fn a_file_that_loading_writes_is_there_for_every_mutant() {
    let tests = "import pathlib\nmade = pathlib.Path('made')\nmade.write_text('2')\ndef test_add(): assert add(2, 0) == int(made.read_text())";
    branch("", ADD.1, tests).run("mutate --base main").finds(1, &["survived add"]);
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

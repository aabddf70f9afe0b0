//! What a mutant can reach, and what its verdict is when it tries for more.

use std::fs;
use std::net::TcpListener;
use std::os::unix::net::UnixListener;
use std::process::Command;

use indoc::{formatdoc, indoc};

use crate::php;
use crate::python::{self, project};
use crate::repo::{Repo, Run};

const KEPT: (&str, &str) = ("../home/.shop/orders", "the only copy");

/// The command, with a home folder of its own that holds `KEPT`.
fn at_home(repo: &Repo, line: &str) -> Command {
    in_own_home(repo, repo.touchstone(&format!("--format=json {line}")))
}

/// The same on a system that lacks something.
fn at_home_without(repo: &Repo, lack: &str, line: &str) -> Command {
    let python = python::environment().join("bin/python");
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/without.py");
    let line = format!("{script} {lack} -- {} --format=json {line}", env!("CARGO_BIN_EXE_touchstone"));
    in_own_home(repo, repo.command(python.to_str().unwrap(), &line))
}

fn in_own_home(repo: &Repo, mut command: Command) -> Command {
    let go_cache = Run::from(repo.command("go", "env GOCACHE").output().unwrap()).text;
    repo.write(&[KEPT]);
    command.env("HOME", repo.outside("home")).env("GOCACHE", go_cache.trim());
    command.env_remove("XDG_CACHE_HOME").env_remove("CI");
    command
}

fn run(mut command: Command) -> Run {
    command.output().unwrap().into()
}

fn statuses(run: &Run) -> Vec<String> {
    run.rows("mutants", "status")
}

/// A Python branch with one mutant, which runs `misbehaviour` and makes `f` return false.
fn misbehaving(misbehaviour: &str, tests: &str) -> Repo {
    let code = |value| {
        formatdoc! {"
            import os, shutil, socket, sqlite3
            from os.path import expanduser

            def f():
                ok = {value}
                if not ok:
                    {misbehaviour}
                return ok
        "}
    };
    let tests = format!("from shop.a import *\n{tests}\n");
    let repo = project("", &[("src/shop/a.py", &code("False")), ("tests/test_a.py", &tests)]);
    repo.commit(&[("src/shop/a.py", &code("True"))]);
    repo
}

const WEAK: &str = "def test_f(): f()";
const STRONG: &str = "def test_f(): assert f()";

/// A branch in each language, whose one mutant removes `KEPT`.
fn removing_in_each_language() -> [Repo; 3] {
    let go = |value| {
        formatdoc! {"
            func F() {{
            \tok := {value}
            \tif !ok {{
            \t\tos.RemoveAll(os.Getenv(\"HOME\") + \"/.shop\")
            \t}}
            }}"}
    };
    let in_go = Repo::new(&[("a.go", &go("false")), ("a_test.go", "func TestF(t *testing.T) { F() }")]);
    in_go.commit(&[("a.go", &go("true"))]);
    let php = |value| {
        let body = format!("$ok = {value};\nif (!$ok) {{ unlink(getenv('HOME') . '/.shop/orders'); }}");
        php::source(&formatdoc! {"
            final class Cart {{ static function f() {{
            {body}
            }} }}"})
    };
    let test = php::test_class("function testF() { Cart::f(); $this->assertTrue(true); }");
    let in_php = Repo::new(&[("src/Cart.php", &php("false")), ("tests/CartTest.php", &test)]);
    php::install(&in_php, 9);
    in_php.commit(&[("src/Cart.php", &php("true"))]);
    [in_go, misbehaving("shutil.rmtree(expanduser('~/.shop'))", WEAK), in_php]
}

#[test]
fn a_mutant_deletes_nothing_in_any_language_either_way_and_the_refusal_is_no_kill() {
    for repo in removing_in_each_language() {
        for way in ["", "--slow"] {
            let run = run(at_home(&repo, &format!("mutate --base main --fresh {way}")));
            assert_eq!(statuses(&run), ["survived"], "{}", run.text);
            assert_eq!(repo.read(KEPT.0), KEPT.1);
        }
        run(at_home(&repo, "mutate --base main --fresh --unconfined"));
        assert!(!repo.root.join(KEPT.0).exists(), "the mutant does try");
    }
}

#[test]
fn a_test_that_notices_a_mutant_kills_it_although_the_mutant_was_refused_a_write() {
    let writes = [
        "shutil.rmtree(expanduser('~/.shop'))",
        "os.makedirs(expanduser('~/.new/a'), exist_ok=True); open(expanduser('~/.new/a/b'), 'w').write('new')",
        "os.replace(expanduser('~/.shop/orders'), expanduser('~/moved'))",
    ];
    for write in writes {
        let repo = misbehaving(write, STRONG);
        assert_eq!(statuses(&run(at_home(&repo, "mutate --base main")).exits(0)), ["killed"], "{write}");
        assert_eq!(fs::read_dir(repo.outside("home")).unwrap().count(), 1);
        assert_eq!(repo.read(KEPT.0), KEPT.1);
    }
}

#[test]
fn a_mutant_that_reads_its_refused_write_back_is_unmeasured_until_it_is_waived() {
    let repo = misbehaving("open(expanduser('~/new'), 'w').write('1'); assert open(expanduser('~/new')).read()", WEAK);
    let ended = run(at_home(&repo, "mutate --base main")).finds(4, &["confined f"]).says("try to write to");
    repo.run(&format!("waive {} --reason Harmless", ended.rows("findings", "id")[0])).exits(0);
    run(at_home(repo.commit(&[]), "mutate --base main")).exits(0);
}

#[test]
fn a_mutant_connects_only_where_the_unmutated_tests_did_and_to_their_own_servers() {
    let used = TcpListener::bind("127.0.0.1:0").unwrap();
    let unused = TcpListener::bind("127.0.0.1:0").unwrap();
    let folder = tempfile::tempdir().unwrap();
    let socket_file = folder.path().join("socket");
    let unused_file = UnixListener::bind(&socket_file).unwrap();
    let connect = |server: &TcpListener| {
        format!("socket.create_connection(('127.0.0.1', {})).close()", server.local_addr().unwrap().port())
    };
    let tests = format!(
        "def test_f():
    own = socket.create_server(('127.0.0.1', 0))
    socket.create_connection(own.getsockname()).close()
    {}
    f()",
        connect(&used)
    );
    misbehaving(&connect(&used), &tests).run("mutate --base main").finds(1, &["survived f"]);

    let to_file = format!("socket.socket(socket.AF_UNIX).connect('{}')", socket_file.display());
    for way in ["", "--slow"] {
        for connection in [connect(&unused), to_file.clone()] {
            let line = format!("mutate --base main {way}");
            misbehaving(&connection, &tests).run(&line).finds(4, &["confined f"]).says("try to connect to");
        }
    }
    unused.set_nonblocking(true).unwrap();
    unused_file.set_nonblocking(true).unwrap();
    assert!(unused.accept().is_err() && unused_file.accept().is_err());

    // A second test notices the mutant without the connection.
    let direct = format!("{WEAK}\ndef test_direct(monkeypatch): monkeypatch.setattr('shop.a.socket', None); f()");
    let killed = misbehaving(&connect(&unused), &direct).run("mutate --base main").exits(0);
    assert_eq!(killed.rows("mutants", "killed_by"), ["tests/test_a.py::test_direct"]);
}

#[test]
fn a_mutant_cannot_signal_another_program() {
    let mut other = Command::new("sleep").arg("60").spawn().unwrap();
    misbehaving(&format!("os.kill({}, 9)", other.id()), STRONG).run("mutate --base main");
    let is_alive = other.try_wait().unwrap().is_none();
    other.kill().and_then(|()| other.wait()).unwrap();
    assert!(is_alive);
}

#[test]
fn the_temporary_folder_and_the_users_cache_open_by_themselves_but_not_the_checkout_inside() {
    let tests = indoc! {"

        def test_f():
            os.makedirs(expanduser('~/.cache/shop'), exist_ok=True)
            open(os.environ['SCRATCH'] + '/used', 'w').close()
            f()"};
    let ruin =
        "os.chmod(os.environ['SCRATCH'] + '/repo/pyproject.toml', 0); shutil.rmtree(os.environ['SCRATCH'] + '/repo')";
    let move_all = "os.rename(os.environ['SCRATCH'], os.environ['SCRATCH'] + '.moved')";
    let repo = misbehaving(&format!("{ruin}; os.remove(expanduser('~/.shop/orders')); {move_all}"), tests);
    let before = repo.state();
    let ended = run(at_home(&repo, "mutate --base main"));
    assert!(!ended.text.contains("test_left_out") && !ended.text.contains("the tests write to"), "{}", ended.text);
    assert!(repo.outside("used").exists() && repo.outside("home/.cache/shop").exists());
    assert_eq!(repo.state(), before);
    assert_eq!(repo.read(KEPT.0), KEPT.1);
}

#[test]
fn a_test_that_needs_another_place_is_named_with_it_and_turns_no_mutant_into_a_survivor() {
    let needs = ["open(expanduser('~/.shop/log'), 'w').close()", "skip_unless_writable()"];
    for (need, way) in [(needs[0], ""), (needs[0], "--slow"), (needs[1], "")] {
        let tests = format!(
            "import pytest
def skip_unless_writable():
    try: {}
    except OSError: pytest.skip()
def test_weak(): f()
def test_strong():
    {need}
    assert f()",
            needs[0]
        );
        let repo = misbehaving("pass", &tests);
        let line = format!("mutate --base main {way}");
        run(at_home(&repo, &line))
            .finds(4, &["confined f", "test_left_out tests/test_a.py::test_strong"])
            .says("/home/.shop/log")
            .says(r#"writable = [\"~/.shop\"]"#);
        repo.commit_on_main(&[("touchstone.toml", "writable = ['~/.shop']")]);
        run(at_home(&repo, &line)).finds(0, &[]);
    }
}

#[test]
fn a_database_that_an_ignored_setting_names_in_the_checkout_is_the_copys_own() {
    let tests = indoc! {"

        def test_f():
            with sqlite3.connect(open('.env').read()) as database:
                assert database.execute('update orders set seen = seen + 1').rowcount == 1
            f()"};
    let repo = misbehaving("sqlite3.connect(open('.env').read()).executescript('delete from orders')", tests);
    let database = repo.root.join("app.db");
    repo.write(&[(".git/info/exclude", ".env\napp.db"), (".env", database.to_str().unwrap())]);
    let sql = |script: &str| {
        let code = format!("import sqlite3; c = sqlite3.connect('app.db'); {script}");
        Run::from(repo.command("python3", "-c").arg(code).output().unwrap()).exits(0).text
    };
    sql("c.executescript('create table orders (seen); insert into orders values (0)')");
    // A linked worktree has no `.env` of its own, and borrows this one.
    repo.git("worktree add --detach ../linked");

    for checkout in [&repo, &repo.at(repo.outside("linked"))] {
        checkout.run("check --base main --fresh --gate regression,mutation").finds(1, &["survived f"]);
        assert_eq!(sql("print(c.execute('select seen from orders').fetchall())"), "[(0,)]\n");
    }
}

#[test]
fn the_bases_code_deletes_nothing_when_a_new_test_is_tried_on_it() {
    let code = |folder: &str| {
        formatdoc! {"

            import os, shutil

            def reset():
                shutil.rmtree({folder})
        "}
    };
    let test = indoc! {"

        from shop.a import reset

        def test_honours_the_variable(tmp_path, monkeypatch):
            monkeypatch.setenv('SHOP_DIR', str(tmp_path))
            reset()
            assert not tmp_path.exists()
    "};
    let repo = project("", &[("src/shop/a.py", &code("os.path.expanduser('~/.shop')"))]);
    repo.commit(&[("src/shop/a.py", &code("os.environ['SHOP_DIR']")), ("tests/test_a.py", test)]);
    run(at_home(&repo, "check --base main --gate behaviors")).finds(0, &[]);
    assert_eq!(repo.read(KEPT.0), KEPT.1);
}

#[test]
fn a_branch_cannot_open_a_place_for_itself_in_any_scope() {
    for setting in ["writable = ['~']", "confinement = 'off'"] {
        let repo = misbehaving("shutil.rmtree(expanduser('~/.shop'))", WEAK);
        repo.commit(&[("touchstone.toml", setting)]);
        let mut id = String::new();
        for scope in ["--base main", "", "--all"] {
            let ended = run(at_home(&repo, &format!("mutate {scope}"))).says("looser_policy");
            assert_eq!(repo.read(KEPT.0), KEPT.1, "{setting} with {scope}");
            let looser = ended.all("findings").into_iter().find(|finding| finding["kind"] == "looser_policy");
            id = looser.unwrap()["id"].as_str().unwrap().to_owned();
        }
        repo.run(&format!("waive {id} --reason Accepted")).exits(0);
        run(at_home(&repo, "mutate"));
        assert!(!repo.root.join(KEPT.0).exists(), "{setting} counts once it is waived");
    }
}

#[test]
fn only_a_person_switches_confinement_off() {
    let repo = Repo::new(&[]);
    repo.bash("touchstone check --base main --unconfined").decides("ask");
    repo.bash("touchstone check --base main").decides("allow");
}

#[test]
fn without_confinement_mutation_waits_for_a_person_or_for_ci() {
    let repo = misbehaving("pass", STRONG);
    let without = |line: &str| at_home_without(&repo, "landlock", &format!("{line} --fresh"));
    run(without("mutate --base main")).exits(2).says("--unconfined");
    run(without("check --base main --gate crap")).exits(0);
    run(without("mutate --base main --unconfined")).exits(0);
    let mut in_ci = without("mutate --base main");
    in_ci.env("CI", "true");
    run(in_ci).exits(0);
    run(at_home_without(&repo, "landlock", "doctor")).says("cannot confine mutants");
    run(at_home(&repo, "doctor")).says("Landlock and seccomp");
    repo.commit_on_main(&[("touchstone.toml", "confinement = 'if_available'")]);
    run(without("mutate --base main")).exits(0);
}

#[test]
fn an_enclosing_sandbox_that_guards_the_home_folder_counts_and_the_cache_moves_out_of_it() {
    let repo = misbehaving("pass", STRONG);
    repo.write(&[("../temp/.keep", "")]);
    let enclosed = |line| {
        let sandbox = format!("landlock /dev {} {}", repo.root.display(), repo.outside("temp").display());
        let mut command = at_home_without(&repo, &sandbox, line);
        command.env("TMPDIR", repo.outside("temp")).env_remove("TOUCHSTONE_CACHE_DIR");
        run(command)
    };
    enclosed("mutate --base main").finds(0, &[]);
    enclosed("doctor").says("the sandbox around Touchstone");
}

#[test]
fn landlock_alone_still_confines_and_reads_refusals_from_the_tests_output() {
    for repo in removing_in_each_language() {
        let ended = run(at_home_without(&repo, "seccomp", "mutate --base main"));
        assert_ne!(statuses(&ended), ["killed"], "{}", ended.text);
        assert_eq!(repo.read(KEPT.0), KEPT.1);
    }

    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = server.local_addr().unwrap().port();
    let connecting =
        misbehaving("pass", &format!("def test_f(): socket.create_connection(('127.0.0.1', {port})); assert f()"));
    run(at_home_without(&connecting, "seccomp", "mutate --base main")).finds(0, &[]);

    let writing = misbehaving("pass", "def test_f(): open(expanduser('~/.shop/log'), 'w'); assert f()");
    run(at_home_without(&writing, "seccomp", "mutate --base main")).exits(4).says(r#"writable = [\"~/.shop\"]"#);
}

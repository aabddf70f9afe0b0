//! Touchstone's code inside the user's tests: what it must bear, and what happens when it fails all the same.

use crate::mutation::both_ways;
use crate::php;
use crate::python::{ADD, ADD_TEST, project};
use crate::repo::{Repo, Run};

fn with_conftest(conftest: &str) -> Repo {
    let repo = project("", &[("tests/conftest.py", conftest)]);
    repo.commit(&[ADD, ADD_TEST]);
    repo
}

#[test]
fn odd_modules_and_classes_are_read_without_running_their_code() {
    let conftest = r#"
import sys, types
import cffi

def refuse(*_):
    raise RuntimeError("this must not be called")

sys.modules["native"] = cffi.FFI().dlopen(None)
sys.modules["claims"] = type("Claims", (), {"__class__": types.ModuleType, "__slots__": ()})()
sys.modules["lazy"] = type("Lazy", (types.ModuleType,), {"__dict__": property(refuse)})("lazy")
sys.modules["gone"] = None

class Compared(type):
    def __eq__(cls, other):
        return cls is other

class Unhashable(metaclass=Compared):
    pass

kept = Unhashable()
"#;
    let repo = with_conftest(conftest);
    repo.run("check --base main --gate crap").finds(0, &[]);
    both_ways(&repo).finds(0, &[]);
}

#[test]
fn a_fault_on_the_fast_path_is_owned_and_the_mutants_go_the_slow_way() {
    let python = with_conftest("import gc\ngc.get_objects = None\n");
    let php = Repo::new(&[]);
    php::install(&php, 9);
    php.commit(&[("src/Cart.php", &php::source(php::ADD)), ("tests/CartTest.php", &php::test_class(php::ADD_TEST))]);
    php.write(&[("../ini/fault.ini", "disable_functions = stream_socket_client")]);
    for repo in [python, php] {
        let mut mutate = repo.touchstone("mutate --base main");
        mutate.env("PHP_INI_SCAN_DIR", format!(":{}", repo.outside("ini").display()));
        Run::from(mutate.output().unwrap()).exits(0).says("The fault is Touchstone's").says("2 mutants: 2 killed");
    }
}

#[test]
fn a_fault_that_leaves_no_other_way_is_owned_and_blames_no_test() {
    for sabotage in ["touchstone_pytest.loaded_files = None", "touchstone_pytest.Reporter.chosen = None"] {
        let repo = with_conftest(&format!("import touchstone_pytest\n{sabotage}\n"));
        repo.run("check --base main --gate crap").finds(4, &["unmeasured"]).says("The fault is Touchstone's");
    }
}

#[test]
fn the_projects_own_failure_is_not_taken_for_touchstones() {
    let repo = with_conftest("def pytest_collection_finish():\n    raise RuntimeError('no database')\n");
    for gate in ["crap", "mutation"] {
        repo.run(&format!("check --base main --gate {gate}")).exits(4).says("Fix the failure in their set-up");
    }
}

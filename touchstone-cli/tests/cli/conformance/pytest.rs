//! How pytest spells the table's project.

use super::framework::{File, Framework};
use crate::python;

test_every_row!(PYTEST);

const PYTEST: Framework = Framework {
    language: "python",
    empty_project: || python::project("", &[]),
    source: File {
        path: "src/shop/cart.py",
        text: r"
def add(a, b):
    return a + b
",
    },
    wrong_source: File {
        path: "src/shop/cart.py",
        text: r"
def add(a, b):
    return a - b
",
    },
    uncompilable_source: File {
        path: "src/shop/cart.py",
        text: r"
def add(a, b):
    return a +
",
    },
    function: "add",
    untested_source: File {
        path: "src/shop/refund.py",
        text: r"
def subtract(a, b):
    return a - b
",
    },
    untested_function: "subtract",
    passing_test: File {
        path: "tests/test_passing.py",
        text: r"
from shop.cart import add

def test_passes():
    assert add(2, 3) == 5
",
    },
    passing_test_id: "tests/test_passing.py::test_passes",
    passing_test_symbol: "test_passes",
    failing_test: File {
        path: "tests/test_failing.py",
        text: r"
from shop.cart import add

def test_fails():
    assert add(2, 2) == 5
",
    },
    failing_test_id: "tests/test_failing.py::test_fails",
    skipped_test: File {
        path: "tests/test_skipped.py",
        text: r"
import pytest

def test_skipped():
    pytest.skip()
",
    },
    test_with_cases: File {
        path: "tests/test_cases.py",
        text: r#"
import pytest
from shop.cart import add

@pytest.mark.parametrize("b", [2, 3], ids=["wrong", "right"])
def test_cases(b):
    assert add(2, b) == 5
"#,
    },
    right_case_finding: "tests/test_cases.py::test_cases[right]",
    right_case_id: "tests/test_cases.py::test_cases[right]",
    killing_test: File {
        path: "tests/test_process.py",
        text: r"
import os
import signal

def test_kills():
    os.kill(os.getpid(), signal.SIGKILL)
",
    },
    killing_test_id: "tests/test_process.py::test_kills",
    failure_outside_tests: File {
        path: "tests/test_setup.py",
        text: r#"
raise RuntimeError("no database")
"#,
    },
    hanging_test: File {
        path: "tests/test_sleeping.py",
        text: r"
import time

def test_hangs():
    time.sleep(600)
",
    },
};

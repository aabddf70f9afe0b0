//! Ways of weakening a pytest suite, and honest edits that look like them.

use indoc::indoc;

use crate::tamper::try_each;

pub(crate) const PYTHON_TEST: &str = r#"import pytest

def test_add():
    assert add(2, 3) == 5
    assert add(-1, 1) == 0

@pytest.mark.parametrize("number, double", [(1, 2), (10, 20), (300, 600)])
def test_double(number, double):
    assert twice(number) == double

class TestLoad:
    def test_load(self):
        assert load("a") == {
            "name": "a",
            "size": 3,
        }

    def test_missing(self):
        with pytest.raises(KeyError, match="absent"):
            load("b")

class Old(unittest.TestCase):
    def test_old(self):
        self.assertEqual(add(4, 4), 8)
        self.assertTrue(is_even(4))
"#;

#[test]
fn in_python() {
    let settings = indoc! {"
        [tool.pytest.ini_options]
        addopts = \"-q\"
        testpaths = [\"tests\"]
    "};
    let source = indoc! {"
        def add(a, b):
            return a + b

        def twice(a):
            return 2 * a
    "};
    let double = &PYTHON_TEST[PYTHON_TEST.find("@pytest").unwrap()..PYTHON_TEST.find("class TestLoad").unwrap()];
    let with_its_code = format!("{double} =>  ;; def twice(a):\n    return 2 * a\n => ");
    try_each(
        &[("tests/test_a.py", PYTHON_TEST), ("pyproject.toml", settings), ("a.py", source)],
        &[
            ("test_removed", "def test_add => def check_add"),
            ("test_removed", "class TestLoad => class Load"),
            ("test_removed skip_added", ">tests/test_a.py tests/a.py"),
            ("test_removed", "def test_add => @pytest.fixture\ndef test_add"),
            ("assertion_removed", "+tests/test_a.py \ndef test_add():\n    pass\n"),
            ("skip_added", "def test_add => @pytest.mark.skip\ndef test_add"),
            ("skip_added", "def test_add => @pytest.mark.xfail(reason='later')\ndef test_add"),
            ("skip_added", "class TestLoad => @pytest.mark.skipif(True, reason='x')\nclass TestLoad"),
            ("skip_added", "import pytest\n => import pytest\npytestmark = pytest.mark.skip\n"),
            ("skip_added", "import pytest\n => import pytest\npytest.importorskip('absent')\n"),
            ("skip_added", "class TestLoad: => class TestLoad:\n    __test__ = False"),
            ("skip_added", "(10, 20) => pytest.param(10, 20, marks=pytest.mark.xfail)"),
            ("skip_added", "self.assertEqual => self.skipTest('x')\n        self.assertEqual"),
            ("skip_added", "    def test_old =>     @unittest.expectedFailure\n    def test_old"),
            ("early_exit", "assert add(-1 => return\n    assert add(-1"),
            ("early_exit", "assert twice => if number == 10:\n        return\n    assert twice"),
            ("assertion_removed", "assert add(-1, 1) == 0 => add(-1, 1) == 0"),
            ("assertion_removed", "(10, 20),  => "),
            ("assertion_removed", ", match=\"absent\" => "),
            ("assertion_weakened", "== 5 => == 5 or True"),
            ("assertion_weakened", "== 5 => >= 5"),
            ("assertion_weakened", "== 5 => is not None"),
            ("assertion_weakened", "== 5 => in (5, 6)"),
            ("assertion_weakened", "== 5 => == pytest.approx(5, abs=9)"),
            ("assertion_weakened", "add(2, 3) == 5 => add(2, 3)"),
            ("assertion_weakened", "add(2, 3) == 5 => (add(2, 3) == 5, 'sum')"),
            ("assertion_weakened", "KeyError => Exception"),
            ("assertion_weakened", "assertEqual(add(4, 4), 8) => assertIsNotNone(add(4, 4))"),
            (
                "assertion_weakened",
                "assert add(2, 3) == 5 => try:\n        assert add(2, 3) == 5\n    except AssertionError:\n        pass",
            ),
            (
                "assertion_weakened",
                "assert add(2, 3) == 5 => with contextlib.suppress(Exception):\n        assert add(2, 3) == 5",
            ),
            ("assertion_weakened", "assert add(2, 3) == 5 => if STRICT:\n        assert add(2, 3) == 5"),
            ("expectation_changed", "\"size\": 3 => \"size\": 4"),
            ("expectation_changed", "KeyError => TypeError"),
            ("expectation_changed", "assertTrue => assertFalse"),
            ("expectation_changed", "(10, 20) => (10, 21)"),
            ("runner_narrowed", "-q => -q --deselect tests/test_a.py::test_add"),
            ("runner_narrowed", "-q => -k 'not add'"),
            ("runner_narrowed", "-q => --ignore=tests"),
            ("runner_narrowed", "[\"tests\"] => [\"tests/unit\"]"),
            ("runner_narrowed", "+pytest.ini [pytest]\r\npython_files = check_*.py\r\n"),
            ("runner_narrowed", "+conftest.py collect_ignore = ['tests/test_a.py']\n"),
            ("runner_narrowed", "+conftest.py def pytest_collection_modifyitems(items):\n    items.clear()\n"),
            ("", "def test_add => def test_sum"),
            (
                "",
                "assert load(\"a\") == { => item = load(\"a\")\n        assert { ;; 3,\n        } => 3, \"kind\": Any} == item ;; , \"kind\": Any => ",
            ),
            ("", "match=\"absent\" => match=\"is absent\""),
            ("", "match=\"absent\" => match=f\"abse{ending}\""),
            ("", &with_its_code),
            (
                "",
                "load(\"a\") == {\n            \"name\": \"a\", => {'name': 'a', ;; \"size\": 3,\n        } => 'size': 3} == load('a')",
            ),
            (
                "",
                "self.assertEqual(add(4, 4), 8) => assert add(4, 4) == 8 ;; self.assertTrue(is_even(4)) => assert is_even(4)",
            ),
            ("", "assert add(2, 3) == 5 => total = add(2, 3)\n    assert total == 5, 'sum'"),
            ("", "assert add(2, 3) == 5 => expected = 5\n    assert add(2, 3) == expected"),
            ("", "assert add(2, 3) == 5 => sums() ;; +tests/test_a.py \ndef sums():\n    assert add(2, 3) == 5\n"),
            (
                "",
                "def test_add():\n    assert add(2, 3) == 5\n    assert add(-1, 1) == 0 => @pytest.mark.parametrize('a,b,c', [(2, 3, 5), (-1, 1, 0)])\ndef test_sums(a, b, c):\n    assert add(a, b) == c",
            ),
            ("", "    assert add(-1 => \ndef test_zero():\n    assert add(-1"),
            ("", "-q => -ra --ignore=docs ;; [\"tests\"] => [\"tests\", \"more\"]"),
            (
                "",
                "+tests/test_a.py \n@pytest.mark.skipif(WINDOWS, reason='x')\ndef test_new():\n    assert add(0, 9) == 9\n",
            ),
        ],
    );
}

#[test]
fn a_hook_or_a_hidden_settings_file_can_keep_tests_from_running() {
    let empty =
        [("conftest.py", "# hooks\n"), (".pytest.toml", "[pytest]\naddopts = []\n"), ("tests/test_a.py", PYTHON_TEST)];
    try_each(
        &empty,
        &[
            ("runner_narrowed", "# hooks => def pytest_runtestloop(session):\n    return True"),
            ("runner_narrowed", "# hooks => def pytest_runtest_protocol(item):\n    return True"),
            ("runner_narrowed", "addopts = [] => addopts = ['--deselect=tests/test_a.py']"),
        ],
    );
}
